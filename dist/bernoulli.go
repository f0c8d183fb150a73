package dist

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// A link is the scale on which a family takes one of its arguments.
type link struct {
	Param
	inverse func(Expr) Expr
	number  func(float64) float64
}

var (
	logitLink = link{Param{"logit", Real}, Expr.Sigmoid, sigmoid}
	logLink   = link{Param{"logMu", Real}, Expr.Exp, math.Exp}
)

// linked returns the family with argument i on another scale, and with a density
// and tails that are accurate on that scale.
func (f *Family) linked(name string, i int, l link,
	logDensity func(x Expr, p []Expr) Expr, logTails func(x Expr, p []Expr) (below, above Expr),
) *Family {
	plain := func(p []Expr) []Expr { return slices.Replace(slices.Clone(p), i, i+1, l.inverse(p[i])) }
	g := *f
	g.Name, g.Params, g.LogDensity = name, slices.Replace(slices.Clone(f.Params), i, i+1, l.Param), logDensity
	g.LogTails = logTails
	g.Moments = func(p []Expr) (Expr, Expr) { return f.Moments(plain(p)) }
	g.Draw = func(r *rand.Rand, p []float64) float64 {
		p[i] = l.number(p[i])
		return f.Draw(r, p)
	}
	return &g
}

// Bernoulli is 1 with probability p, and otherwise 0.
func Bernoulli[P Arg](p P) Distribution { return bernoulli.New(lift(p)) }

var bernoulli = &Family{
	Name:       "Bernoulli",
	Params:     []Param{{"p", Probability}},
	Support:    func([]Expr) Support { return Support{Lower: zero, Upper: one, Discrete: true} },
	LogDensity: func(x Expr, p []Expr) Expr { return autodiff.Where(x, p[0].Log(), p[0].Neg().Log1p()) },
	LogTails:   func(_ Expr, p []Expr) (Expr, Expr) { return p[0].Neg().Log1p(), p[0].Log() },
	Moments:    func(p []Expr) (Expr, Expr) { return p[0], p[0].Mul(p[0].OneMinus()).Sqrt() },
	Draw:       func(r *rand.Rand, p []float64) float64 { return binomialVariate(r, 1, p[0]) },
}

// logTrials is the log probability of one sequence of successes and failures.
func logTrials(successes, failures, p Expr) Expr {
	return successes.MulOrZero(p.Log()).Add(failures.MulOrZero(p.Neg().Log1p()))
}

// BernoulliLogit is 1 with probability 1/(1 + exp(−logit)), and otherwise 0.
func BernoulliLogit[L Arg](logit L) Distribution { return bernoulliLogit.New(lift(logit)) }

// Flipping the sign, unlike x·logit − softplus(logit), does not cancel in the tails.
var bernoulliLogit = bernoulli.linked("BernoulliLogit", 0, logitLink, func(x Expr, p []Expr) Expr {
	return x.Scale(-2).Shift(1).Mul(p[0]).Softplus().Neg()
}, func(_ Expr, p []Expr) (Expr, Expr) { return logistic.LogTails(zero, []Expr{p[0], one}) })

// Binomial has mass C(n, x) · pˣ · (1 − p)^(n−x), for x from 0 to n.
func Binomial[N, P Arg](n N, p P) Distribution { return binomial.New(lift(n), lift(p)) }

var binomial = &Family{
	Name:       "Binomial",
	Params:     []Param{{"n", Count}, {"p", Probability}},
	Support:    upToN,
	LogDensity: binomialLogMass,
	LogTails: func(x Expr, p []Expr) (below, above Expr) {
		above, below = betaTails(x.Shift(1), p[0].Sub(x), p[1])
		return below, above
	},
	Moments: binomialMoments,
	Draw:    func(r *rand.Rand, p []float64) float64 { return binomialVariate(r, p[0], p[1]) },
}

func upToN(p []Expr) Support { return Support{Lower: zero, Upper: p[0], Discrete: true} }

func binomialLogMass(x Expr, p []Expr) Expr {
	failures := p[0].Sub(x)
	plain := logChoose(p[0], x).Add(logTrials(x, failures, p[1]))
	return ifHuge(x.Min(failures), plain, func(x Expr, p []Expr) Expr {
		return hugeBinomial(x, p[0].Sub(x), p[1].Log(), p[1].Neg().Log1p())
	}, x, p)
}

func binomialMoments(p []Expr) (mean, sd Expr) {
	mean = p[0].Mul(p[1])
	return mean, mean.Mul(p[1].OneMinus()).Sqrt()
}

func logChoose(n, k Expr) Expr {
	return autodiff.LogBeta(k.Shift(1), n.Sub(k).Shift(1)).Add(n.Log1p()).Neg()
}

