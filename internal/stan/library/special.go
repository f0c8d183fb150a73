package library

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/special"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func init() {
	section(defineFactorials)
	section(defineBessel)
	section(defineHypergeometric)
}

// risingFactorial returns x·(x + 1)·…·(x + n − 1), and its derivative.
func risingFactorial(x, n float64) (product, slope float64) {
	if !(n >= 0) {
		return math.NaN(), math.NaN()
	}
	product = 1
	for k := 0.0; k < n && (vec.Finite(product) && product != 0 || vec.Finite(slope)); k++ {
		slope = slope*(x+k) + product
		product *= x + k
	}
	return product, slope
}

// factorialOp returns the rising factorial if sign is 1, and the falling one if it is −1.
func factorialOp(name string, sign float64) *value.Op {
	return pointwiseOp(name,
		func(x []float64) float64 {
			product, _ := risingFactorial(sign*x[0], x[1])
			return math.Pow(sign, x[1])*product + 0
		},
		func(by, x []float64) {
			_, slope := risingFactorial(sign*x[0], x[1])
			by[0] = math.Pow(sign, x[1]+1) * slope
		})
}

// binomialCoefficient is NaN if an argument is negative or the result is too large for an int.
func binomialCoefficient(x []float64) float64 {
	n, k := x[0], x[1]
	count := oneIf(k <= n)
	for i := 1.0; i <= min(k, n-k) && count <= math.MaxInt32; i++ {
		count = math.Round(count * (n + 1 - i) / i)
	}
	if !(n >= 0 && k >= 0 && count <= math.MaxInt32) {
		return math.NaN()
	}
	return count
}

// overDimensions sums f(x − j/2) for j from 0 to n − 1.
func overDimensions(f func(float64) float64, n, x float64) (sum float64) {
	if n > value.MaxCells {
		return math.NaN()
	}
	for j := 0.0; j < n; j++ {
		sum += f(x - j/2)
	}
	return sum
}

func defineFactorials() {
	opTable{
		"rising_factorial":  factorialOp("rising_factorial", 1),
		"falling_factorial": factorialOp("falling_factorial", -1),
	}.define(intPairs + ";" + realThenInt)
	opTable{"choose": pointwiseOp("choose", binomialCoefficient, func(_, _ []float64) {})}.define(intPairs)
	opTable{"lmgamma": pointwiseOp("lmgamma",
		func(x []float64) float64 {
			return x[0]*(x[0]-1)/4*math.Log(math.Pi) + overDimensions(logGammaOf, x[0], x[1])
		},
		func(by, x []float64) { by[1] = overDimensions(vec.ScalarDigamma, x[0], x[1]) }),
	}.define(intThenReal)
	opTable{"inv_inc_beta": pointwiseOp("inv_inc_beta", betaQuantile, func(by, x []float64) {
		logCDF := special.LogBetaI(nil, x[0], x[1], betaQuantile(x))
		by[0] = -logCDF[1] / logCDF[3]
		by[1] = -logCDF[2] / logCDF[3]
		by[2] = 1 / (x[2] * logCDF[3])
	})}.define("real, real, real => real")
}

func betaQuantile(x []float64) float64 {
	a, b, p := x[0], x[1], x[2]
	if !(a > 0 && b > 0 && vec.Finite(a+b) && p >= 0 && p <= 1) {
		return math.NaN()
	}
	return mathext.InvRegIncBeta(a, b, p)
}

func defineBessel() {
	// The derivative of each is a weighted sum of the orders on either side.
	bessel := func(name string, f func(n int, x float64) float64, below, above float64) *value.Op {
		return pointwiseOp(name,
			func(x []float64) float64 {
				if math.IsNaN(x[0]) {
					return x[0]
				}
				return f(int(x[0]), x[1])
			},
			func(by, x []float64) {
				if !math.IsNaN(x[0]) {
					by[1] = below*f(int(x[0])-1, x[1]) + above*f(int(x[0])+1, x[1])
				}
			})
	}
	opTable{
		"bessel_first_kind":           bessel("bessel_first_kind", math.Jn, 0.5, -0.5),
		"bessel_second_kind":          bessel("bessel_second_kind", math.Yn, 0.5, -0.5),
		"modified_bessel_first_kind":  bessel("modified_bessel_first_kind", special.BesselI, 0.5, 0.5),
		"modified_bessel_second_kind": bessel("modified_bessel_second_kind", special.BesselK, -0.5, -0.5),
	}.define(intThenReal)
	opTable{"log_modified_bessel_first_kind": pointwiseOp("log_modified_bessel_first_kind",
		func(x []float64) float64 {
			log, _, _ := special.LogBesselI(x[0], x[1])
			return log
		},
		func(by, x []float64) { _, by[0], by[1] = special.LogBesselI(x[0], x[1]) }),
	}.define(mixedPairs)
}

// hypergeometricSeries takes the number of upper arguments, those, the lower ones and z.
var hypergeometricSeries = pointwiseOp("hypergeometric_pFq",
	func(x []float64) float64 { return special.Hypergeometric(nil, x[1:], int(x[0])) },
	func(by, x []float64) { special.Hypergeometric(by[1:], x[1:], int(x[0])) })

// gaussHypergeometric maps a negative z into (0, 1) by Pfaff's rule, ₂F₁(a, b; c; z) = (1 − z)⁻ᵇ·₂F₁(c − a, b; c; z/(z − 1)).
func gaussHypergeometric(args []value.Arg) value.Expr {
	a, b, c, z := args[0].Expr, args[1].Expr, args[2].Expr, args[3].Expr
	negative := z.Less(autodiff.Const(0))
	series := hypergeometricSeries.Lower([]value.Arg{
		{Expr: autodiff.Const(2)}, {Expr: autodiff.Where(negative, c.Sub(a), a)}, {Expr: b}, {Expr: c},
		{Expr: autodiff.Where(negative, z.Div(z.Shift(-1)), z)},
	})
	return series.Mul(z.Min(autodiff.Const(0)).Neg().Log1p().Mul(b).Neg().Exp())
}

func defineHypergeometric() {
	opTable{"hypergeometric_1F0": binaryOp(func(a, z value.Expr) value.Expr {
		return onlyWhere(z.Abs().Less(autodiff.Const(1)), z.OneMinus().Pow(a.Neg()))
	}, nil)}.define("real, real => real")
	opTable{"hypergeometric_2F1": {Batching: value.Elementwise, Lower: gaussHypergeometric}}.define("real, real, real, real => real")
	defineAt("hypergeometric_3F2 hypergeometric_pFq", "real[]|vec, real[]|vec, real => real", func(s site) Call {
		series := eachElement(s.name, hypergeometricSeries)
		return func(m value.Machine, args []value.Value) value.Value {
			upper, lower := args[0].Cells, args[1].Cells
			if s.name == "hypergeometric_3F2" && (len(upper) != 3 || len(lower) != 2) {
				value.Fail("%s: the arguments have sizes %d and %d, but must have 3 and 2", s.name, len(upper), len(lower))
			}
			scalars := []value.Value{intValue(len(upper))}
			for _, c := range slices.Concat(upper, lower, args[2].Cells) {
				scalars = append(scalars, value.Scalar(c))
			}
			return series(m, scalars)
		}
	})
}
