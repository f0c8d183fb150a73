package posterior

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
)

// Density is the log density of the model's own sites, over CmdStan's unconstrained coordinates.
// It is for one goroutine at a time, and panics where the program has a fatal error.
type Density struct {
	dim             int
	withJacobian    *autodiff.Evaluator
	withoutJacobian *autodiff.Evaluator
	values          *autodiff.Evaluator
	names           []string
}

// Unconstrained compiles the density as CmdStan defines it, up to a constant.
func (p *Posterior) Unconstrained() (*Density, error) {
	definition, err := p.Model.Definition()
	if err != nil {
		return nil, err
	}
	positions := layout(p.freeElements())
	d := &Density{dim: len(slices.Concat(positions...))}
	free, constrained := autodiff.Input("unconstrained", max(1, d.dim)), autodiff.Substitution{}
	terms, jacobians := []expr{zero}, []expr{zero}
	for i, parameter := range p.parameters {
		c := parameter.constraint
		for _, bound := range []*expr{&c.Lower, &c.Upper, &c.Offset, &c.Multiplier} {
			if *bound != (expr{}) {
				*bound = constrained.Apply(*bound)
			}
		}
		value, logJacobian := c.Constrain(free.Gather(autodiff.Const(positions[i])))
		constrained[p.outputs[parameter.output].expr] = value.Reshape(c.Shape...)
		jacobians = append(jacobians, logJacobian)
	}
	for _, site := range definition.Sites {
		switch {
		case site.Kind == target.DerivedValue:
		case site.Kind == target.Parameter:
			terms = append(terms, constrained.Apply(site.Dist.LogDensity(site.Value).Sum()))
		case site.Name == jacobianSite:
			jacobians = append(jacobians, constrained.Apply(site.Value.Sum()))
		default:
			terms = append(terms, constrained.Apply(site.LogLikelihood().Sum()))
		}
	}
	values := []expr{zero}
	for _, o := range p.outputs {
		values = append(values, constrained.Apply(o.expr).Reshape(-1))
	}
	var order []int
	d.names, order = p.columns()
	without, errWithout := autodiff.Compile(autodiff.Concat(terms...).Sum(), free)
	with, errWith := autodiff.Compile(autodiff.Concat(append(terms, jacobians...)...).Sum(), free)
	record, errRecord := autodiff.CompileValues([]expr{autodiff.Concat(values...).Gather(autodiff.Const(append(order, 0)))}, free, target.Seed)
	if err := cmp.Or(errWithout, errWith, errRecord); err != nil {
		return nil, err
	}
	d.withoutJacobian, d.withJacobian, d.values = without.NewEvaluator(), with.NewEvaluator(), record.NewEvaluator()
	return d, nil
}

// Dim returns the number of coordinates.
func (d *Density) Dim() int { return d.dim }

// LogDensityGradient returns the log density at a point, which is not finite if that is rejected, and stores its gradient.
func (d *Density) LogDensityGradient(free, gradient []float64, jacobian bool) float64 {
	evaluator := d.withoutJacobian
	if jacobian {
		evaluator = d.withJacobian
	}
	if d.dim == 0 {
		return evaluator.Gradient([]float64{0}, []float64{0})
	}
	return evaluator.Gradient(free, gradient)
}

// Values returns the elements of the parameters, transformed parameters and generated quantities, as CmdStan's CSV files name and order them.
func (d *Density) Values(free []float64, seed uint64) (names []string, values []float64) {
	point := make([]float64, max(1, d.dim), d.dim+2)
	copy(point, free)
	values = d.values.Values(append(point, target.NewSeed(stream.New(seed, 0))))
	return d.names, slices.Clone(values[:len(d.names)])
}

// element is one number of an output.
type element struct {
	owner, index int
	variable     *syntax.Variable
	// key orders the elements of a variable, whose tuples lie one after another.
	key []int
}

// layout sorts elements, and returns the position of each, by owner.
func layout(elements []element) (positions [][]int) {
	for _, e := range elements {
		if e.owner == len(positions) {
			positions = append(positions, nil)
		}
		positions[e.owner] = append(positions[e.owner], 0)
	}
	slices.SortStableFunc(elements, func(a, b element) int {
		return cmp.Or(a.variable.Slot-b.variable.Slot, slices.Compare(a.key, b.key))
	})
	for position, e := range elements {
		positions[e.owner][e.index] = position
	}
	return positions
}

func (p *Posterior) freeElements() (elements []element) {
	for owner, parameter := range p.parameters {
		o, size := p.outputs[parameter.output], parameter.constraint.FreeSize()
		for i := range size {
			var key []int
			for _, holder := range o.Path {
				key = append(key, i/(size/autodiff.Shape(o.Value.Shape[:holder.Axes]).Size()), holder.Field)
			}
			elements = append(elements, element{owner, i, o.variable, key})
		}
	}
	return elements
}

// columns returns the names of the outputs' elements in CmdStan's order, in which the first index
// varies fastest, and where each lies among the outputs, counted from 1.
func (p *Posterior) columns() (names []string, order []int) {
	var (
		elements []element
		unsorted []string
	)
	for owner, o := range p.outputs {
		for i := range o.Value.Cells {
			name, key := column(o, i)
			elements, unsorted = append(elements, element{owner, i, o.variable, key}), append(unsorted, name)
		}
	}
	names, order = make([]string, len(elements)), make([]int, len(elements))
	for source, position := range slices.Concat(layout(elements)...) {
		names[position], order[position] = unsorted[source], source+1
	}
	return names, order
}

// column returns the name of an element, such as beta.2 or pair.3:1.2, and its key.
func column(o output, i int) (name string, key []int) {
	indexes := make([]int, len(o.Value.Shape))
	for axis, n := range slices.Backward(o.Value.Shape) {
		indexes[axis] = i % n
		i /= n
	}
	name = o.variable.Name
	add := func(indexes []int) {
		for _, index := range indexes {
			name += "." + strconv.Itoa(index+1)
		}
		slices.Reverse(indexes)
		key = append(key, indexes...)
	}
	from := 0
	for _, holder := range o.Path {
		add(indexes[from:holder.Axes])
		name += ":" + strconv.Itoa(holder.Field+1)
		key = append(key, holder.Field)
		from = holder.Axes
	}
	add(indexes[from:])
	return name, key
}
