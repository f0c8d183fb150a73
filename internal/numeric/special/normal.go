package special

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// NormalHazard returns phi(x)/Phi(x), the derivative of the standard normal's log CDF.
func NormalHazard(x float64) float64 {
	if x > -10 {
		return math.Exp(-x*x/2) / (sqrtTwoPi * normalCDF(x))
	}
	// Laplace's continued fraction.
	hazard := -x
	for n := 14.0; n > 0; n-- {
		hazard = n/hazard - x
	}
	return hazard
}

func normalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

// LogSkewNormalCDF returns the log CDF at z of the density 2 phi(z) Phi(skew z), for finite skew.
// The slope in skew is 0 at infinite z.
func LogSkewNormalCDF(z, skew float64) Jet {
	log, dz, dSkew := skewNormal(z, skew)
	return Jet{log, dz, dSkew}
}

// skewNormal returns the log CDF and its derivatives. By symmetry, every case comes without
// cancellation from the thin tail: the CDF at -|z| with skew |skew|.
func skewNormal(z, skew float64) (log, dz, dSkew float64) {
	h, k := math.Abs(z), math.Abs(skew*z)
	switch {
	case math.IsNaN(z), !vec.Finite(skew):
		return math.NaN(), math.NaN(), math.NaN()
	case math.IsInf(z, 1):
		return 0, 0, 0
	case math.IsInf(z, -1), z < 0 && math.IsInf(skew*z, -1):
		return math.Inf(-1), math.Inf(1), 0
	}
	// The CDF's derivative in skew is -kernel/(1 + skew²).
	logKernel := -h*(h/2) - k*(k/2) - logPi
	logWidth := 2 * math.Log(math.Hypot(1, skew))
	scaled := logScaledThinTail(h, math.Abs(skew))
	thin := math.Exp(logKernel + scaled)
	switch {
	case z <= 0 && skew >= 0:
		return logKernel + scaled, math.Exp(-scaled - math.Log(NormalHazard(-k))), -math.Exp(-scaled - logWidth)
	case z <= 0:
		// F = 2 Phi(z) - thin. Work relative to Phi(z), which may underflow.
		hazard := NormalHazard(z)
		logRelative := math.Log(hazard) + logTwoPi/2 - logPi - k*(k/2)
		factor := 2 - math.Exp(logRelative+scaled)
		log = vec.ScalarLogNormalCDF(z) + math.Log(factor)
		if h < 0.5 { // F may be close to 1
			log = math.Log1p(-math.Erf(h/math.Sqrt2) - thin)
		}
		return log, hazard * (2 * normalCDF(k) / factor), -math.Exp(logRelative-logWidth) / factor
	case skew < 0:
		log = math.Log1p(-thin)
	case z < 1:
		log = math.Log(math.Erf(z/math.Sqrt2) + thin)
	default:
		log = math.Log1p(thin - math.Erfc(z/math.Sqrt2))
	}
	return log, 2 / sqrtTwoPi * normalCDF(skew*z) * math.Exp(-z*z/2-log), -math.Exp(logKernel - logWidth - log)
}

// logScaledThinTail returns, for h, skew >= 0, the log of the thin tail over its kernel:
// the integral over t > skew of exp(-h² (t² - skew²)/2)/(1 + t²).
func logScaledThinTail(h, skew float64) float64 {
	k := skew * h
	radius := math.Hypot(h, k)
	switch {
	case math.IsInf(radius, 1):
		return math.Inf(-1)
	case radius < 1.5 && skew <= 1:
		return math.Log(math.Pi*normalCDF(-h)-owen(h, skew)) + radius*radius/2
	case radius < 1.5:
		return vec.ScalarLog(owen(k, 1/skew)-math.Pi*normalCDF(-k)*math.Erf(h/math.Sqrt2)) + radius*radius/2
	}
	// With v = h t - k the integrand is exp(-k v - v²/2) h/(h² + (k+v)²), whose poles are far away.
	length, sum := decayLength(k, 1), 0.0
	for i, node := range &nodes {
		v := node * length
		cos, sin := h/radius, (k+v)/radius
		sum += weights[i] * math.Exp(-v*(k+v/2)) / (cos*cos + sin*sin)
	}
	return vec.ScalarLog(sum*length) + vec.ScalarLog(h) - 2*math.Log(radius)
}

// owen returns 2 pi times Owen's T function, for small h and a <= 1.
func owen(h, a float64) float64 {
	sum := 0.0
	for i, node := range &nodes {
		width := 1 + a*node*a*node
		sum += weights[i] * math.Exp(-h*h*width/2) / width
	}
	return a * sum
}
