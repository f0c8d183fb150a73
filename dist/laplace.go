package dist

import (
	"math"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Laplace has density exp(−|x − mu|/b) / (2b).
func Laplace[M, B Arg](mu M, b B) Distribution { return laplace.New(lift(mu), lift(b)) }

var laplace = standard{
	logDensity: func(z ratio) Expr { return z.value().Abs().Neg().Shift(-math.Ln2) },
	logTails: tailsOfValue(symmetric(func(z Expr) Expr {
		return autodiff.Where(z.Less(zero), z.Shift(-math.Ln2), z.Neg().Exp().Scale(-0.5).Log1p())
	})),
	sd:   math.Sqrt2,
	draw: func(r *rand.Rand) float64 { return r.ExpFloat64() - r.ExpFloat64() },
}.shifted("Laplace", "mu", "b")

// Logistic has density exp(−z) / (s·(1 + exp(−z))²), where z = (x − mu)/s.
func Logistic[M, S Arg](mu M, s S) Distribution { return logistic.New(lift(mu), lift(s)) }

var logistic = standard{
	logDensity: ofValue(func(z Expr) Expr { return z.LogSigmoid().Scale(2).Sub(z) }),
	logTails:   tailsOfValue(symmetric(Expr.LogSigmoid)),
	sd:         math.Pi / math.Sqrt(3),
	draw:       logisticVariate,
}.shifted("Logistic", "mu", "s")

// Gumbel has density exp(−z − exp(−z)) / beta, where z = (x − mu)/beta.
func Gumbel[M, B Arg](mu M, beta B) Distribution { return gumbel.New(lift(mu), lift(beta)) }

const eulerGamma = 0.57721566490153286061

var gumbel = standard{
	logDensity: ofValue(func(z Expr) Expr { return z.Add(z.Neg().Exp()).Neg() }),
	logTails: func(z ratio) (below, above Expr) {
		above, below = fromLogHazard(z.value().Neg())
		return below, above
	},
	mean: eulerGamma,
	sd:   math.Pi / math.Sqrt(6),
	draw: gumbelVariate,
}.shifted("Gumbel", "mu", "beta")

func gumbelVariate(r *rand.Rand) float64 { return -math.Log(r.ExpFloat64()) }
