package constraint

import (
	"cmp"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
)

// Stan's transforms are those of package dist, but for the order of a matrix's free numbers,
// the basis of the vectors that sum to 0, and the length of a unit vector's.

// FreeSize returns the number of Stan's unconstrained coordinates.
func (c Constraint) FreeSize() int { return c.freeShape().Size() }

func (c Constraint) freeShape() autodiff.Shape {
	shape := slices.Clone(c.Shape)
	switch last := len(shape) - 1; c.Kind {
	case syntax.SumToZeroMatrix:
		shape[last]--
		shape[last-1]--
	case syntax.ColumnStochasticMatrix:
		shape[last-1]--
	default:
		return c.support().FreeShape(shape)
	}
	return shape
}

// byColumns reports whether the free numbers are matrices.
func (c Constraint) byColumns() bool {
	switch c.Kind {
	case syntax.SumToZeroMatrix, syntax.ColumnStochasticMatrix, syntax.RowStochasticMatrix:
		return true
	}
	return c.Kind == syntax.Unconstrained && c.Matrix
}

// Constrain is Stan's transform from a vector of [Constraint.FreeSize] numbers, in CmdStan's order.
func (c Constraint) Constrain(free Expr) (value, logJacobian Expr) {
	shape := c.freeShape()
	if c.byColumns() {
		slices.Reverse(shape[len(shape)-2:])
		free = swapped(free.Reshape(shape...))
	} else {
		free = free.Reshape(shape...)
	}
	switch c.Kind {
	case syntax.SumToZeroVector:
		return toZeroSum(free), zero
	case syntax.SumToZeroMatrix:
		// Each axis has the contrasts of a vector, with its first element moved to the end.
		return rotated(toZeroSum(swapped(rotated(toZeroSum(swapped(free)), 1))), 1), zero
	case syntax.Simplex, syntax.RowStochasticMatrix:
		return toSimplex(free)
	case syntax.ColumnStochasticMatrix:
		value, logJacobian = toSimplex(swapped(free))
		return swapped(value), logJacobian
	case syntax.UnitVector:
		value, _ = c.support().Constrain(free, c.Shape)
		return value, free.Square().Sum().Scale(-0.5)
	}
	if c.Offset != none || c.Multiplier != none {
		multiplier := cmp.Or(c.Multiplier, one)
		return cmp.Or(c.Offset, zero).Add(multiplier.Mul(free)), multiplier.Log().Expand(free).Sum()
	}
	return c.support().Constrain(free, c.Shape)
}

// Unconstrain is the inverse of [Constraint.Constrain].
func (c Constraint) Unconstrain(value Expr) Expr {
	var free Expr
	switch c.Kind {
	case syntax.SumToZeroVector:
		free = fromZeroSum(value)
	case syntax.SumToZeroMatrix:
		free = swapped(fromZeroSum(rotated(swapped(fromZeroSum(rotated(value, -1))), -1)))
	case syntax.Simplex, syntax.RowStochasticMatrix:
		free = fromZeroSum(value.Log())
	case syntax.ColumnStochasticMatrix:
		free = swapped(fromZeroSum(swapped(value).Log()))
	case syntax.UnitVector:
		free = value
	default:
		free = c.support().Unconstrain(value).Sub(cmp.Or(c.Offset, zero)).Div(cmp.Or(c.Multiplier, one))
	}
	if c.byColumns() {
		free = swapped(free)
	}
	return free.Reshape(c.FreeSize())
}

func width(x Expr) int {
	if shape := x.Shape(); len(shape) > 0 {
		return shape[len(shape)-1]
	}
	return 1
}

// byPlace returns a constant in the shape of like, with f of each element's place on the last axis.
func byPlace(like Expr, f func(j float64) float64) Expr {
	values, n := make([]float64, like.Shape().Size()), width(like)
	for at := range values {
		values[at] = f(float64(at % n))
	}
	return autodiff.ConstArray(values, like.Shape()...)
}

// toZeroSum combines Helmert's contrasts along the last axis. Contrast j, counted from 1,
// is j ones and then −j, over √(j·(j + 1)).
func toZeroSum(free Expr) Expr {
	n, shape := width(free), free.Shape()
	if n == 0 {
		return zero.Broadcast(append(shape[:len(shape)-1], 1)...)
	}
	source := make([]int, n+1)
	for j := range n {
		source[j+1] = j
	}
	padded := free.GatherAlong(lastAxis, autodiff.Const(source))
	weights := padded.Mul(byPlace(padded, func(j float64) float64 { return min(j, 1) / math.Sqrt(max(j, 1)*(j+1)) }))
	later := alongRows(weights.RowSums(), weights).Sub(weights.CumSumAlong(lastAxis))
	return later.Sub(weights.Mul(byPlace(weights, func(j float64) float64 { return j })))
}

// rotated moves each run along the last axis so many places towards its start, in a circle.
func rotated(x Expr, places int) Expr {
	source := make([]int, width(x))
	for j := range source {
		source[j] = (j + places + len(source)) % len(source)
	}
	return x.GatherAlong(lastAxis, autodiff.Const(source))
}

// fromZeroSum returns the contrasts of each run along the last axis, which ignore its mean.
func fromZeroSum(x Expr) Expr {
	before, next := x.CumSumAlong(lastAxis).SliceAlong(lastAxis, 0, width(x)-1), x.SliceAlong(lastAxis, 1, autodiff.End)
	counts := byPlace(next, func(j float64) float64 { return j + 1 })
	return before.Sub(counts.Mul(next)).Div(counts.Mul(counts.Shift(1)).Sqrt())
}

func toSimplex(free Expr) (value, logJacobian Expr) {
	logs := toZeroSum(free).LogSoftmax()
	n := float64(width(logs))
	return logs.Exp(), logs.Shift(math.Log(n) / (2 * n)).Sum()
}
