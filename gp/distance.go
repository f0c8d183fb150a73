package gp

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// The functions here look at shapes, so they run inside autodiff.Compose. They
// apply length scales last, which leaves the work on data to be folded away.

// gaps returns, for each column, the matrix of x[i] − y[j].
func gaps(x, y Expr) []Expr {
	all := make([]Expr, x.Shape()[1])
	for c := range all {
		a, b := x.Col(c), y.Col(c)
		all[c] = a.ExpandCols(b).Sub(b.ExpandRows(a))
	}
	return all
}

// sineGaps returns, for each column, the matrix of sin(π·(x[i] − y[j])/period).
// As sin a·cos b − cos a·sin b, it takes a sine for each point and not each pair.
func sineGaps(x, y, period Expr) []Expr {
	all := make([]Expr, x.Shape()[1])
	for c := range all {
		origin := x.At(0, c) // keeps the angles accurate for points such as timestamps
		angle := func(of Expr) Expr { return of.Col(c).Sub(origin).Div(forColumn(period, c)).Scale(math.Pi) }
		a, b := angle(x), angle(y)
		all[c] = autodiff.StackCols(a.Sin(), a.Cos()).MatMul(autodiff.Stack(b.Cos(), b.Sin().Neg()))
	}
	return all
}

// sumOfSquares returns Σ weight[c]·gaps[c]². A scalar weight is applied once.
func sumOfSquares(gaps []Expr, weight Expr) Expr {
	sum := autodiff.Const(0)
	if len(weight.Shape()) == 0 {
		for _, gap := range gaps {
			sum = sum.Add(gap.Square())
		}
		return sum.Mul(weight)
	}
	for c, gap := range gaps {
		sum = sum.Add(gap.Square().Mul(weight.At(c)))
	}
	return sum
}

// distance returns factor times the distances between points, in length scales.
func distance(x, y, length Expr, factor float64) Expr {
	if len(length.Shape()) == 0 {
		return root(sumOfSquares(gaps(x, y), autodiff.Const(1))).Mul(autodiff.Const(factor).Div(length.Abs()))
	}
	return root(sumOfSquares(gaps(x, y), inverseSquare(length))).Scale(factor)
}

// root is the square root, with a gradient of 0 and not NaN where points coincide.
func root(x Expr) Expr { return autodiff.Where(x.Eq(autodiff.Const(0)), autodiff.Const(0), x.Sqrt()) }

func inverseSquare(x Expr) Expr { return autodiff.Const(1).Div(x.Square()) }

func forColumn(x Expr, c int) Expr {
	if len(x.Shape()) == 0 {
		return x
	}
	return x.At(c)
}
