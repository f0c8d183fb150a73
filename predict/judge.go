package predict

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
)

// A judge tells the operations across rows or groups that change a model's meaning on new
// data from those that do not.
type judge struct {
	*plan
	isSet    func(*ir.Node) bool // whether a value is made from data that are set
	next     autodiff.Substitution
	packs    ir.Set
	stacks   ir.Set
	observed classSet
	leading  classSet // the first axes of the observations
	permuted classSet // those that have the fitted labels in another order
	taken    classSet // rows that are picked or rearranged from new data
	values   classSet // other axes along which data have new values

	arguments, scores []func(*ir.Node) (ir.Coupling, bool) // what pools in each
	ahead             []func(n, site *ir.Node) (ir.Coupling, bool)
	ordered           func(*ir.Node) ir.Couplings
}

func newJudge(p *plan) *judge {
	j := &judge{
		plan: p, next: p.substitution(), observed: p.observed(),
		leading: classSet{}, permuted: classSet{}, taken: classSet{}, values: maps.Clone(p.refilled),
	}
	j.isSet = ir.Mention(ir.SetOf(ir.Nodes(slices.Collect(maps.Keys(j.next))...)...))
	for _, site := range p.Fit.sites {
		if site.Kind == target.Observation && len(site.Dims) > 0 {
			j.leading.add(p.axes.of(site.Value, 0))
		}
	}
	for _, in := range p.inputs {
		next, set := p.given[in.Name]
		if set && in.IsDim && len(next.Labels) == len(in.Labels) && !slices.Contains(matchLabels(in.Labels, next.Labels), fresh) {
			j.permuted.add(p.axes.ofDim(in.Name))
		}
	}
	j.stacks = j.stacking()
	if !p.forecast { // where the fitted rows stay in front
		j.followData()
		j.ahead = j.lookingAhead()
	}
	j.packs = j.packing()
	taken, values := p.pooling(j.taken, j.poolsTaken), p.pooling(j.values, j.summarises)
	j.arguments = append(j.arguments, p.pooling(p.rows, j.poolsRows), taken, values)
	j.scores = append(j.scores, p.pooling(p.rows, j.poolsScores), taken, values)
	j.ordered = j.ordering()
	return j
}

// check refuses a value of a fitted site that would mean something else on the new data.
func (j *judge) check(site target.Site, value *ir.Node, poolings []func(*ir.Node) (ir.Coupling, bool)) error {
	for _, pooled := range poolings {
		if c, found := pooled(value); found {
			return fmt.Errorf("%w (%v)", errPooled, c)
		}
	}
	for _, ahead := range j.ahead {
		if c, found := ahead(value, ir.Of(site.Value)); found {
			return fmt.Errorf("%w (%v)", errPooled, c)
		}
	}
	if n := j.poolsInSolver(site, ir.As[autodiff.Expr](value)); n != nil {
		return fmt.Errorf("%w (%v)", errPooled, ir.Coupling{Node: n})
	}
	if c, found := j.ordered(value).Beyond(ir.Gathers); found {
		return fmt.Errorf("%w (%v)", errOrdered, c)
	}
	return nil
}

// lookingAhead returns an analysis for each class of new rows from which one may be picked.
func (j *judge) lookingAhead() (analyses []func(n, site *ir.Node) (ir.Coupling, bool)) {
	seen := classSet{}
	for _, n := range j.axes.nodes {
		if n.Op != ir.At && n.Op != ir.Slice {
			continue
		}
		for _, class := range j.axes.all(ir.As[autodiff.Expr](n.Args[0])) {
			if j.rows[class] && !j.settings[class] && !seen[class] {
				seen.add(class)
				analyses = append(analyses, j.axes.Ahead(class, j.isSet))
			}
		}
	}
	return analyses
}

// followData finds the axes that operations make out of those of the new data.
func (j *judge) followData() {
	for _, n := range j.axes.nodes {
		picks := n.Op == ir.Gather || n.Op == ir.Slice
		if j.axes.leaves[n] || j.stacks[n] || !picks && n.Op != ir.Concat && n.Op != ir.Reshape {
			continue
		}
		axis, args := 0, n.Args
		if picks {
			axis, args = n.Along(), args[:1]
		}
		to := j.axes.Of(n, axis)
		for _, arg := range args {
			from := j.axes.Of(arg, axis)
			switch {
			case to == ir.NoClass, from == to, !j.isSet(arg), !j.isNew(from):
			case j.observed[to], picks && (j.rows[from] && !j.settings[from] || j.taken[from]):
				j.taken.add(to)
			default:
				j.values.add(to)
			}
		}
	}
}

func (j *judge) isNew(c ir.Class) bool { return j.rows[c] || j.taken[c] || j.values[c] }

// rowsUnder returns the outermost values with new rows. What is above them adds rows up
// into one score, as a likelihood may.
func (j *judge) rowsUnder(roots []*ir.Node) (found []*ir.Node) {
	seen := ir.Set{}
	for _, root := range roots {
		ir.Walk(root, func(n *ir.Node) ([]*ir.Node, bool) {
			if seen[n] || j.axes.leaves[n] {
				return nil, false
			}
			seen[n] = true
			if j.hasAxis(n, j.isNew) {
				found = append(found, n)
				return nil, false
			}
			return n.Operands(), true
		}, func(*ir.Node) {})
	}
	return found
}

