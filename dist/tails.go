package dist

import (
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/special"
)

// tails returns log P(X ≤ x) and log P(X > x) for any x, infinite ones included.
func (f *Family) tails(x Expr, p []Expr) (below, above Expr) {
	if err := f.needTails(); err != nil {
		return refuse(f.Name, err), refuse(f.Name, err)
	}
	s := f.support(p)
	lower, upper := s.ends()
	under, over := x.LessEq(lower), x.GreaterEq(upper)
	if s.Discrete || s.PointMasses {
		under = x.Less(lower).Max(x.Eq(minusInfinity))
	}
	if s.Discrete {
		x = x.Floor()
	}
	if !x.IsConst() && s.Lower == none {
		under = zero
	}
	if !x.IsConst() && s.Upper == none {
		over = zero
	}
	below, above = f.LogTails(x, p)
	return choose(under, minusInfinity, choose(over, zero, below)), choose(under, zero, choose(over, minusInfinity, above))
}

func (f *Family) needTails() error {
	if f.LogTails == nil || f.Rank > 0 {
		return fmt.Errorf("%s has no distribution function", f.Name)
	}
	return nil
}

// justBelow returns the y for which X > y means X ≥ x.
func (s Support) justBelow(x Expr) Expr {
	switch {
	case s.Discrete:
		return ceiling(x).Shift(-1)
	case s.PointMasses: // a step of rounding
		return x.Scale(1 - 0x1p-52).Min(x.Scale(1 + 0x1p-52)).Shift(-0x1p-1022)
	}
	return x
}

// logBetween returns log P(from < X ≤ to), from the tail in which the
// difference does not cancel.
func (f *Family) logBetween(from, to Expr, p []Expr) Expr {
	belowFrom, aboveFrom := f.tails(from, p)
	belowTo, aboveTo := f.tails(to, p)
	switch {
	case belowFrom == minusInfinity:
		return belowTo
	case aboveTo == minusInfinity:
		return aboveFrom
	}
	return autodiff.Where(belowFrom.Less(aboveTo), logDifference(belowTo, belowFrom), logDifference(aboveFrom, aboveTo))
}

// logDifference returns log(eᵃ − eᵇ).
func logDifference(a, b Expr) Expr { return a.Add(b.Sub(a).Log1mExp()) }

// fromLogHazard returns the tails for P(X > x) = exp(−eᵗ).
func fromLogHazard(t Expr) (below, above Expr) { return fromHazard(t.Exp(), t) }

// fromHazard returns the tails for P(X > x) = exp(−hazard). It takes the log of the
// hazard too, for one that underflows.
func fromHazard(hazard, logHazard Expr) (below, above Expr) {
	return linearNearZero(logHazard, hazard.Neg().Log1mExp()), hazard.Neg()
}

// linearNearZero returns a log probability, or the log of its linear term where
// that is so small as to be all of it.
func linearNearZero(logLinear, whole Expr) Expr {
	return autodiff.Where(logLinear.Less(lift(-40)), logLinear, whole)
}

// logUnderflow is a log below which a tail is its leading term, and its exp is
// close to underflow.
var logUnderflow = lift(-600)

// gammaTails returns the tails of Gamma(a, 1) at x, given log x too.
func gammaTails(a, x, logX Expr) (below, above Expr) {
	far, leading := logX.Less(logUnderflow), a.Mul(logX).Sub(autodiff.LogGammaRatio(one, a))
	return autodiff.Where(far, leading, autodiff.LogGammaP(a, x)), autodiff.Where(far, leading.Log1mExp(), autodiff.LogGammaQ(a, x))
}

// A chance is a probability with its log, which outlasts it when it underflows.
type chance struct{ value, log Expr }

// betaTails returns the tails of Beta(a, b) at x.
func betaTails(a, b, x Expr) (below, above Expr) {
	return betaTailsBetween(a, b, chance{x, x.Log()}, chance{x.OneMinus(), x.Neg().Log1p()})
}

// logitBetaTails is betaTails at the sigmoid of logit.
func logitBetaTails(a, b, logit Expr) (below, above Expr) {
	return betaTailsBetween(a, b, chance{logit.Sigmoid(), logit.LogSigmoid()}, chance{logit.Neg().Sigmoid(), logit.Neg().LogSigmoid()})
}

// betaTailsBetween takes x and y = 1 − x. It finds the tail on the side of whichever is smaller,
// since the other may have rounded towards 1, and takes its complement. Only where that
// underflows is the second tail found by itself.
func betaTailsBetween(a, b Expr, x, y chance) (below, above Expr) {
	low := x.value.Less(y.value)
	either := func(ifLow, ifHigh Expr) Expr { return autodiff.Where(low, ifLow, ifHigh) }
	near := betaBelow(either(a, b), either(b, a), chance{either(x.value, y.value), either(x.log, y.log)}, autodiff.LogBeta(a, b))
	underflows := near.Greater(lift(-1e-300))
	far := autodiff.Where(underflows, minusInfinity, near.Log1mExp())
	// IfNotFinite would miss a −Inf that a mixture or an interval absorbs.
	lost := autodiff.Where(underflows, infinity, zero)
	alone := func(p ...Expr) Expr { return betaBelow(p[0], p[1], chance{p[2], p[3]}, autodiff.LogBeta(p[0], p[1])) }
	return autodiff.IfHuge(either(zero, lost), either(near, far), alone, a, b, x.value, x.log),
		autodiff.IfHuge(either(lost, zero), either(far, near), alone, b, a, y.value, y.log)
}

func betaBelow(a, b Expr, x chance, logBeta Expr) Expr {
	leading := a.Mul(x.log).Sub(a.Log()).Sub(logBeta)
	return autodiff.Where(x.log.Less(logUnderflow), leading, autodiff.LogBetaI(a, b, x.value))
}

// maxSummed is the most values whose probabilities summedTails adds up.
const maxSummed = 1000

// summedTails returns the tails of a distribution on 0, 1, …, last that has no
// closed form for them.
func summedTails(x, last Expr, logMass func(k Expr) Expr) (below, above Expr) {
	at, most := last.Largest().Find(func(v float64) bool { return v <= maxSummed })
	if at < 0 {
		err := refuse("distribution function", fmt.Errorf("it is a sum, and takes counts of at most %d", maxSummed))
		return err, err
	}
	below, above = minusInfinity, minusInfinity
	for i := range int(max(most, 0)) + 1 {
		k := lift(i)
		mass, possible := logMass(k), k.LessEq(last)
		below = choose(possible.Mul(k.LessEq(x)), below.LogAddExp(mass), below)
		above = choose(possible.Mul(k.Greater(x)), above.LogAddExp(mass), above)
	}
	return below, above
}

// fromSmallerTail replaces the larger of two tails by the complement of the other.
func fromSmallerTail(below, above Expr) (Expr, Expr) {
	return fromOneTail(below.Less(lift(-math.Ln2)), below, above)
}

// fromOneTail keeps the lower tail where a condition holds, and the upper elsewhere.
func fromOneTail(lower, below, above Expr) (Expr, Expr) {
	kept := autodiff.Where(lower, below, above)
	return autodiff.Where(lower, kept, kept.Log1mExp()), autodiff.Where(lower, kept.Log1mExp(), kept)
}

// logRatioSeries is [special.LogRatioSeries] for each element.
func logRatioSeries(n, a, b, c, d Expr) Expr {
	return pointwise("series", func(x, slopes []float64) float64 {
		logSum, by := special.LogRatioSeries(x[0], x[1], x[2], x[3], x[4])
		copy(slopes[1:], by[:])
		return logSum
	}, n, a, b, c, d)
}
