package library

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/special"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func init() {
	section(defineConstants)
	section(defineUnary)
}

func defineConstants() {
	for name, number := range map[string]float64{
		"pi": math.Pi, "e": math.E, "sqrt2": math.Sqrt2, "log2": math.Ln2, "log10": math.Ln10, "machine_precision": 0x1p-52,
		"not_a_number": math.NaN(), "positive_infinity": math.Inf(1), "negative_infinity": math.Inf(-1),
	} {
		define(name, "=> real", func(value.Machine, []value.Value) value.Value { return value.Scalar(number) })
	}
}

func defineUnary() {
	const notation = "int[*] => real[*]; T=real|linear: T[*] => T[*]"
	powersAndLogs().define(notation)
	trigonometry().define(notation)
	linkFunctions().define(notation)
	specialFunctions().define(notation)
	roundings().define(notation)
	opTable{"abs": unaryOp(value.Expr.Abs, math.Abs)}.define("T=any: T[*] => T[*]")
	opTable{"to_int": unaryOp(
		func(x value.Expr) value.Expr {
			return onlyWhere(x.Shift(0.5).Abs().Less(autodiff.Const(0x1p31+0.5)), truncatedToWhole(x))
		},
		func(x float64) float64 {
			if !(x > math.MinInt32-1 && x < math.MaxInt32+1) {
				value.Reject("to_int: %v is outside the range of an int", x)
			}
			return float64(int32(x))
		}),
	}.define("int[*] => int[*]; data real[*] => int[*]")
}

func powersAndLogs() opTable {
	type expr = value.Expr
	return opTable{
		"exp":        unaryOp(expr.Exp, math.Exp),
		"expm1":      unaryOp(expr.Expm1, math.Expm1),
		"exp2":       unaryOp(func(x expr) expr { return x.Scale(math.Ln2).Exp() }, math.Exp2),
		"log":        unaryOp(expr.Log, vec.ScalarLog),
		"log1p":      unaryOp(expr.Log1p, math.Log1p),
		"log1m":      unaryOp(func(x expr) expr { return x.Neg().Log1p() }, func(x float64) float64 { return math.Log1p(-x) }),
		"log2":       unaryOp(func(x expr) expr { return x.Log().Scale(math.Log2E) }, math.Log2),
		"log10":      unaryOp(func(x expr) expr { return x.Log().Scale(math.Log10E) }, decimalLog),
		"log1p_exp":  unaryOp(expr.Softplus, softplusOf),
		"log1m_exp":  unaryOp(expr.Log1mExp, special.Log1mExp),
		"sqrt":       unaryOp(expr.Sqrt, math.Sqrt),
		"square":     unaryOp(expr.Square, func(x float64) float64 { return x * x }),
		"inv":        unaryOp(expr.Reciprocal, func(x float64) float64 { return 1 / x }),
		"inv_sqrt":   unaryOp(func(x expr) expr { return x.Sqrt().Reciprocal() }, func(x float64) float64 { return 1 / math.Sqrt(x) }),
		"inv_square": unaryOp(func(x expr) expr { return x.Square().Reciprocal() }, func(x float64) float64 { return 1 / (x * x) }),
		"cbrt":       mappedOp("cbrt", math.Cbrt, func(x float64) float64 { return 1 / (3 * math.Cbrt(x) * math.Cbrt(x)) }),
	}
}

// decimalLog is exact at powers of ten, where math.Log10 is not, so that its floor counts digits.
func decimalLog(x float64) float64 {
	log := vec.ScalarLog(x) * math.Log10E
	whole := math.Round(log)
	if math.Abs(whole) <= 308 && math.Pow10(int(whole)) == x {
		return whole
	}
	return log
}

