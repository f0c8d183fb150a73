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
	LogTails: func(x Expr, p []Expr) (Expr, Expr) {
		return autodiff.LogGammaQ(x.Shift(1), p[0]), autodiff.LogGammaP(x.Shift(1), p[0])
	},
	Moments: func(p []Expr) (Expr, Expr) { return p[0], p[0].Sqrt() },
	Draw:    func(r *rand.Rand, p []float64) float64 { return poissonVariate(r, p[0]) },
}

func logFactorial(x Expr) Expr { return x.Shift(1).Lgamma() }

// PoissonLog is [Poisson] with mu = exp(logMu).
func PoissonLog[M Arg](logMu M) Distribution { return poissonLog.New(lift(logMu)) }

var poissonLog = poisson.linked("PoissonLog", 0, logLink, func(x Expr, p []Expr) Expr {
	plain := x.Mul(p[0]).Sub(p[0].Exp()).Sub(logFactorial(x))
	return ifHuge(x, plain, func(x Expr, p []Expr) Expr { return hugePoisson(x, p[0].Exp(), p[0]) }, x, p)
}, func(x Expr, p []Expr) (below, above Expr) {
	below, above = poisson.LogTails(x, []Expr{p[0].Exp()})
	next := x.Shift(1)
	return below, autodiff.Where(p[0].Less(logUnderflow), next.Mul(p[0]).Sub(logFactorial(next)), above)
})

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
		return ifHuge(x, plain, func(x Expr, p []Expr) Expr { return hugeNegativeBinomial(x, p[1], p[0].Div(p[1]).Log()) }, x, p)
	},
	LogTails: func(x Expr, p []Expr) (Expr, Expr) {
		total := p[0].Add(p[1])
		return betaTails(p[1], x.Shift(1), p[1].Div(total), p[0].Div(total))
	},
	Moments: func(p []Expr) (Expr, Expr) { return p[0], p[0].Add(p[0].Square().Div(p[1])).Sqrt() },
	Draw:    func(r *rand.Rand, p []float64) float64 { return poissonVariate(r, p[0]*(gammaVariate(r, p[1])/p[1])) },
}

// overdispersed is the log mass but for x·log mu, given log(1 + mu/alpha). It
// passes smoothly to Poisson's as alpha grows.
func overdispersed(x, alpha, logInflation Expr) Expr {
	return autodiff.LogGammaRatio(alpha, x).Sub(logFactorial(x)).Sub(alpha.Add(x).Mul(logInflation))
}

// NegativeBinomialLog is [NegativeBinomial] with mu = exp(logMu).
func NegativeBinomialLog[M, A Arg](logMu M, alpha A) Distribution {
	return negativeBinomialLog.New(lift(logMu), lift(alpha))
}

var negativeBinomialLog = negativeBinomial.linked("NegativeBinomialLog", 0, logLink, func(x Expr, p []Expr) Expr {
	logOdds := p[0].Sub(p[1].Log())
	plain := overdispersed(x, p[1], logOdds.Softplus()).Add(x.Mul(p[0]))
	return ifHuge(x, plain, func(x Expr, p []Expr) Expr { return hugeNegativeBinomial(x, p[0], p[1]) }, x, []Expr{p[1], logOdds})
}, func(x Expr, p []Expr) (Expr, Expr) { return logitBetaTails(p[1], x.Shift(1), p[1].Log().Sub(p[0])) })
