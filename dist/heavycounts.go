package dist

import (
	"math"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// BetaNegativeBinomial has mass Γ(x + r)/(Γ(r)·x!) · B(alpha + r, beta + x)/B(alpha, beta), for x ≥ 0:
// the number of failures before success r, in trials whose chance of success is Beta(alpha, beta).
func BetaNegativeBinomial[R, A, B Arg](r R, alpha A, beta B) Distribution {
	return betaNegativeBinomial.New(lift(r), lift(alpha), lift(beta))
}

var betaNegativeBinomial = &Family{
	Name:       "BetaNegativeBinomial",
	Params:     []Param{{"r", Positive}, {"alpha", Positive}, {"beta", Positive}},
	Support:    counts,
	LogDensity: betaNegativeBinomialLogMass,
	LogTails:   betaNegativeBinomialTails,
	Moments: func(p []Expr) (Expr, Expr) {
		room := excess(p[1], 1)
		mean := p[0].Mul(p[2]).Div(room)
		return mean, mean.Mul(p[0].Add(room)).Mul(p[2].Add(room)).Div(room.Mul(excess(p[1], 2))).Sqrt()
	},
	Draw: func(r *rand.Rand, p []float64) float64 {
		return poissonVariate(r, math.Exp(logGammaVariate(r, p[0])+logGammaVariate(r, p[2])-logGammaVariate(r, p[1])))
	},
}

// The last of x + r trials is a success with probability r/(x + r).
func betaNegativeBinomialLogMass(x Expr, p []Expr) Expr {
	return betaTrialsLogMass(x, p[0], p[2], p[1]).Sub(x.Div(p[0]).Log1p())
}

// The masses fall as the power −alpha − 1. Thomae's relation turns their sum from k on into
// terms that fall as the power −k − 1, and the steeper series is taken.
func betaNegativeBinomialTails(x Expr, p []Expr) (below, above Expr) {
	const leastPower = 40
	r, alpha, beta := p[0], p[1], p[2]
	all := r.Add(alpha).Add(beta)
	masses := func(first, count Expr) Expr {
		series := logRatioSeries(count, first.Add(r), first.Add(beta), first.Shift(1), first.Add(all))
		return betaNegativeBinomialLogMass(first, p).Add(series)
	}
	next := x.Shift(1)
	below = masses(zero, next)

	// The upper tail is summed only where the complement would lose digits. Elsewhere the series are long.
	bulk, k := below.Less(lift(-0.01)), next.Shift(leastPower)
	endless, direct := autodiff.Where(bulk, one, infinity), alpha.Greater(k)
	steep := logRatioSeries(autodiff.Where(direct, one, endless), alpha.Add(beta), alpha.Add(r), k.Add(all), alpha.Shift(1))
	far := betaNegativeBinomialLogMass(k, p).Add(k.Div(alpha).Log()).Add(steep)
	near := masses(next, autodiff.Where(direct, endless, lift(leastPower)))
	return fromOneTail(bulk, below, autodiff.Where(direct, near, near.LogAddExp(far)))
}

// YuleSimon has mass alpha · B(x, alpha + 1), for x ≥ 1. Its tail falls as x^−alpha.
func YuleSimon[A Arg](alpha A) Distribution { return yuleSimon.New(lift(alpha)) }

var yuleSimon = &Family{
	Name:       "YuleSimon",
	Params:     []Param{{"alpha", logged}},
	Support:    geometric.Support,
	LogDensity: func(x Expr, p []Expr) Expr { return p[0].Log().Add(autodiff.LogBeta(x, p[0].Shift(1))) },
	LogTails: func(x Expr, p []Expr) (Expr, Expr) {
		// x·B(x, alpha + 1). For a small alpha its log-gammas cancel, and the midpoint rule gives their differences.
		middle := p[0].Scale(0.5).Shift(1)
		small := p[0].Mul(middle.Digamma().Sub(middle.Add(x).Digamma()))
		above := autodiff.Where(p[0].Less(lift(3e-5)), small, x.Log().Add(autodiff.LogBeta(x, p[0].Shift(1))))
		return above.Log1mExp(), above
	},
	Moments: func(p []Expr) (Expr, Expr) {
		mean := p[0].Div(excess(p[0], 1))
		return mean, mean.Div(excess(p[0], 2).Sqrt())
	},
	Draw: func(r *rand.Rand, p []float64) float64 {
		return geometric.Draw(r, []float64{math.Exp(-r.ExpFloat64() / p[0])})
	},
}
