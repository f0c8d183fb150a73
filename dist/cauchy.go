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
	logTails:   symmetric(cauchyLogCDF),
	mean:       math.NaN(),
	sd:         math.NaN(),
	draw:       cauchyVariate,
}.shifted("Cauchy", "alpha", "beta")

func standardCauchy(z Expr) Expr { return z.Square().Log1p().Neg().Shift(-math.Log(math.Pi)) }

func cauchyLogCDF(z Expr) Expr { return autodiff.Atan2(one, z.Neg()).Scale(1 / math.Pi).Log() }

func cauchyVariate(r *rand.Rand) float64 { return math.Tan(math.Pi * (r.Float64() - 0.5)) }

// HalfCauchy has twice the density of Cauchy(0, beta), for x ≥ 0.
func HalfCauchy[B Arg](beta B) Distribution { return halfCauchy.New(lift(beta)) }

var halfCauchy = standard{
	logDensity: func(z Expr) Expr { return standardCauchy(z).Shift(math.Ln2) },
	logTails: func(z Expr) (Expr, Expr) {
		return z.Atan().Scale(2 / math.Pi).Log(), cauchyLogCDF(z.Neg()).Shift(math.Ln2)
	},
	mean: math.Inf(1),
	sd:   math.NaN(),
	draw: func(r *rand.Rand) float64 { return math.Abs(cauchyVariate(r)) },
}.scaled("HalfCauchy", "beta")
