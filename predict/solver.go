package predict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (
	// solverDraws is the number of draws at which a solver is tried.
	solverDraws = 16
	// solverError allows for a solver that chooses its steps from all the times.
	solverError = 1e-3
)

// isSolver reports whether n is Go code that makes rows from parameters, as an ODE solver does.
// It cannot grow, so a forecast has none.
func (j *judge) isSolver(n *ir.Node) bool { return n.Op == ir.VectorFunc && n.Varies() && !j.forecast }

// packing returns the arguments of solvers, and the parts that they are put together from.
func (j *judge) packing() ir.Set {
	packs := ir.Set{}
	for _, n := range slices.Backward(j.axes.nodes) {
		if j.isSolver(n) || packs[n] && (n.Op == ir.Concat || n.Op == ir.Reshape) {
			for _, arg := range n.Args {
				packs[arg.Resolved()] = true
			}
		}
	}
	return packs
}

// poolsInSolver returns a solver under an argument of a site, if the site's early rows
// then depend on its later ones. The code cannot be read, so it is run on the fitted data
// with the later rows changed. That can prove pooling, but not rule it out.
func (j *judge) poolsInSolver(site target.Site, arg autodiff.Expr) *ir.Node {
	if len(j.packs) == 0 || len(site.Dims) == 0 || !j.reaches(ir.Of(arg)) {
		return nil
	}
	under := ir.All(j.axes.leaves, ir.Of(arg))
	at := slices.IndexFunc(under, func(n *ir.Node) bool { return j.isSolver(n) && j.reaches(n) })
	rows := site.Dims[0].Size
	if at < 0 || rows < 2 {
		return nil
	}
	for _, kept := range []int{1, (rows + 1) / 2} {
		size := arg.Shape().Size()
		if j.axes.of(arg, 0) == j.axes.of(site.Value, 0) {
			size = size / arg.Shape()[0] * kept
		}
		// Code that fails on repeated rows has shown nothing.
		if differ, err := j.differAtDraws(arg, j.repeatingFrom(site, kept).Apply(arg), size); differ && err == nil {
			return under[at]
		}
	}
	return nil
}

// repeatingFrom repeats the last of so many fitted rows in place of the rest, in the data that
// are set and have a row for each of a site's.
func (j *judge) repeatingFrom(site target.Site, kept int) autodiff.Substitution {
	index := make([]int, site.Dims[0].Size)
	for i := range index {
		index[i] = min(i, kept-1)
	}
	next := j.sites[slices.IndexFunc(j.sites, func(s target.Site) bool { return s.Name == site.Name })]
	repeating := autodiff.Substitution{}
	for fitted, set := range j.next {
		if ir.Of(fitted).Axes.Rows() == len(index) && ir.Of(set).Axes.Rows() == next.Dims[0].Size {
			repeating[fitted] = ir.As[autodiff.Expr](ir.Of(fitted.Gather(autodiff.Const(index))).NamedLike(ir.Of(fitted)))
		}
	}
	return repeating
}

// differAtDraws compares the first elements of two values of one shape.
func (f *Fit) differAtDraws(a, b autodiff.Expr, size int) (differ bool, err error) {
	defer failure.Catch(&err)
	values, draw := newScope(), make([]float64, f.draws.Width())
	f.bindDraw(values, draw)
	evaluate, err := values.compile([]autodiff.Expr{a, b})
	if err != nil {
		return false, err
	}
	draws, err := inMemory(f.draws)
	if err != nil {
		return false, err
	}
	lengths := draws.Lengths()
	for k := range solverDraws {
		chain := k % len(lengths)
		if draws.ReadDraw(draw, chain, k*lengths[chain]/solverDraws) != nil {
			continue // The chain is empty.
		}
		both := evaluate()
		x, y := both[:len(both)/2], both[len(both)/2:]
		limit := solverError * floats.Norm(x, math.Inf(1))
		if vec.AllFinite(y[:size]) && floats.Distance(x[:size], y[:size], math.Inf(1)) > limit {
			return true, nil
		}
	}
	return false, nil
}
