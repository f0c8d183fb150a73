package dist

import (
	"math"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Exponential has density lam·exp(−lam·x), for x ≥ 0. lam is a rate.
func Exponential[L Arg](lam L) Distribution { return exponential.New(lift(lam)) }

var exponential = &Family{
	Name:       "Exponential",
	Params:     []Param{{"lam", logged}},
	Support:    nonNegative,
	LogDensity: func(x Expr, p []Expr) Expr { return p[0].Log().Sub(p[0].Mul(x)) },
	LogTails:   func(x Expr, p []Expr) (Expr, Expr) { return fromHazard(p[0].Mul(x), p[0].Log().Add(x.Log())) },
	Moments:    func(p []Expr) (Expr, Expr) { return one.Div(p[0]), one.Div(p[0]) },
	Draw:       func(r *rand.Rand, p []float64) float64 { return r.ExpFloat64() / p[0] },
}

// Gamma has density beta^alpha · x^(alpha−1) · exp(−beta·x) / Γ(alpha), for
// x ≥ 0. alpha is the shape and beta is a rate.
func Gamma[A, B Arg](alpha A, beta B) Distribution { return gamma.New(lift(alpha), lift(beta)) }

var gamma = &Family{
	Name:    "Gamma",
	Params:  []Param{{"alpha", Positive}, {"beta", logged}},
	Support: nonNegative,
	LogDensity: func(x Expr, p []Expr) Expr {
		plain := logGammaConstant(p).Add(p[0].Shift(-1).MulOrZero(x.Log())).Sub(p[1].Mul(x))
		return ifHuge(p[0], plain, func(x Expr, p []Expr) Expr { return hugeGamma(x, x.Log(), p[0], p[1]) }, x, p)
	},
	LogTails: func(x Expr, p []Expr) (Expr, Expr) { return gammaTails(p[0], p[1].Mul(x), p[1].Log().Add(x.Log())) },
	Moments:  func(p []Expr) (Expr, Expr) { return p[0].Div(p[1]), p[0].Sqrt().Div(p[1]) },
	Draw:     func(r *rand.Rand, p []float64) float64 { return gammaVariate(r, p[0]) / p[1] },
}

func logGammaConstant(p []Expr) Expr { return p[0].Mul(p[1].Log()).Sub(p[0].Lgamma()) }

// InverseGamma has density beta^alpha · x^(−alpha−1) · exp(−beta/x) / Γ(alpha),
// for x > 0.
func InverseGamma[A, B Arg](alpha A, beta B) Distribution {
	return inverseGamma.New(lift(alpha), lift(beta))
}

var inverseGamma = &Family{
	Name:    "InverseGamma",
	Params:  gamma.Params,
	Support: nonNegative,
	LogDensity: func(x Expr, p []Expr) Expr {
		plain := logGammaConstant(p).Sub(p[0].Shift(1).Mul(x.Log())).Sub(p[1].Div(x))
		stable := func(x Expr, p []Expr) Expr {
			return hugeGamma(one.Div(x), x.Log().Neg(), p[0], p[1]).Sub(x.Log().Scale(2))
		}
		return vanishingAtZero(x, ifHuge(p[0], plain, stable, x, p))
	},
	LogTails: func(x Expr, p []Expr) (below, above Expr) {
		above, below = gammaTails(p[0], p[1].Div(x), p[1].Log().Sub(x.Log()))
		return below, above
	},
	Moments: func(p []Expr) (Expr, Expr) {
		mean := p[1].Div(excess(p[0], 1))
		return mean, mean.Div(excess(p[0], 2).Sqrt())
	},
	Draw: func(r *rand.Rand, p []float64) float64 { return math.Exp(math.Log(p[1]) - logGammaVariate(r, p[0])) },
}

// excess returns max(shape − order, 0). A moment that divides by it is infinite
// where the tail is too heavy for that order.
func excess(shape Expr, order float64) Expr { return shape.Shift(-order).Max(zero) }

// Weibull has density (alpha/beta) · (x/beta)^(alpha−1) · exp(−(x/beta)^alpha),
// for x ≥ 0. alpha is the shape and beta is the scale.
func Weibull[A, B Arg](alpha A, beta B) Distribution { return weibull.New(lift(alpha), lift(beta)) }

var weibull = &Family{
	Name:    "Weibull",
	Params:  []Param{{"alpha", logged}, {"beta", logged}},
	Support: nonNegative,
	LogDensity: func(x Expr, p []Expr) Expr {
		logHazard := p[0].Log().Sub(p[0].Mul(p[1].Log())).Add(p[0].Shift(-1).MulOrZero(x.Log()))
		return logHazard.Sub(weibullExponent(x, p).Exp())
	},
	LogTails: func(x Expr, p []Expr) (Expr, Expr) { return fromLogHazard(weibullExponent(x, p)) },
	Moments: func(p []Expr) (Expr, Expr) {
		return momentsFromLogs(p[1], one.Div(p[0]).Shift(1).Lgamma(), lift(2).Div(p[0]).Shift(1).Lgamma())
	},
	Draw: func(r *rand.Rand, p []float64) float64 { return p[1] * math.Pow(r.ExpFloat64(), 1/p[0]) },
}

func weibullExponent(x Expr, p []Expr) Expr { return p[0].Mul(x.Log().Sub(p[1].Log())) }

// Pareto has density alpha · m^alpha / x^(alpha+1), for x ≥ m.
func Pareto[A, M Arg](alpha A, m M) Distribution { return pareto.New(lift(alpha), lift(m)) }

var pareto = &Family{
	Name:    "Pareto",
	Params:  []Param{{"alpha", logged}, {"m", logged}},
	Support: func(p []Expr) Support { return Support{Lower: p[1]} },
	LogDensity: func(x Expr, p []Expr) Expr {
		return p[0].Log().Sub(p[0].Mul(x.Log().Sub(p[1].Log()))).Sub(x.Log())
	},
	LogTails: func(x Expr, p []Expr) (Expr, Expr) {
		logRatio := autodiff.Where(x.Less(p[1].Scale(2)), x.Sub(p[1]).Div(p[1]).Log1p(), x.Log().Sub(p[1].Log()))
		return fromHazard(p[0].Mul(logRatio), p[0].Log().Add(logRatio.Log()))
	},
	Moments: func(p []Expr) (Expr, Expr) {
		mean := p[0].Mul(p[1]).Div(excess(p[0], 1))
		return mean, mean.Div(p[0].Mul(excess(p[0], 2)).Sqrt())
	},
	Draw: func(r *rand.Rand, p []float64) float64 { return p[1] * math.Exp(r.ExpFloat64()/p[0]) },
}

// Lomax has density (alpha/lam) · (1 + (x − mu)/lam)^(−alpha−1), for x ≥ mu: a Pareto distribution of the second kind.
func Lomax[M, L, A Arg](mu M, lam L, alpha A) Distribution {
	return lomax.New(lift(mu), lift(lam), lift(alpha))
}

var lomax = &Family{
	Name:    "Lomax",
	Params:  []Param{{"mu", Real}, {"lam", logged}, {"alpha", logged}},
	Support: func(p []Expr) Support { return Support{Lower: p[0]} },
	LogDensity: func(x Expr, p []Expr) Expr {
		return p[2].Log().Sub(p[1].Log()).Sub(p[2].Shift(1).Mul(x.Sub(p[0]).Div(p[1]).Log1p()))
	},
	LogTails: func(x Expr, p []Expr) (Expr, Expr) {
		return exponential.LogTails(x.Sub(p[0]).Div(p[1]).Log1p(), p[2:])
	},
	Moments: func(p []Expr) (Expr, Expr) {
		_, sd := pareto.Moments([]Expr{p[2], p[1]})
		return p[0].Add(p[1].Div(excess(p[2], 1))), sd
	},
	Draw: func(r *rand.Rand, p []float64) float64 { return p[0] + p[1]*math.Expm1(r.ExpFloat64()/p[2]) },
}
