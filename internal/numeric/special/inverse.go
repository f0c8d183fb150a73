package special

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// NormalQuantile returns the z at which Φ(z) = p.
func NormalQuantile(p float64) float64 {
	if !(p >= 0 && p <= 1) {
		return math.NaN()
	}
	return mathext.NormalQuantile(p)
}

// NormalLogQuantile returns the z at which log Φ(z) = logP.
func NormalLogQuantile(logP float64) float64 {
	switch {
	case logP > -math.Ln2:
		return -NormalQuantile(-math.Expm1(logP))
	case !(logP < -700), math.IsInf(logP, -1):
		return NormalQuantile(math.Exp(logP))
	}
	z := -math.Sqrt2 * math.Sqrt(-logP)
	for range 5 { // Newton's steps
		z -= (vec.ScalarLogNormalCDF(z) - logP) / NormalHazard(z)
	}
	return z
}

// LambertW0 returns the w ≥ −1 at which w·eʷ = x.
func LambertW0(x float64) float64 {
	switch {
	case x == 0, math.IsInf(x, 1):
		return x
	case x < -0.25:
		return lambertNearBranch(x, 1)
	}
	return refineLambert(x, math.Log1p(x))
}

// LambertWm1 returns the w ≤ −1 at which w·eʷ = x.
func LambertWm1(x float64) float64 {
	switch {
	case x == 0:
		return math.Inf(-1)
	case x < -0.25:
		return lambertNearBranch(x, -1)
	}
	log := vec.ScalarLog(-x)
	return refineLambert(x, log-math.Log(-log))
}

// lambertNearBranch starts from the series in p = ±√(2(ex + 1)) about the point −1/e, where the branches meet.
func lambertNearBranch(x, side float64) float64 {
	p := side * math.Sqrt(2*math.E*(x+1/math.E))
	w := -1 + p*(1+p*(-1.0/3+p*11.0/72))
	if math.Abs(p) < 1e-3 {
		return w
	}
	return refineLambert(x, w)
}

// refineLambert takes Newton's steps on w + log(w/x) = 0, which cannot overflow.
func refineLambert(x, w float64) float64 {
	for range 8 {
		logRatio := vec.ScalarLog(w / x)
		if math.IsInf(logRatio, 0) {
			logRatio = vec.ScalarLog(-w) - vec.ScalarLog(-x)
		}
		w -= (w + logRatio) * (w / (1 + w))
	}
	return w
}
