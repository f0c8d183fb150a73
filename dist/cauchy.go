package dist

import (
	"math"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Cauchy has density 1 / (π·beta·(1 + z²)), where z = (x − alpha)/beta.
func Cauchy[A, B Arg](alpha A, beta B) Distribution { return cauchy.New(lift(alpha), lift(beta)) }

var cauchy = standard{
	logDensity: standardCauchy,
	logTails:   func(z ratio) (Expr, Expr) { return cauchyLogCDF(z), cauchyLogCDF(z.negated()) },
	mean:       math.NaN(),
	sd:         math.NaN(),
	draw:       cauchyVariate,
}.shifted("Cauchy", "alpha", "beta")

func standardCauchy(z ratio) Expr { return logOnePlusSquare(z, one).Neg().Shift(-math.Log(math.Pi)) }

// cauchyLogCDF takes a far tail as 1/(π·|z|).
func cauchyLogCDF(z ratio) Expr {
	far := autodiff.Where(z.deviation.Less(zero), z.logAbs().Neg().Shift(-math.Log(math.Pi)), zero)
	return autodiff.Where(z.logAbs().Greater(lift(40)), far, autodiff.Atan2(one, z.value().Neg()).Scale(1/math.Pi).Log())
}

func cauchyVariate(r *rand.Rand) float64 { return math.Tan(math.Pi * (r.Float64() - 0.5)) }

// HalfCauchy has twice the density of Cauchy(0, beta), for x ≥ 0.
func HalfCauchy[B Arg](beta B) Distribution { return halfCauchy.New(lift(beta)) }

var halfCauchy = standard{
	logDensity: func(z ratio) Expr { return standardCauchy(z).Shift(math.Ln2) },
	logTails: func(z ratio) (Expr, Expr) { // 1/z is half-Cauchy too
		return cauchyLogCDF(ratio{z.scale.Neg(), z.deviation}).Shift(math.Ln2), cauchyLogCDF(z.negated()).Shift(math.Ln2)
	},
	mean: math.Inf(1),
	sd:   math.NaN(),
	draw: func(r *rand.Rand) float64 { return math.Abs(cauchyVariate(r)) },
}.scaled("HalfCauchy", "beta")
