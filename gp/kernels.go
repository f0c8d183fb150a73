package gp

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// SquaredExponential is amplitude² · exp(−r²/2), whose functions are infinitely
// smooth. r is the Euclidean distance between two points after each column is
// divided by its length scale. length is one number, or one for each column.
func SquaredExponential[A, L Arg](amplitude A, length L) Kernel {
	return stationary("SquaredExponential", autodiff.Const(amplitude), autodiff.Const(length), func(x, y, length Expr, _ ...Expr) Expr {
		return sumOfSquares(gaps(x, y), inverseSquare(length).Scale(-0.5)).Exp()
	}).withSpectrum(math.Inf(1), autodiff.Const(amplitude), autodiff.Const(length))
}

// Matern12 is amplitude² · exp(−r), with r as for [SquaredExponential]. Its
// functions are continuous but rough, as in an Ornstein–Uhlenbeck process.
func Matern12[A, L Arg](amplitude A, length L) Kernel {
	return stationary("Matern12", autodiff.Const(amplitude), autodiff.Const(length), func(x, y, length Expr, _ ...Expr) Expr {
		return distance(x, y, length, -1).Exp()
	}).withSpectrum(0.5, autodiff.Const(amplitude), autodiff.Const(length))
}

// Matern32 is amplitude² · (1 + √3·r) · exp(−√3·r), with r as for
// [SquaredExponential]. Its functions have one derivative.
func Matern32[A, L Arg](amplitude A, length L) Kernel {
	return stationary("Matern32", autodiff.Const(amplitude), autodiff.Const(length), func(x, y, length Expr, _ ...Expr) Expr {
		s := distance(x, y, length, math.Sqrt(3))
		return s.Shift(1).Mul(s.Neg().Exp())
	}).withSpectrum(1.5, autodiff.Const(amplitude), autodiff.Const(length))
}

// Matern52 is amplitude² · (1 + √5·r + 5r²/3) · exp(−√5·r), with r as for
// [SquaredExponential]. Its functions have two derivatives.
func Matern52[A, L Arg](amplitude A, length L) Kernel {
	return stationary("Matern52", autodiff.Const(amplitude), autodiff.Const(length), func(x, y, length Expr, _ ...Expr) Expr {
		s := distance(x, y, length, math.Sqrt(5))
		return s.Scale(1.0 / 3).Shift(1).Mul(s).Shift(1).Mul(s.Neg().Exp())
	}).withSpectrum(2.5, autodiff.Const(amplitude), autodiff.Const(length))
}

// Periodic is amplitude² · exp(−2·Σ sin²(π·(x − y)/period) / length²), summed
// over the columns. length and period are each one number, or one for each
// column. The length is Stan's, and twice PyMC's.
func Periodic[A, L, P Arg](amplitude A, length L, period P) Kernel {
	const name = "Periodic"
	periods := argument{name: "the period", mayBeVector: true}.check(name, autodiff.Const(period))
	return stationary(name, autodiff.Const(amplitude), autodiff.Const(length), func(x, y, length Expr, periods ...Expr) Expr {
		return sumOfSquares(sineGaps(x, y, periods[0]), inverseSquare(length).Scale(-2)).Exp()
	}, periods)
}

// Linear is amplitude² · x·y: a plane through the origin whose slopes are
// Normal(0, amplitude).
func Linear[A Arg](amplitude A) Kernel {
	return Kernel{
		between:  func(x, y Expr, _ bool) Expr { return x.MatMul(y.T()) },
		variance: func(x Expr) Expr { return x.Square().RowSums() },
	}.scaled("Linear", autodiff.Const(amplitude))
}

// Constant is amplitude² everywhere: a level that is Normal(0, amplitude).
func Constant[A Arg](amplitude A) Kernel {
	return Kernel{
		between:  func(x, y Expr, _ bool) Expr { return ones(x).Outer(ones(y)) },
		variance: ones,
	}.scaled("Constant", autodiff.Const(amplitude))
}

// WhiteNoise adds a Normal(0, amplitude) value of its own to each point, even
// where two points are equal. It adds nothing to [Kernel.Cross].
func WhiteNoise[A Arg](amplitude A) Kernel {
	return Kernel{
		between: func(x, y Expr, same bool) Expr {
			if same {
				return ones(x).Diag()
			}
			return ones(x).Outer(ones(y)).Scale(0)
		},
		variance: ones,
	}.scaled("WhiteNoise", autodiff.Const(amplitude))
}

// stationary makes a kernel of a correlation, which may look at shapes. Its
// length scale and any further arguments are one number, or one for each column.
func stationary(name string, amplitude, length Expr, correlation func(x, y, length Expr, more ...Expr) Expr, more ...Expr) Kernel {
	length = argument{name: "the length scale", mayBeVector: true}.check(name, length)
	given := func(x, y Expr, formula func(x, y, length Expr, more ...Expr) Expr) Expr {
		return autodiff.Compose(name, func(args ...Expr) (Expr, error) {
			if err := needOnePerColumn(args[0], args[2:]); err != nil {
				return Expr{}, err
			}
			return formula(args[0], args[1], args[2], args[3:]...), nil
		}, append([]Expr{x, y, length}, more...)...)
	}
	return Kernel{
		between:  func(x, y Expr, _ bool) Expr { return given(x, y, correlation) },
		variance: func(x Expr) Expr { return given(x, x, func(x, _, _ Expr, _ ...Expr) Expr { return ones(x) }) },
	}.scaled(name, amplitude)
}

// ones returns a 1 for each point.
func ones(x Expr) Expr { return autodiff.Const(1).Expand(x.Col(0)) }
