package special

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// LogGammaRatio returns lgamma(a+k) - lgamma(a) - k log a for a > 0 and a + k > 0.
// It tends to 0 as a grows, like k(k-1)/(2a), and keeps its relative accuracy all the way.
func LogGammaRatio(a, k float64) float64 {
	x := a + k
	switch {
	case atEdge(a, k):
		return edgeValue(a, k)
	case k == 0, k == 1:
		return 0
	case a >= stirlingFrom && x >= stirlingFrom:
		return stirlingRatio(a, k)
	case math.Abs(k) >= 0.25 || math.Abs(k) >= 0.5*a:
		return logGamma(x) - logGamma(a) - k*vec.ScalarLog(a)
	}
	// The log-gammas would cancel, so climb to Stirling's range. The product of the factors
	// 1 + k/b passed on the way is kept as its excess over 1.
	b, excess := a, 0.0
	for ; b < stirlingFrom+1; b++ {
		t := k / b
		excess += t + excess*t
	}
	return stirlingRatio(b, k) + k*(math.Log(b)-vec.ScalarLog(a)) - math.Log1p(excess)
}

// atEdge reports whether a or a + k is not positive, or an argument is infinite.
func atEdge(a, k float64) bool { return !(a > 0 && a+k > 0) || math.IsInf(a, 1) || math.IsInf(k, 1) }

// edgeValue is there the value of LogGammaRatio and, but for a sign, that of each derivative.
func edgeValue(a, k float64) float64 {
	switch {
	case !(a > 0 && a+k > 0):
		return math.NaN()
	case math.IsInf(k, 1):
		return k
	}
	return 0
}

func stirlingRatio(a, k float64) float64 {
	log, shortfall := logGrowth(a, k)
	u, w := 1/a, 1/(a+k)
	value, slope := logGammaSeries.secant(w*w, u*u)
	return k*shortfall + (k-0.5)*log - k*w*u*(value+u*(w+u)*slope)
}

// LogGammaRatioDA returns the derivative of LogGammaRatio in a: digamma(a+k) - digamma(a) - k/a.
func LogGammaRatioDA(a, k float64) float64 {
	switch {
	case atEdge(a, k):
		return -edgeValue(a, k)
	case k == 0, k == 1:
		return 0
	}
	// Each step of the climb to Stirling's range adds k(1-k)/(a (a+1) (a+k)).
	x, climb := a+k, 0.0
	for ; a < stirlingFrom || x < stirlingFrom; a, x = a+1, x+1 {
		climb += k / x / (a * (a + 1))
	}
	u, w := 1/a, 1/x
	_, shortfall := logGrowth(a, k)
	value, slope := digammaSeries.secant(w*w, u*u)
	return (1-k)*climb + k*u*(shortfall+w*(0.5+(w+u)*(value+u*u*slope)))
}

// LogGammaRatioDK returns the derivative of LogGammaRatio in k: digamma(a+k) - log a.
func LogGammaRatioDK(a, k float64) float64 {
	x := a + k
	switch {
	case atEdge(a, k):
		return edgeValue(a, k)
	case x < stirlingFrom:
		return vec.ScalarDigamma(x) - vec.ScalarLog(a)
	case a < 1:
		return math.Log(x) - vec.ScalarLog(a) - logPeakSlope(x)
	}
	log, shortfall := logGrowth(a, k)
	t, w := k/a, 1/x
	if math.Abs(t) > 0.125 {
		return log - logPeakSlope(x)
	}
	// Regrouped so that the leading terms, t and 1/(2x), do not cancel at k = 1/2.
	return t*shortfall + w*(k-0.5+k*t-w*digammaSeries.at(w*w))
}

// LogBeta returns lgamma(a) + lgamma(b) - lgamma(a+b) for a, b > 0, however far apart they are.
func LogBeta(a, b float64) float64 {
	small, large := min(a, b), max(a, b)
	switch {
	case !(small > 0):
		return math.NaN()
	case math.IsInf(large, 1):
		return math.Inf(-1)
	}
	return logGamma(small) - small*vec.ScalarLog(large) - LogGammaRatio(large, small)
}
