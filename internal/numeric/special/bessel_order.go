package special

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// LogBesselI returns the log of the modified Bessel function I of order v at x, for v > −1 and x ≥ 0, and its derivatives.
func LogBesselI(v, x float64) (log, dv, dx float64) {
	r := math.Hypot(v, x)
	switch {
	case !(v > -1 && x >= 0):
		return math.NaN(), math.NaN(), math.NaN()
	case x == 0 && v == 0:
		return 0, math.Inf(-1), 0
	case x == 0:
		return math.Copysign(math.Inf(1), -v), 0, math.Copysign(math.Inf(1), v)
	case math.IsInf(r, 1):
		return x - v, 0, 1
	case r > 1e7: // Debye's expansion, whose next term is 1/(8r)
		angle := math.Asinh(v / x)
		return r - v*angle - 0.5*(logTwoPi+math.Log(r)), -angle - v/(2*r*r), r/x - x/(2*r*r)
	}
	// The terms (x/2)^(2k+v) / (k!·Γ(k+v+1)) are summed both ways from the largest.
	peak, quarter, logHalf := math.Floor((r-math.Abs(v))/2), x*x/4, vec.ScalarLog(x)-math.Ln2
	var sum, byOrder, byCount float64
	add := func(k, term float64) {
		sum += term
		byOrder += term * vec.ScalarDigamma(k+v+1)
		byCount += term * k
	}
	for k, term := peak, 1.0; term > 0x1p-60 || k < peak+2; k++ {
		add(k, term)
		term *= quarter / ((k + 1) * (k + 1 + v))
	}
	for k, term := peak, 1.0; k > 0 && term > 0x1p-60; k-- {
		term *= k * (k + v) / quarter
		add(k-1, term)
	}
	log = (2*peak+v)*logHalf - logGamma(peak+1) - logGamma(peak+v+1) + math.Log(sum)
	return log, logHalf - byOrder/sum, (2*byCount/sum + v) / x
}

// BesselI returns the modified Bessel function of the first kind, of a whole order.
func BesselI(n int, x float64) float64 {
	log, _, _ := LogBesselI(math.Abs(float64(n)), math.Abs(x))
	if x < 0 && n%2 != 0 {
		return -math.Exp(log)
	}
	return math.Exp(log)
}

// BesselK returns the modified Bessel function of the second kind, of a whole order, for x > 0.
func BesselK(n int, x float64) float64 {
	switch {
	case !(x > 0):
		return math.NaN()
	case math.IsInf(x, 1):
		return 0
	}
	// The trapezoid rule on ∫₀^∞ exp(v·t − x·cosh t)·(1 + exp(−2v·t))/2 dt, both ways from the peak of its first factor.
	v := math.Abs(float64(n))
	if math.IsInf(v/x, 1) {
		return math.Inf(1)
	}
	step := min(0.15, 0.4/math.Sqrt(math.Hypot(v, x)))
	exponent := func(k float64) float64 {
		half := math.Sinh(k * step / 2)
		return v*k*step - 2*x*half*half
	}
	peak := math.Floor(math.Asinh(v/x) / step)
	top, sum := exponent(peak), 0.0
	for _, way := range [][2]float64{{peak, 1}, {peak - 1, -1}} {
		for k := way[0]; k >= 0 && exponent(k) > top-42; k += way[1] {
			term := math.Exp(exponent(k)-top) * (1 + math.Exp(-2*v*k*step)) / 2
			if k == 0 {
				term /= 2
			}
			sum += term
		}
	}
	return math.Exp(top - x + math.Log(sum*step))
}
