package special

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// LogGammaP returns the log of the regularised lower incomplete gamma function, for a > 0 and
// x >= 0: the log CDF at x of a gamma distribution with shape a and rate 1. The slope in a is 0
// at x = 0 and x = +Inf.
func LogGammaP(memo *Memo, a, x float64) Jet {
	t := gammaTail(memo, a, x, lower)
	if a > 0 && x == 0 {
		return Jet{t.log.value, 0, math.Inf(1)}
	}
	return Jet{t.log.value, t.log.da, vec.ScalarExp(t.logRatio - t.logScale)}
}

// LogGammaQ returns log(1 - P), the log of the regularised upper incomplete gamma function.
func LogGammaQ(memo *Memo, a, x float64) Jet {
	t := gammaTail(memo, a, x, upper)
	switch {
	case a > 0 && x == 0:
		return Jet{0, 0, -edgeSlope(a, 1)}
	case a > 0 && math.IsInf(x, 1):
		return Jet{t.log.value, 0, -1}
	}
	return Jet{t.log.value, t.log.da, -vec.ScalarExp(t.logRatio - t.logScale)}
}

type side bool

const lower, upper side = false, true

func gammaTail(memo *Memo, a, x float64, want side) tail {
	t, got := smallGammaTail(memo, a, x)
	if got != want {
		return t.otherSide()
	}
	return t
}

// smallGammaTail returns the side of x that can be computed directly.
func smallGammaTail(memo *Memo, a, x float64) (tail, side) {
	switch {
	case !(a > 0 && x >= 0):
		return constantTail(math.NaN()), lower
	case math.IsInf(x, 1):
		return constantTail(math.Inf(-1)), upper
	case x == 0, math.IsInf(a, 1):
		return constantTail(math.Inf(-1)), lower
	}
	logX, known := vec.ScalarLog(x), memo.shape(0, a)
	drop, logRatio := known.belowPeak(x-a, logX)
	kernel := dual{value: drop + known.peak, da: logRatio + known.peakSlope}
	shape := dual{value: a, da: 1}
	switch {
	case a < 1 && x < 2:
		log := smallShapeLog(a, logX, memo.leadingFactor(a, 0), smallShapeSum(shape, x))
		return tail{log, kernel.value, kernel.value - log.value, logX}, lower
	case a >= largeShape && x < a:
		return tailFromKernel(kernel, logPowerIntegral(a-x-1, a, -1, 1, 0), logX), lower
	case a >= largeShape:
		return tailFromKernel(kernel, logPowerIntegral(x-a+1, a, 1, 1, 0), logX), upper
	case x < a+1:
		// P = kernel/a (1 + x/(a+1) + x²/((a+1)(a+2)) + ...)
		term := dual{value: 1}
		sum := sumSeries(func(n float64) dual {
			term = term.scale(x).div(shape.shift(n))
			return term
		})
		return tailFromKernel(kernel, sum.shift(1).div(shape).log(), logX), lower
	}
	// Q = kernel / Legendre's continued fraction.
	first := shape.scale(-1).shift(x + 1)
	fraction := continuedFraction(first, func(n float64) (p, q dual) {
		return shape.shift(-n).scale(n), first.shift(2 * n)
	})
	return tailFromKernel(kernel, fraction.log().scale(-1), logX), upper
}

// smallShapeSum returns the sum in P = x^a/Gamma(1+a) (1 + a sum (-x)^n/(n! (a+n))).
func smallShapeSum(a dual, x float64) dual {
	power := 1.0
	return sumSeries(func(n float64) dual {
		power *= -x / n
		return dual{value: power}.div(a.shift(n))
	})
}

// smallShapeLog returns a logX + leading + log(1 + a sum). Each of those parts is proportional
// to a, so the other tail keeps its digits however small a is.
func smallShapeLog(shape, logX float64, leading, sum dual) dual {
	a := dual{value: shape, da: 1}
	return a.scale(logX).add(leading).add(a.mul(sum).log1p())
}