func (j *judge) hasAxis(n *ir.Node, wanted func(ir.Class) bool) bool {
	return slices.ContainsFunc(j.axes.all(ir.As[autodiff.Expr](n)), wanted)
}

func (j *judge) keepsRows(n *ir.Node) bool {
	return j.hasAxis(n, func(c ir.Class) bool { return j.leading[c] })
}

// poolsRows is the filter for new rows and groups.
func (j *judge) poolsRows(n *ir.Node, arg, axis int) bool {
	if !j.reaches(n.Args[arg]) || j.isHarmless(n, arg, axis) {
		return false
	}
	setting := j.settings[j.axes.Of(n.Args[arg], axis)]
	switch n.Op {
	case ir.Concat: // settings keep their places, but may not be shifted along the observations
		return (!setting || j.keepsRows(n)) && !j.packs[n] && !j.stacks[n]
	case ir.Reshape:
		return !setting && !j.stacks[n]
	case ir.Func:
		return !setting || n.IsConst()
	}
	return !j.isSolver(n)
}

// stacking returns the nodes of the stacks whose vectors are equally long on the new data too.
func (j *judge) stacking() ir.Set {
	length := func(x *ir.Node) int { return j.next.Apply(ir.As[autodiff.Expr](x)).Shape().Size() }
	stacks := ir.Set{}
	for _, reshape := range j.axes.stacks {
		concat := reshape.Args[0]
		first := length(concat.Args[0])
		if !slices.ContainsFunc(concat.Args, func(x *ir.Node) bool { return length(x) != first }) {
			stacks[concat] = true
			stacks[reshape] = true
		}
	}
	return stacks
}

// poolsScores is the filter for new rows in a score, which may be that of all of them jointly.
func (j *judge) poolsScores(n *ir.Node, arg, axis int) bool {
	return n.Flow(arg, axis).Effect == ir.Reduces && j.reaches(n.Args[arg]) && !j.hasAxis(n, j.isNew)
}

// poolsTaken is the filter for rows that are taken from new data.
func (j *judge) poolsTaken(n *ir.Node, arg, axis int) bool {
	return n.Flow(arg, axis).Effect == ir.Reduces && j.isSet(n.Args[arg]) && !j.keepsRows(n)
}

// summarises is the filter for other data with new values. It counts what is computed from
// data alone, but for a matrix that makes rows or groups out of them.
func (j *judge) summarises(n *ir.Node, arg, axis int) bool {
	switch {
	case !n.IsConst() || !j.reaches(n.Args[arg]):
		return false
	case len(n.Axes) == 0:
		return true
	}
	return j.poolsTaken(n, arg, axis) && (n.Op != ir.MatMul || len(n.Args[1-arg].Axes) < 2)
}

// isHarmless reports whether a reduction gives each row what it would have had in the fit.
func (j *judge) isHarmless(n *ir.Node, arg, axis int) bool {
	class := j.axes.Of(n.Args[arg], axis)
	switch {
	case n.Flow(arg, axis).Effect != ir.Reduces:
		return false
	case j.permuted[class] && !j.isSet(n): // the order of a sum's terms is nothing to it
		return true
	case n.Op != ir.MatMul:
		return false
	}
	return j.isDesign(n.Args[0], class) || j.isDesign(n.Args[1], class) || j.forecast && j.looksBack(n.Args[0])
}

// isDesign reports whether a factor is new data that weigh the groups of a class for each
// row, so that its product is a kind of Gather.
func (j *judge) isDesign(factor *ir.Node, groups ir.Class) bool {
	if j.observed[groups] || !j.keepsRows(factor) {
		return false
	}
	return slices.ContainsFunc(j.inputs, func(in target.Input) bool {
		_, set := j.given[in.Name]
		classes := j.axes.all(in.Value)
		return set && len(classes) > 1 && slices.Contains(classes, groups) && mentions([]autodiff.Expr{in.Value}, ir.As[autodiff.Expr](factor))
	})
}

// looksBack reports whether a factor gives no row any weight on a later, future one, so that
// its product is a kind of running sum.
func (j *judge) looksBack(factor *ir.Node) bool {
	next := j.next.Apply(ir.As[autodiff.Expr](factor))
	shape := next.Shape()
	elements, err := next.Eval()
	if err != nil || len(shape) != 2 || shape[0] != shape[1] {
		return false
	}
	for i, v := range elements {
		if row, column := i/shape[1], i%shape[1]; v != 0 && column > row && column >= factor.Axes[1].Len {
			return false
		}
	}
	return true
}

// ordering finds where the elements of a parameter are read by their position, though
// they have lost their fitted places.
func (j *judge) ordering() func(*ir.Node) ir.Couplings {
	moved, classes := ir.Set{}, classSet{}
	for _, site := range j.Fit.sites {
		for k, a := range j.carries[site.Name] {
			if site.Kind == target.Parameter && a.from != nil {
				moved[ir.Of(site.Value)] = true
				classes.add(j.axes.of(site.Value, k))
			}
		}
	}
	reads := ir.Dependence(moved)
	return j.axes.RowsWhere(func(n *ir.Node, arg, axis int) bool {
		return reads(n.Args[arg]) && !j.isHarmless(n, arg, axis)
	}, classes.list()...)
}
