package library

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// The ways in which functions of two numbers take containers.
const (
	realPairs  = "T=real|linear: T[*], T[*]|real => T[*]; T=real|linear: real, T[*] => T[*]"
	mixedPairs = realPairs + "; int[*], int[*]|int|real => real[*]; int|real, int[*] => real[*];" +
		"T=real|linear: T[*], int => T[*]; T=real|linear: int, T[*] => T[*]"
	intPairs    = "int[*], int[*]|int => int[*]; int, int[*] => int[*]"
	intThenReal = "T=real|linear: int, T[*] => T[*]; int[*], real|real[*] => real[*];" +
		"T=vec: int[*][], T[*] => T[*]; int[*][,], matrix[*] => matrix[*]"
	realThenInt = "T=real|linear: T[*], int => T[*]; real|real[*], int[*] => real[*];" +
		"T=vec: T[*], int[*][] => T[*]; matrix[*], int[*][,] => matrix[*]"
)

func init() {
	section(defineBinary)
	section(defineTernary)
}

func defineBinary() {
	type expr = value.Expr
	power := binaryOp(expr.Pow, math.Pow)
	power.Name = "pow"
	opTable{
		"pow":     power,
		"elt_pow": power,
		"atan2":   binaryOp(autodiff.Atan2, math.Atan2),
		"hypot":   binaryOp(func(x, y expr) expr { return x.Square().Add(y.Square()).Sqrt() }, math.Hypot),
		"fmax":    ignoringNaN(expr.Max, math.Max),
		"fmin":    ignoringNaN(expr.Min, math.Min),
		"fdim":    binaryOp(func(x, y expr) expr { return autodiff.Where(x.LessEq(y), autodiff.Const(0), x.Sub(y)) }, nil),
		"fmod":    binaryOp(func(x, y expr) expr { return x.Sub(truncatedToWhole(x.Div(y)).MulOrZero(y)) }, math.Mod),

		"lmultiply":   binaryOp(func(x, y expr) expr { return x.MulOrZero(y.Log()) }, nil),
		"log_sum_exp": binaryOp(expr.LogAddExp, nil),
		"log_diff_exp": binaryOp(func(x, y expr) expr {
			return x.Add(autodiff.Where(y.Eq(autodiff.Const(math.Inf(-1))), autodiff.Const(0), y.Sub(x).Log1mExp()))
		}, nil),
		"log_inv_logit_diff": binaryOp(func(x, y expr) expr { return x.LogSigmoid().Sub(y.Softplus()).Add(y.Sub(x).Log1mExp()) }, nil),

		"lbeta":                 binaryOp(logBeta, nil),
		"beta":                  binaryOp(func(a, b expr) expr { return autodiff.LogBeta(a, b).Exp() }, nil),
		"lchoose":               binaryOp(logBinomialCoefficient, nil),
		"log_rising_factorial":  binaryOp(func(x, n expr) expr { return ifPositive(x, x.Add(n).Lgamma().Sub(x.Lgamma())) }, nil),
		"log_falling_factorial": binaryOp(func(x, n expr) expr { return ifPositive(x, x.Shift(1).Lgamma().Sub(x.Sub(n).Shift(1).Lgamma())) }, nil),
	}.define(mixedPairs)
	opTable{
		"gamma_p": binaryOp(func(a, x expr) expr { return autodiff.LogGammaP(a, x).Exp() }, nil),
		"gamma_q": binaryOp(func(a, x expr) expr { return autodiff.LogGammaQ(a, x).Exp() }, nil),
		"owens_t": binaryOp(owensT, nil),
	}.define(realPairs)
	opTable{
		"binary_log_loss": binaryOp(func(y, p expr) expr { return autodiff.Where(y, p.Log(), p.Neg().Log1p()).Neg() }, nil),
	}.define(intThenReal)
	opTable{"ldexp": binaryOp(func(x, n expr) expr { return x.Mul(autodiff.Pow(2, n)) }, nil)}.define(realThenInt)
}

// ignoringNaN returns the operation that picks one of two numbers, or the other if one is NaN.
func ignoringNaN(lower func(x, y value.Expr) value.Expr, exact func(x, y float64) float64) *value.Op {
	return binaryOp(
		func(x, y value.Expr) value.Expr {
			return autodiff.Where(x.Eq(x), autodiff.Where(y.Eq(y), lower(x, y), x), y)
		},
		func(x, y float64) float64 {
			switch {
			case math.IsNaN(x):
				return y
			case math.IsNaN(y):
				return x
			}
			return exact(x, y)
		})
}

// ifPositive returns a result where x is positive, and NaN elsewhere.
func ifPositive(x, result value.Expr) value.Expr {
	return onlyWhere(x.Greater(autodiff.Const(0)), result)
}

// logBeta is +∞ where an argument is 0, so that there are no ways to choose −1 or n + 1 of n.
func logBeta(a, b value.Expr) value.Expr {
	return autodiff.Where(a.Min(b).Eq(autodiff.Const(0)), autodiff.Const(math.Inf(1)), autodiff.LogBeta(a, b))
}

// logBinomialCoefficient is −log((n+1)·B(n−k+1, k+1)), which does not cancel for large n.
func logBinomialCoefficient(n, k value.Expr) value.Expr {
	return logBeta(n.Sub(k).Shift(1), k.Shift(1)).Add(n.Log1p()).Neg()
}

// owensT follows from the skew normal's CDF, Φ(h) − 2·T(h, a). T is even in h, so the lower tail serves.
func owensT(h, a value.Expr) value.Expr {
	z := h.Abs().Neg()
	return autodiff.LogSkewNormalCDF(z, a.Neg()).Exp().Sub(z.NormalCDF()).Scale(0.5)
}

func defineTernary() {
	type expr = value.Expr
	define("fma", "real, real, real => real; T=linear: T, T|real, T|real => T; T=linear: real, T, T|real => T; T=linear: real, real, T => T",
		func(m value.Machine, args []value.Value) value.Value {
			commonShape("fma", args...)
			return m.Apply(value.Add, m.Apply(value.Mul, args[0], args[1]), args[2])
		})
	opTable{
		"inc_beta": ternaryOp(func(a, b, x expr) expr { return autodiff.LogBetaI(a, b, x).Exp() }),
		"log_mix":  ternaryOp(func(p, x, y expr) expr { return p.Log().Add(x).LogAddExp(p.Neg().Log1p().Add(y)) }),
	}.define("real, real, real => real")
}
