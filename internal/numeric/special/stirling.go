package special

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// stirlingFrom is where Stirling's series reaches full precision.
const stirlingFrom = 10

// A stirlingSeries is a polynomial in 1/x², highest power first.
type stirlingSeries [8]float64

var (
	// lgamma(x) = (x - 1/2) log x - x + log(2 pi)/2 + logGammaSeries/x.
	logGammaSeries = stirlingSeries{
		-3617.0 / 122400, 1.0 / 156, -691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12,
	}
	// digamma(x) = log x - 1/(2x) - digammaSeries/x².
	digammaSeries = stirlingSeries{
		-3617.0 / 8160, 1.0 / 12, -691.0 / 32760, 1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12,
	}
)

func (p *stirlingSeries) at(s float64) float64 {
	value := p[0]
	for _, c := range p[1:] {
		value = value*s + c
	}
	return value
}

// secant returns p(s) and (p(s) - p(t))/(s - t), which is found without subtracting.
func (p *stirlingSeries) secant(s, t float64) (value, slope float64) {
	value = p[0]
	for _, c := range p[1:] {
		slope = slope*t + value
		value = value*s + c
	}
	return value, slope
}

// logPeak returns a log a - a - lgamma(a), the log of x^a exp(-x)/Gamma(a) at its peak x = a.
func logPeak(a float64) float64 {
	if a < stirlingFrom {
		return a*vec.ScalarLog(a) - a - logGamma(a)
	}
	u := 1 / a
	return 0.5*(math.Log(a)-logTwoPi) - u*logGammaSeries.at(u*u)
}

// logPeakSlope returns the derivative of logPeak, log a - digamma(a).
func logPeakSlope(a float64) float64 {
	if a < stirlingFrom {
		return vec.ScalarLog(a) - vec.ScalarDigamma(a)
	}
	u := 1 / a
	return u * (0.5 + u*digammaSeries.at(u*u))
}

// belowPeak returns a log(x/a) - (x - a), which is how far the log of x^a exp(-x) lies under its
// peak, and log(x/a). The caller gives x twice, as x - a and as log x, because the first is
// accurate near the peak and the second far from it.
func (s shape) belowPeak(excess, logX float64) (drop, logRatio float64) {
	a := s.value
	if excess > -0.5*a && excess < 1e3*a {
		logRatio, shortfall := logGrowth(a, excess)
		return excess * shortfall, logRatio
	}
	logRatio = logX - s.log
	return a*logRatio - excess, logRatio
}