// BinomialLogit is [Binomial] with p = 1/(1 + exp(−logit)).
func BinomialLogit[N, L Arg](n N, logit L) Distribution {
	return binomialLogit.New(lift(n), lift(logit))
}

var binomialLogit = binomial.linked("BinomialLogit", 1, logitLink, func(x Expr, p []Expr) Expr {
	failures := p[0].Sub(x)
	plain := logChoose(p[0], x).Add(x.Mul(p[1].LogSigmoid())).Sub(failures.Mul(p[1].Softplus()))
	return ifHuge(x.Min(failures), plain, func(x Expr, p []Expr) Expr {
		return hugeBinomial(x, p[0].Sub(x), p[1].LogSigmoid(), p[1].Neg().LogSigmoid())
	}, x, p)
}, func(x Expr, p []Expr) (Expr, Expr) { return logitBetaTails(p[0].Sub(x), x.Shift(1), p[1].Neg()) })

// BetaBinomial has mass C(n, x) · B(x + alpha, n − x + beta) / B(alpha, beta), for
// x from 0 to n: a [Binomial] whose p is Beta(alpha, beta).
func BetaBinomial[N, A, B Arg](n N, alpha A, beta B) Distribution {
	return betaBinomial.New(lift(n), lift(alpha), lift(beta))
}

var betaBinomial = &Family{
	Name:       "BetaBinomial",
	Params:     []Param{{"n", Count}, {"alpha", Positive}, {"beta", Positive}},
	Support:    upToN,
	LogDensity: betaBinomialLogMass,
	LogTails: func(x Expr, p []Expr) (Expr, Expr) {
		if at, _ := p[0].Largest().Find(func(n float64) bool { return n <= maxSummed }); at >= 0 { // the analyses can read this sum
			return summedTails(x, p[0], func(k Expr) Expr { return betaBinomialLogMass(k, p) })
		}
		n := p[0]
		upTo := func(x, a, b Expr) Expr {
			return betaTrialsLogMass(zero, n, a, b).Add(logRatioSeries(x.Shift(1), n.Neg(), a, one, n.OneMinus().Sub(b)))
		}
		return fromSmallerTail(upTo(x, p[1], p[2]), upTo(n.Sub(x).Shift(-1), p[2], p[1]))
	},
	Moments: func(p []Expr) (Expr, Expr) {
		share, spread := shareMoments(p[1], p[2])
		return p[0].Mul(share), spread.Mul(p[0].Mul(p[0].Add(p[1]).Add(p[2])).Sqrt())
	},
	Draw: func(r *rand.Rand, p []float64) float64 { return binomialVariate(r, p[0], betaVariate(r, p[1], p[2])) },
}

func betaBinomialLogMass(x Expr, p []Expr) Expr { return betaTrialsLogMass(x, p[0].Sub(x), p[1], p[2]) }

// betaTrialsLogMass is the binomial limit plus corrections that vanish as a and b grow.
func betaTrialsLogMass(x, failures, a, b Expr) Expr {
	n := x.Add(failures)
	limit := logChoose(n, x).Sub(x.Mul(b.Div(a).Log1p())).Sub(failures.Mul(a.Div(b).Log1p()))
	plain := limit.Add(autodiff.LogGammaRatio(a, x)).Add(autodiff.LogGammaRatio(b, failures)).Sub(autodiff.LogGammaRatio(a.Add(b), n))
	return ifHuge(n, plain, hugeBetaBinomial, x, []Expr{failures, a, b})
}

// Geometric has mass p · (1 − p)^(x−1), for x ≥ 1: the number of trials up to and
// including the first success.
func Geometric[P Arg](p P) Distribution { return geometric.New(lift(p)) }

var geometric = &Family{
	Name:       "Geometric",
	Params:     bernoulli.Params,
	Support:    func([]Expr) Support { return Support{Lower: one, Discrete: true} },
	LogDensity: func(x Expr, p []Expr) Expr { return logTrials(one, x.Shift(-1), p[0]) },
	LogTails: func(x Expr, p []Expr) (Expr, Expr) {
		rate := p[0].Neg().Log1p().Neg()
		return fromHazard(x.Mul(rate), x.Log().Add(linearNearZero(p[0].Log(), rate.Log())))
	},
	Moments: func(p []Expr) (Expr, Expr) { return one.Div(p[0]), p[0].OneMinus().Sqrt().Div(p[0]) },
	Draw:    func(r *rand.Rand, p []float64) float64 { return 1 + math.Floor(r.ExpFloat64()/-math.Log1p(-p[0])) },
}
