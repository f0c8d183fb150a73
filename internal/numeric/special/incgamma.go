package special

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// LogGammaP returns the log of the regularised lower incomplete gamma function, for a > 0 and
// x >= 0: the log CDF at x of a gamma distribution with shape a and rate 1.
func LogGammaP(a, x float64) float64 { return gammaTail(a, x, lower).log.value }

// LogGammaQ returns log(1 - P), the log of the regularised upper incomplete gamma function.
func LogGammaQ(a, x float64) float64 { return gammaTail(a, x, upper).log.value }

// LogGammaPDA returns the derivative of LogGammaP in a. It is 0 at x = 0 and x = +Inf.
func LogGammaPDA(a, x float64) float64 { return gammaTail(a, x, lower).log.da }

// LogGammaQDA returns the derivative of LogGammaQ in a. It is 0 at x = 0 and x = +Inf.
func LogGammaQDA(a, x float64) float64 { return gammaTail(a, x, upper).log.da }

// LogGammaPDX returns the derivative of LogGammaP in x.
func LogGammaPDX(a, x float64) float64 {
	if a > 0 && x == 0 {
		return math.Inf(1)
	}
	return math.Exp(gammaTail(a, x, lower).logRatio - vec.ScalarLog(x))
}

// LogGammaQDX returns the derivative of LogGammaQ in x.
func LogGammaQDX(a, x float64) float64 {
	switch {
	case a > 0 && x == 0:
		return -edgeSlope(a, 1)
	case a > 0 && math.IsInf(x, 1):
		return -1
	}
	return -math.Exp(gammaTail(a, x, upper).logRatio - vec.ScalarLog(x))
}

type side bool

const lower, upper side = false, true

func gammaTail(a, x float64, want side) tail {
	t, got := smallGammaTail(a, x)
	if got != want {
		return t.otherSide()
	}
	return t
}

// smallGammaTail returns the side of x that can be computed directly.
func smallGammaTail(a, x float64) (tail, side) {
	switch {
	case !(a > 0 && x >= 0):
		return constantTail(math.NaN()), lower
	case math.IsInf(x, 1):
		return constantTail(math.Inf(-1)), upper
	case x == 0, math.IsInf(a, 1):
		return constantTail(math.Inf(-1)), lower
	}
	drop, logRatio := belowPeak(a, x-a, vec.ScalarLog(x))
	kernel := dual{value: drop + logPeak(a), da: logRatio + logPeakSlope(a)}
	shape := dual{value: a, da: 1}
	switch {
	case a < 1 && x < 2:
		log := smallShapeGamma(shape, x)
		return tail{log, kernel.value, kernel.value - log.value}, lower
	case a >= largeShape && x < a:
		return tailFromKernel(kernel, logPowerIntegral(a-x-1, a, -1, 1, 0)), lower
	case a >= largeShape:
		return tailFromKernel(kernel, logPowerIntegral(x-a+1, a, 1, 1, 0)), upper
	case x < a+1:
		// P = kernel/a (1 + x/(a+1) + x²/((a+1)(a+2)) + ...)
		term := dual{value: 1}
		sum := sumSeries(func(n float64) dual {
			term = term.scale(x).div(shape.shift(n))
			return term
		})
		return tailFromKernel(kernel, sum.shift(1).div(shape).log()), lower
	}
	// Q = kernel / Legendre's continued fraction.
	first := shape.scale(-1).shift(x + 1)
	fraction := continuedFraction(first, func(n float64) (p, q dual) {
		return shape.shift(-n).scale(n), first.shift(2 * n)
	})
	return tailFromKernel(kernel, fraction.log().scale(-1)), upper
}

// smallShapeGamma returns the log of P = x^a/Gamma(1+a) (1 + a sum (-x)^n/(n! (a+n))). Each of its
// parts is proportional to a, so 1 - P keeps its digits however small a is.
func smallShapeGamma(a dual, x float64) dual {
	power := 1.0
	sum := sumSeries(func(n float64) dual {
		power *= -x / n
		return dual{value: power}.div(a.shift(n))
	})
	return smallShapeLog(a, vec.ScalarLog(x), sum)
}

// smallShapeLog returns a logX - lgamma(1+a) + log(1 + a sum).
func smallShapeLog(a dual, logX float64, sum dual) dual {
	logFactorial := dual{value: LogGammaRatio(1, a.value), da: LogGammaRatioDK(1, a.value)}
	return a.scale(logX).add(logFactorial.scale(-1)).add(a.mul(sum).log1p())
}
