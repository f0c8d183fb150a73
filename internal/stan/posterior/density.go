package posterior

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/internal/stan/constraint"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/model"
)

// CoordinatesName is that of the one parameter of [Posterior.OverCoordinates]. No variable can have it.
const CoordinatesName = "the unconstrained parameters"

// Density is the log density of the model's own sites, over CmdStan's unconstrained coordinates.
// It is for one goroutine at a time, and panics where the program has a fatal error.
type Density struct {
	dim             int
	withJacobian    *autodiff.Evaluator
	withoutJacobian *autodiff.Evaluator
	values          *autodiff.Evaluator
	names           []string
}

// Dim returns the number of CmdStan's unconstrained coordinates.
func (p *Posterior) Dim() (dim int) {
	for _, parameter := range p.parameters {
		dim += parameter.constraint.FreeSize()
	}
	return dim
}

// boundedBy returns a constraint with other values for the parameters in its bounds.
func boundedBy(c constraint.Constraint, values autodiff.Substitution) constraint.Constraint {
	for _, bound := range []*expr{&c.Lower, &c.Upper, &c.Offset, &c.Multiplier} {
		if *bound != (expr{}) {
			*bound = values.Apply(*bound)
		}
	}
	return c
}

// constrain returns the parameters at a point of CmdStan's coordinates, and the log Jacobian of each.
func (p *Posterior) constrain(free expr) (constrained autodiff.Substitution, jacobians []expr) {
	positions := layout(p.freeElements())
	constrained = autodiff.Substitution{}
	for i, parameter := range p.parameters {
		c := boundedBy(parameter.constraint, constrained)
		value, logJacobian := c.Constrain(free.Gather(autodiff.Const(positions[i])))
		constrained[p.outputs[parameter.output].expr] = value.Reshape(c.Shape...)
		jacobians = append(jacobians, logJacobian)
	}
	return constrained, jacobians
}

// logDensities returns the log density at a point of CmdStan's coordinates, with and without the Jacobian.
func (p *Posterior) logDensities(free expr) (with, without expr, constrained autodiff.Substitution, err error) {
	definition, err := p.Model.Definition()
	if err != nil {
		return with, without, nil, err
	}
	constrained, jacobians := p.constrain(free)
	terms := []expr{zero}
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
	return autodiff.Concat(append(terms, jacobians...)...).Sum(), autodiff.Concat(terms...).Sum(), constrained, nil
}

// Surplus returns the constant by which the model's log density exceeds the program's, since
// a site's prior may be normalised where the program's is not.
func (p *Posterior) Surplus() float64 {
	definition, _ := p.Model.Definition() // New has checked the model.
	terms := []expr{zero}
	for _, site := range definition.Sites {
		if site.Kind == target.Parameter {
			terms = append(terms, site.Dist.LogDensity(site.Value).Sum())
		} else if strings.HasSuffix(site.Name, constraint.ScaleSuffix) {
			terms = append(terms, site.LogLikelihood().Sum())
		}
	}
	for _, parameter := range p.parameters {
		terms = append(terms, cmp.Or(parameter.written, zero).Neg())
	}
	difference := autodiff.Concat(terms...).Sum()
	for _, coordinate := range []float64{0.1, -0.1, 2, -2} { // Any point will do at which the priors are finite.
		constrained, _ := p.constrain(autodiff.Const(slices.Repeat([]float64{coordinate}, p.Dim()+1)))
		if surplus, err := constrained.Apply(difference).Eval(); err == nil && vec.Finite(surplus[0]) {
			return surplus[0]
		}
	}
	return 0
}

// HasJacobian reports whether the program adds a Jacobian of its own.
func (p *Posterior) HasJacobian() bool {
	definition, _ := p.Model.Definition() // New has checked the model.
	return slices.ContainsFunc(definition.Sites, func(site target.Site) bool { return site.Name == jacobianSite })
}

// OverCoordinates returns the posterior as a model whose one parameter is CmdStan's unconstrained
// point, and whose derived values are the program's variables. The program must have parameters.
func (p *Posterior) OverCoordinates(jacobian bool) (*model.Model, error) {
	m := model.New()
	with, logDensity, constrained, err := p.logDensities(m.Param(CoordinatesName, dist.Flat(), model.Size(p.Dim())))
	if err != nil {
		return nil, err
	}
	if jacobian {
		logDensity = with
	}
	m.AddLogLikelihood("the log density", logDensity)
	names := []string{CoordinatesName}
	for _, o := range p.outputs {
		m.Derived(o.Name, constrained.Apply(o.expr))
		names = append(names, o.Name)
	}
	m.AsProgram(names)
	return m, m.Err()
}

// Unconstrained compiles the density as CmdStan defines it, up to a constant.
func (p *Posterior) Unconstrained() (*Density, error) {
	columns := p.Columns()
	d := &Density{dim: p.Dim(), names: columns.Names}
	free := autodiff.Input("unconstrained", max(1, d.dim))
	withJacobian, withoutJacobian, constrained, err := p.logDensities(free)
	if err != nil {
		return nil, err
	}
	without, errWithout := autodiff.Compile(withoutJacobian, free)
	with, errWith := autodiff.Compile(withJacobian, free)
	record, errRecord := autodiff.CompileValues([]expr{columns.row(constrained, len(columns.Names))}, free, target.Seed)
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
