package dist

import (
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Poisson has mass muˣ · exp(−mu) / x!, for x ≥ 0.
func Poisson[M Arg](mu M) Distribution { return poisson.New(lift(mu)) }

var poisson = &Family{
	Name:    "Poisson",
	Params:  []Param{{"mu", NonNegative}},
	Support: counts,
	LogDensity: func(x Expr, p []Expr) Expr {
		plain := x.MulOrZero(p[0].Log()).Sub(p[0]).Sub(logFactorial(x))
		return ifHuge(x, plain, func(x Expr, p []Expr) Expr { return hugePoisson(x, p[0], p[0].Log()) }, x, p)
	},
	LogTails: func(x Expr, p []Expr) (Expr, Expr) { return poissonTails(x, p[0], p[0].Log()) },
	Moments:  func(p []Expr) (Expr, Expr) { return p[0], p[0].Sqrt() },
	Draw:     func(r *rand.Rand, p []float64) float64 { return poissonVariate(r, p[0]) },
}

func poissonTails(x, mean, logMean Expr) (below, above Expr) {
	above, below = gammaTails(x.Shift(1), mean, logMean)
	return below, above
}

func logFactorial(x Expr) Expr { return x.Shift(1).Lgamma() }

// PoissonLog is [Poisson] with mu = exp(logMu).
func PoissonLog[M Arg](logMu M) Distribution { return poissonLog.New(lift(logMu)) }

var poissonLog = poisson.linked("PoissonLog", 0, logLink, func(x Expr, p []Expr) Expr {
	plain := x.Mul(p[0]).Sub(p[0].Exp()).Sub(logFactorial(x))
	return ifHuge(x, plain, func(x Expr, p []Expr) Expr { return hugePoisson(x, p[0].Exp(), p[0]) }, x, p)
}, func(x Expr, p []Expr) (Expr, Expr) { return poissonTails(x, p[0].Exp(), p[0]) })

// NegativeBinomial has mass Γ(x + alpha) / (Γ(alpha)·x!) · q^alpha · (1 − q)ˣ, for
// x ≥ 0, where q = alpha/(mu + alpha). Its mean is mu and its variance is
// mu + mu²/alpha.
func NegativeBinomial[M, A Arg](mu M, alpha A) Distribution {
	return negativeBinomial.New(lift(mu), lift(alpha))
}

var negativeBinomial = &Family{
	Name:    "NegativeBinomial",
	Params:  []Param{{"mu", NonNegative}, {"alpha", Positive | selfGuarding}},
	Support: counts,
	LogDensity: func(x Expr, p []Expr) Expr {
		plain := overdispersed(x, p[1], p[0].Div(p[1]).Log1p()).Add(x.MulOrZero(p[0].Log()))
		return negativeBinomialLogMass(plain, x, p[0].Log(), p[1])
	},
	LogTails: func(x Expr, p []Expr) (Expr, Expr) { return negativeBinomialTails(x, p[0].Log(), p[1]) },
	Moments:  func(p []Expr) (Expr, Expr) { return p[0], p[0].Add(p[0].Square().Div(p[1])).Sqrt() },
	Draw:     func(r *rand.Rand, p []float64) float64 { return poissonVariate(r, p[0]*(gammaVariate(r, p[1])/p[1])) },
}

// overdispersed is the log mass but for x·log mu, given log(1 + mu/alpha). It
// passes smoothly to Poisson's as alpha grows.
func overdispersed(x, alpha, logInflation Expr) Expr {
	return autodiff.LogGammaRatio(alpha, x).Sub(logFactorial(x)).Sub(alpha.Add(x).Mul(logInflation))
}

// poissonLimit is an alpha beyond which the distribution is Poisson's.
var poissonLimit = lift(1e300)

// negativeBinomialLogMass returns a plain formula, but not where x is huge, nor
// where mu or alpha has overflowed or underflowed.
func negativeBinomialLogMass(plain, x, logMu, alpha Expr) Expr {
	usual := ifHuge(x, plain, func(x Expr, p []Expr) Expr {
		return hugeNegativeBinomial(x, p[1], p[0].Sub(p[1].Log()))
	}, x, []Expr{logMu, alpha})
	return autodiff.IfNotFinite(usual, func(args ...Expr) Expr {
		x, logMu, alpha := args[0], args[1], args[2]
		logOdds := logMu.Sub(alpha.Log())
		// Γ(x + alpha)/Γ(alpha) is alpha·Γ(x + alpha)/Γ(1 + alpha), which keeps log alpha.
		ways := alpha.Log().Sub(autodiff.LogBeta(x, alpha.Shift(1))).Sub(x.Mul(x.Add(alpha)).Log())
		mass := autodiff.Where(x, ways.Add(x.Mul(logOdds.LogSigmoid())), zero).Sub(alpha.Mul(logOdds.Softplus()))
		return autodiff.Where(alpha.Greater(poissonLimit), hugePoisson(x, logMu.Exp(), logMu), mass)
	}, x, logMu, alpha)
}

func negativeBinomialTails(x, logMu, alpha Expr) (below, above Expr) {
	floored := alpha.Max(lift(1e-290)) // below which the upper tail is in proportion to alpha
	below, above = logitBetaTails(floored, x.Shift(1), alpha.Log().Sub(logMu))
	above = above.Add(autodiff.Where(alpha.Less(floored), alpha.Log().Sub(floored.Log()), zero))
	limitBelow, limitAbove := poissonTails(x, logMu.Exp(), logMu)
	atLimit := alpha.Greater(poissonLimit)
	return choose(atLimit, limitBelow, below), choose(atLimit, limitAbove, above)
}

// NegativeBinomialLog is [NegativeBinomial] with mu = exp(logMu).
func NegativeBinomialLog[M, A Arg](logMu M, alpha A) Distribution {
	return negativeBinomialLog.New(lift(logMu), lift(alpha))
}

var negativeBinomialLog = negativeBinomial.linked("NegativeBinomialLog", 0, logLink, func(x Expr, p []Expr) Expr {
	logOdds := p[0].Sub(p[1].Log())
	plain := overdispersed(x, p[1], logOdds.Softplus()).Add(x.Mul(p[0]))
	return negativeBinomialLogMass(plain, x, p[0], p[1])
}, func(x Expr, p []Expr) (Expr, Expr) { return negativeBinomialTails(x, p[0], p[1]) })
