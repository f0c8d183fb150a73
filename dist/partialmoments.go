package dist

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// A partial moment is E[Xᵏ | from < X ≤ to]·P(from < X ≤ to), for k of 1 or 2. Counts have X·(X − 1)
// in place of X². Weighting a density by either gives another that has a distribution function, so
// the moment is the whole one times a probability. Each is given over exp(logMass), which keeps it
// finite far out in a tail.
type partialMoment func(k float64, from, to, logMass Expr, p []Expr) Expr

// partialMomentOf returns nil for a family that has no formula.
func partialMomentOf(f *Family) partialMoment {
	switch f.Name {
	case "Truncated":
		return ofTruncated(f.parts[0])
	case "ZeroInflated":
		return ofZeroInflated(f.parts[0])
	}
	if f == studentT {
		return studentPartialMoment
	}
	weighted := weightings[f]
	if weighted == nil {
		return nil
	}
	return func(k float64, from, to, logMass Expr, p []Expr) Expr {
		logMoment, logShare := weighted(k, from, to, p)
		return logMoment.Add(logShare).Sub(logMass).Exp()
	}
}

// A weighting returns the log of a whole moment, and that of its share between from and to.
type weighting func(k float64, from, to Expr, p []Expr) (logMoment, logShare Expr)

var weightings = map[*Family]weighting{
	gamma: func(k float64, from, to Expr, p []Expr) (Expr, Expr) {
		return logRising(p[0], k).Sub(p[1].Log().Scale(k)), gamma.logBetween(from, to, []Expr{p[0].Shift(k), p[1]})
	},
	betaFamily: func(k float64, from, to Expr, p []Expr) (Expr, Expr) {
		return logRising(p[0], k).Sub(logRising(p[0].Add(p[1]), k)), betaFamily.logBetween(from, to, []Expr{p[0].Shift(k), p[1]})
	},
	logNormal: func(k float64, from, to Expr, p []Expr) (Expr, Expr) {
		shift := p[1].Square().Scale(k)
		return p[0].Add(shift.Scale(0.5)).Scale(k), logNormal.logBetween(from, to, []Expr{p[0].Add(shift), p[1]})
	},
	// (X/beta)^alpha is standard exponential.
	weibull: func(k float64, from, to Expr, p []Expr) (Expr, Expr) {
		shape := lift(k).Div(p[0]).Shift(1)
		hazard := func(x Expr) Expr { return ifFinite(x, weibullExponent(x.Max(zero), p).Exp(), x) }
		return p[1].Log().Scale(k).Add(shape.Lgamma()), gamma.logBetween(hazard(from), hazard(to), []Expr{shape, one})
	},
	poissonLog:          weightedPoisson,
	poisson:             onScale(0, Expr.Log, weightedPoisson),
	negativeBinomialLog: weightedNegativeBinomial,
	negativeBinomial:    onScale(0, Expr.Log, weightedNegativeBinomial),
	binomialLogit:       weightedBinomial,
	binomial:            onScale(1, Expr.Logit, weightedBinomial),
}

// logRising returns the log of a·(a + 1)···(a + k − 1).
func logRising(a Expr, k float64) Expr {
	total := zero
	for i := range int(k) {
		total = total.Add(a.Shift(float64(i)).Log())
	}
	return total
}

func onScale(i int, link func(Expr) Expr, linked weighting) weighting {
	return func(k float64, from, to Expr, p []Expr) (Expr, Expr) {
		p = slices.Clone(p)
		p[i] = link(p[i])
		return linked(k, from, to, p)
	}
}

func weightedPoisson(k float64, from, to Expr, p []Expr) (Expr, Expr) {
	return p[0].Scale(k), poissonLog.logBetween(from.Shift(-k), to.Shift(-k), p)
}

func weightedNegativeBinomial(k float64, from, to Expr, p []Expr) (Expr, Expr) {
	logOdds, alpha := p[0].Sub(p[1].Log()), p[1].Shift(k)
	share := negativeBinomialLog.logBetween(from.Shift(-k), to.Shift(-k), []Expr{logOdds.Add(alpha.Log()), alpha})
	return logRising(p[1], k).Add(logOdds.Scale(k)), share
}

func weightedBinomial(k float64, from, to Expr, p []Expr) (Expr, Expr) {
	share := binomialLogit.logBetween(from.Shift(-k), to.Shift(-k), []Expr{p[0].Shift(-k).Max(zero), p[1]})
	return logRising(p[0].Shift(1-k).Max(zero), k).Add(p[1].LogSigmoid().Scale(k)), share
}

// studentPartialMoment integrates by parts. With g = (nu + z²)·density, g′ = −(nu − 1)·z·density
// and (z·g)′ = (nu − (nu − 2)·z²)·density.
func studentPartialMoment(k float64, from, to, logMass Expr, p []Expr) Expr {
	nu, mu, sigma := p[0], p[1], p[2]
	change := func(power float64) Expr {
		at := func(x Expr) Expr {
			z := x.Sub(mu).Div(sigma)
			g := z.Square().Add(nu).Mul(standardT(ratio{x.Sub(mu), sigma}, nu).Sub(logMass).Exp())
			return ifFinite(x, g.Mul(autodiff.Pow(z, power)), autodiff.Where(nu.Greater(lift(power+1)), zero, undefined))
		}
		return at(from).Sub(at(to))
	}
	share := studentT.logBetween(from, to, p).Sub(logMass).Exp()
	first := change(0).Div(nu.Shift(-1)).Mul(sigma)
	if k == 1 {
		return mu.Mul(share).Add(first)
	}
	second := nu.Mul(share).Add(change(1)).Div(nu.Shift(-2)).Mul(sigma.Square())
	return mu.Square().Mul(share).Add(mu.Mul(first).Scale(2)).Add(second)
}

func ofTruncated(c part) partialMoment {
	inner := partialMomentOf(c.Family)
	if inner == nil {
		return nil
	}
	return func(k float64, from, to, logMass Expr, p []Expr) Expr {
		return inner(k, from.Max(c.justUnder(p)), to.Min(p[1]), logMass.Add(c.logWithin(p)), c.args(p))
	}
}

// The added zeros have no share in a moment.
func ofZeroInflated(c part) partialMoment {
	inner := partialMomentOf(c.Family)
	if inner == nil {
		return nil
	}
	return func(k float64, from, to, logMass Expr, p []Expr) Expr {
		return inner(k, from, to, logMass.Sub(p[0].Log()), c.args(p))
	}
}

// truncatedMoments leaves the sd undefined where the range is so narrow that its terms cancel.
func (c part) truncatedMoments(moment partialMoment, p []Expr) (mean, sd Expr) {
	from, logMass := c.justUnder(p), c.logWithin(p)
	mean = moment(1, from, p[1], logMass, c.args(p))
	square := moment(2, from, p[1], logMass, c.args(p))
	if c.support(c.args(p)).Discrete {
		square = square.Add(mean)
	}
	variance := square.Sub(mean.Square())
	return mean, autodiff.Where(variance.Greater(square.Scale(1e-9)), variance.Sqrt(), undefined)
}
