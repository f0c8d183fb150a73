// Package constraint gives a meaning to the constraints of Stan's declarations.
//
// A parameter is declared in a model on its constrained values, and the engine chooses its
// coordinates. Stan's own transforms are here too, for comparing log densities with CmdStan's.
package constraint

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
)

// Expr is an expression of package autodiff.
type Expr = autodiff.Expr

// Constraint is the set of values that a declaration allows.
type Constraint struct {
	Kind syntax.Constraint
	// Shape is that of the whole value: an array's dimensions, and then those of a vector or matrix. No length is 0.
	Shape []int
	// Matrix says that the last two axes are a matrix's, whose free numbers go column by column.
	// A Kind that is for matrices needs no telling.
	Matrix bool
	// Series says that the program's terms tie each element to others by a normal density.
	Series bool
	// Each of these is the zero Expr if absent, and otherwise a scalar or of the whole Shape.
	// They may depend on parameters, and bounds may be infinite.
	Lower, Upper, Offset, Multiplier Expr
}

var (
	none Expr
	zero = autodiff.Const(0)
	one  = autodiff.Const(1)
)

const lastAxis = autodiff.Axis(-1)

// kinds has the structure of each constraint, and how many axes it ties together.
var kinds = map[syntax.Constraint]struct {
	structure dist.Structure
	rank      int
}{
	syntax.Ordered:                {dist.Increasing, 1},
	syntax.PositiveOrdered:        {dist.Increasing, 1},
	syntax.Simplex:                {dist.Simplex, 1},
	syntax.UnitVector:             {dist.UnitLength, 1},
	syntax.SumToZeroVector:        {dist.ZeroSum, 1},
	syntax.SumToZeroMatrix:        {dist.ZeroSumMargins, 2},
	syntax.CholeskyFactorCorr:     {dist.CorrelationFactor, 2},
	syntax.CholeskyFactorCov:      {dist.CovarianceFactor, 2},
	syntax.CorrMatrix:             {dist.Correlation, 2},
	syntax.CovMatrix:              {dist.Covariance, 2},
	syntax.ColumnStochasticMatrix: {dist.SimplexColumns, 2},
	syntax.RowStochasticMatrix:    {dist.Simplex, 2},
}

func (c Constraint) support() dist.Support {
	if c.Kind == syntax.PositiveOrdered {
		return dist.Support{Structure: dist.Increasing, Lower: zero}
	}
	return dist.Support{Structure: kinds[c.Kind].structure, Lower: c.Lower, Upper: c.Upper}
}

// swapped exchanges the last two axes.
func swapped(x Expr) Expr {
	order := make([]autodiff.Dim, len(x.Shape()))
	for k := range order {
		order[k] = autodiff.Axis(k)
	}
	slices.Reverse(order[len(order)-2:])
	return x.Transpose(order...)
}

// alongRows repeats a number for each run along the last axis of like.
func alongRows(perRow, like Expr) Expr {
	if len(like.Shape()) == 1 {
		return perRow
	}
	return perRow.ExpandAlong(lastAxis, like)
}

// isAlways reports whether x is a constant whose elements all equal value.
func isAlways(x Expr, value float64) bool {
	at, _ := x.Find(func(v float64) bool { return v != value })
	return at < 0 && x.IsConst()
}
