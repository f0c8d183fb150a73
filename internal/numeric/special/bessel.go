package special

import "math"

// besselAsymptoticFrom is where the asymptotic series reaches full precision.
const besselAsymptoticFrom = 22

// LogBesselI0 returns the log of the modified Bessel function I0.
func LogBesselI0(x float64) float64 {
	x = math.Abs(x)
	if math.IsInf(x, 1) {
		return x
	}
	rest0, _ := besselSeries(x)
	if x < besselAsymptoticFrom {
		return math.Log1p(rest0)
	}
	return x - 0.5*(logTwoPi+math.Log(x)) + math.Log1p(rest0)
}

// BesselRatio returns I1(x)/I0(x), the derivative of LogBesselI0.
func BesselRatio(x float64) float64 {
	rest0, rest1 := besselSeries(math.Abs(x))
	ratio := (1 + rest1) / (1 + rest0)
	if math.Abs(x) < besselAsymptoticFrom {
		return x / 2 * ratio
	}
	return math.Copysign(ratio, x)
}

// besselSeries returns the series of I0 and I1 without their leading 1. For small x they multiply
// 1 and x/2; for large x both multiply exp(x)/sqrt(2 pi x).
func besselSeries(x float64) (rest0, rest1 float64) {
	term := 1.0
	for n := 1.0; n <= 2*besselAsymptoticFrom; n++ {
		if x < besselAsymptoticFrom {
			term *= x * x / (4 * n * n)
			rest1 += term / (n + 1)
		} else {
			term *= (2*n - 1) * (2*n - 1) / (8 * n * x)
			rest1 -= term * (2*n + 1) / (2*n - 1)
		}
		if rest0 += term; term <= 0x1p-54*rest0 {
			break
		}
	}
	return rest0, rest1
}
