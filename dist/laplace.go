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

// SkewLaplace has density 2·tau·(1 − tau)/b · exp(−2·w·|x − mu|/b), where w is 1 − tau below mu and tau above
// it. So mu is the quantile tau, as in quantile regression, and tau = 0.5 gives [Laplace].
func SkewLaplace[M, B, T Arg](mu M, b B, tau T) Distribution {
	return skewLaplace.New(lift(mu), lift(b), lift(tau))
}

var skewLaplace = &Family{
	Name:   "SkewLaplace",
	Params: []Param{{"mu", Real}, {"b", logged}, {"tau", Probability}},
	LogDensity: func(x Expr, p []Expr) Expr {
		return logTrials(one, one, p[2]).Shift(math.Ln2).Sub(p[1].Log()).Sub(quantileLoss(x, p))
	},
	LogTails: func(x Expr, p []Expr) (Expr, Expr) {
		under := x.Less(p[0])
		outer := autodiff.Where(under, p[2].Log(), p[2].Neg().Log1p()).Sub(quantileLoss(x, p))
		logWeight := autodiff.Where(under, p[2].Neg().Log1p(), p[2].Log())
		linear := logWeight.Add(x.Sub(p[0]).Abs().Div(p[1]).Scale(2).Log1p())
		inner := linearNearZero(linear, outer.Log1mExp())
		return autodiff.Where(under, outer, inner), autodiff.Where(under, inner, outer)
	},
	Moments: func(p []Expr) (Expr, Expr) {
		up, down := p[1].Div(p[2]).Scale(0.5), p[1].Div(p[2].OneMinus()).Scale(0.5)
		return p[0].Add(up).Sub(down), up.Square().Add(down.Square()).Sqrt()
	},
	Draw: func(r *rand.Rand, p []float64) float64 {
		return p[0] + p[1]/2*(r.ExpFloat64()/p[2]-r.ExpFloat64()/(1-p[2]))
	},
}

func quantileLoss(x Expr, p []Expr) Expr {
	return x.Sub(p[0]).Mul(p[2].Sub(x.Less(p[0]))).Div(p[1]).Scale(2)
}