func softplusOf(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

func trigonometry() opTable {
	type expr = value.Expr
	return opTable{
		"sin":   unaryOp(expr.Sin, math.Sin),
		"cos":   unaryOp(expr.Cos, math.Cos),
		"tan":   unaryOp(expr.Tan, math.Tan),
		"asin":  unaryOp(expr.Asin, math.Asin),
		"acos":  unaryOp(expr.Acos, math.Acos),
		"atan":  unaryOp(expr.Atan, math.Atan),
		"sinh":  unaryOp(expr.Sinh, math.Sinh),
		"cosh":  unaryOp(expr.Cosh, math.Cosh),
		"tanh":  unaryOp(expr.Tanh, math.Tanh),
		"asinh": mappedOp("asinh", math.Asinh, func(x float64) float64 { return 1 / math.Hypot(x, 1) }),
		"acosh": mappedOp("acosh", math.Acosh, func(x float64) float64 { return 1 / (math.Sqrt(x-1) * math.Sqrt(x+1)) }),
		"atanh": unaryOp(func(x expr) expr { return x.Log1p().Sub(x.Neg().Log1p()).Scale(0.5) }, math.Atanh),
	}
}

func linkFunctions() opTable {
	type expr = value.Expr
	probit := func(p expr) expr {
		return p.Map("inv_Phi", special.NormalQuantile, func(p float64) float64 {
			z := special.NormalQuantile(p)
			return math.Sqrt2 * math.SqrtPi * math.Exp(z*z/2)
		})
	}
	return opTable{
		"logit":           unaryOp(expr.Logit, func(p float64) float64 { return math.Log(p / (1 - p)) }),
		"inv_logit":       unaryOp(expr.Sigmoid, func(x float64) float64 { return math.Exp(min(x, 0)) / (1 + math.Exp(-math.Abs(x))) }),
		"log_inv_logit":   unaryOp(expr.LogSigmoid, func(x float64) float64 { return -softplusOf(-x) }),
		"log1m_inv_logit": unaryOp(func(x expr) expr { return x.Softplus().Neg() }, func(x float64) float64 { return -softplusOf(x) }),
		"inv_cloglog":     unaryOp(func(x expr) expr { return x.Exp().Neg().Expm1().Neg() }, nil),
		"Phi":             unaryOp(expr.NormalCDF, func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }),
		"Phi_approx":      unaryOp(func(x expr) expr { return x.Square().Scale(0.07056).Shift(1.5976).Mul(x).Sigmoid() }, nil),
		"inv_Phi":         unaryOp(probit, special.NormalQuantile),
		"std_normal_qf":   unaryOp(probit, special.NormalQuantile),
		"inv_erfc":        unaryOp(func(x expr) expr { return probit(x.Scale(0.5)).Scale(-1 / math.Sqrt2) }, nil),
		"std_normal_log_qf": mappedOp("std_normal_log_qf", special.NormalLogQuantile,
			func(logP float64) float64 { return 1 / special.NormalHazard(special.NormalLogQuantile(logP)) }),
	}
}

func specialFunctions() opTable {
	lambert := func(name string, w func(float64) float64) *value.Op {
		return mappedOp(name, w, func(x float64) float64 { return 1 / (x + math.Exp(w(x))) })
	}
	return opTable{
		"erf":         unaryOp(value.Expr.Erf, math.Erf),
		"erfc":        unaryOp(value.Expr.Erfc, math.Erfc),
		"lgamma":      unaryOp(value.Expr.Lgamma, logGammaOf),
		"digamma":     unaryOp(value.Expr.Digamma, vec.ScalarDigamma),
		"trigamma":    mappedOp("trigamma", special.Trigamma, special.Tetragamma),
		"tgamma":      mappedOp("tgamma", math.Gamma, func(x float64) float64 { return math.Gamma(x) * vec.ScalarDigamma(x) }),
		"lambert_w0":  lambert("lambert_w0", special.LambertW0),
		"lambert_wm1": lambert("lambert_wm1", special.LambertWm1),
	}
}

func logGammaOf(x float64) float64 {
	log, _ := math.Lgamma(x)
	return log
}

func roundings() opTable {
	return opTable{
		"floor": unaryOp(value.Expr.Floor, math.Floor),
		"ceil":  unaryOp(func(x value.Expr) value.Expr { return x.Neg().Floor().Neg() }, math.Ceil),
		"trunc": unaryOp(truncatedToWhole, math.Trunc),
		"round": unaryOp(func(x value.Expr) value.Expr {
			whole := x.Abs().Floor()
			return withSignOf(x, whole.Add(x.Abs().GreaterEq(whole.Shift(0.5))))
		}, math.Round),
	}
}
