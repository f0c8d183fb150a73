package naive

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// A function gives one element from one element of each argument.
type function func(x []Dual) Dual

func unary(f func(a Dual) Dual) function     { return func(x []Dual) Dual { return f(x[0]) } }
func binary(f func(a, b Dual) Dual) function { return func(x []Dual) Dual { return f(x[0], x[1]) } }

func smooth(f, derivative func(float64) float64) function {
	return unary(func(a Dual) Dual { return a.through(f(a.Value), derivative(a.Value)) })
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

var functions = map[ir.Op]function{
	ir.Add:       binary(Dual.add),
	ir.Sub:       binary(Dual.sub),
	ir.Neg:       unary(func(a Dual) Dual { return a.scale(-1) }),
	ir.Mul:       binary(Dual.mul),
	ir.MulOrZero: binary(func(a, b Dual) Dual { return choose(a.Value == 0, a.through(0, b.Value), a.mul(b)) }),
	ir.Div:       binary(Dual.div),
	ir.Where:     func(x []Dual) Dual { return choose(x[0].Value != 0, x[1], x[2]) },
	ir.Pow: binary(func(a, b Dual) Dual {
		y := math.Pow(a.Value, b.Value)
		return Dual{y, times(a.Slope, times(b.Value, math.Pow(a.Value, b.Value-1))) + times(b.Slope, times(y, math.Log(a.Value)))}
	}),
	ir.Max:       largest,
	ir.Min:       binary(func(a, b Dual) Dual { return largest([]Dual{a.scale(-1), b.scale(-1)}).scale(-1) }),
	ir.Less:      binary(func(a, b Dual) Dual { return indicator(a.Value < b.Value) }),
	ir.LessEq:    binary(func(a, b Dual) Dual { return indicator(a.Value <= b.Value) }),
	ir.Eq:        binary(func(a, b Dual) Dual { return indicator(a.Value == b.Value) }),
	ir.LogAddExp: logSumExp,
	ir.Atan2: binary(func(y, x Dual) Dual {
		return Dual{math.Atan2(y.Value, x.Value), (y.Slope*x.Value - x.Slope*y.Value) / (x.Value*x.Value + y.Value*y.Value)}
	}),
	ir.Abs:      unary(Dual.abs),
	ir.Floor:    unary(func(a Dual) Dual { return constant(math.Floor(a.Value)) }),
	ir.Sqrt:     unary(Dual.sqrt),
	ir.Exp:      unary(Dual.exp),
	ir.Expm1:    smooth(math.Expm1, math.Exp),
	ir.Log:      unary(Dual.log),
	ir.Log1p:    smooth(math.Log1p, func(x float64) float64 { return 1 / (1 + x) }),
	ir.Log1mExp: unary(log1mExp),
	ir.Softplus: unary(func(a Dual) Dual { return logSumExp([]Dual{a, {}}) }),
	ir.Sigmoid:  smooth(sigmoid, func(x float64) float64 { return sigmoid(x) * sigmoid(-x) }),
	ir.Sin:      smooth(math.Sin, math.Cos),
	ir.Cos:      smooth(math.Cos, func(x float64) float64 { return -math.Sin(x) }),
	ir.Tan:      smooth(math.Tan, func(x float64) float64 { return math.Pow(math.Cos(x), -2) }),
	ir.Asin:     smooth(math.Asin, func(x float64) float64 { return 1 / math.Sqrt(1-x*x) }),
	ir.Acos:     smooth(math.Acos, func(x float64) float64 { return -1 / math.Sqrt(1-x*x) }),
	ir.Atan:     smooth(math.Atan, func(x float64) float64 { return 1 / (1 + x*x) }),
	ir.Sinh:     smooth(math.Sinh, math.Cosh),
	ir.Cosh:     smooth(math.Cosh, math.Sinh),
	ir.Tanh:     smooth(math.Tanh, func(x float64) float64 { return math.Pow(math.Cosh(x), -2) }),
	ir.Erf:      smooth(math.Erf, func(x float64) float64 { return 2 / math.SqrtPi * math.Exp(-x*x) }),
	ir.Erfc:     unary(Dual.erfc),

	ir.LogNormalCDF:     unary(func(z Dual) Dual { return normalCDF(z).log() }),
	ir.Lgamma:           unary(lgamma),
	ir.Digamma:          unary(digamma),
	ir.LogBesselI0:      unary(func(x Dual) Dual { return besselI0(x).log() }),
	ir.LogGammaRatio:    binary(func(a, k Dual) Dual { return lgamma(a.add(k)).sub(lgamma(a)).sub(k.mul(a.log())) }),
	ir.LogBeta:          binary(logBeta),
	ir.LogGammaP:        binary(logGammaP),
	ir.LogGammaQ:        binary(func(a, x Dual) Dual { return log1mExp(logGammaP(a, x)) }),
	ir.LogSkewNormalCDF: binary(func(z, skew Dual) Dual { return normalCDF(z).sub(owenT(z, skew).scale(2)).log() }),
	ir.LogBetaI:         func(x []Dual) Dual { return logBetaI(x[0], x[1], x[2]) },
}

func log1mExp(a Dual) Dual { return a.through(math.Log(-math.Expm1(a.Value)), -1/math.Expm1(-a.Value)) }

// apply maps f over arrays of one shape, or scalars.
func (f function) apply(args ...array) array {
	var shape []int
	for _, arg := range args {
		if len(arg.shape) > 0 {
			shape = arg.shape
		}
	}
	x := make([]Dual, len(args))
	return tabulate(shape, func(index []int) Dual {
		for i, arg := range args {
			x[i] = arg.at(index...)
		}
		return f(x)
	})
}
