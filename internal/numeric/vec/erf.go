package vec

import "math"

func erf(x float64) float64 {
	if math.Abs(x) < 1 {
		return math.Erf(x)
	}
	return math.Copysign(1-erfc(math.Abs(x)), x)
}

// erfc takes one exponential where math.Erfc takes two, and has no ranges to branch on.
func erfc(x float64) float64 {
	a := math.Abs(x)
	tail := gaussian(a, 1) * erfcx(a)
	return choose(x < 0, 2-tail, tail)
}

// ScalarLogNormalCDF returns the log of the standard normal distribution function, to a relative
// 1e-14 in both tails.
func ScalarLogNormalCDF(x float64) float64 {
	c := 0.5 * erfcx(math.Abs(x)*(1/math.Sqrt2)) // the smaller tail is c * exp(-x^2/2)
	if x < 0 {
		return ScalarLog(c) - 0.5*x*x
	}
	return ScalarLog1p(-c * gaussian(x, 0.5))
}

// erfcx returns exp(a^2) erfc(a) for a >= 0. The polynomial runs as four chains, in powers of t^4.
func erfcx(a float64) float64 {
	inverse := 1 / (a + erfcxCentre)
	t := 1 - 2*erfcxCentre*inverse
	t2 := t * t
	t4 := t2 * t2
	var p0, p1, p2, p3 float64
	for i := len(erfcxInT) - 4; i >= 0; i -= 4 {
		p0 = p0*t4 + erfcxInT[i]
		p1 = p1*t4 + erfcxInT[i+1]
		p2 = p2*t4 + erfcxInT[i+2]
		p3 = p3*t4 + erfcxInT[i+3]
	}
	return (p0 + p1*t + (p2+p3*t)*t2) * inverse
}

// gaussian returns exp(-rate * a^2) for a >= 0 and a rate of 1 or 1/2. Exp would magnify the rounding
// of a^2, so it takes the exact square of a's leading bits, and a series supplies the rest.
func gaussian(a, rate float64) float64 {
	if a > 40 {
		return 0
	}
	const trailingBits = 1<<27 - 1
	high := math.Float64frombits(math.Float64bits(a) &^ trailingBits)
	rest := rate * (high - a) * (high + a)
	return ScalarExp(-rate*high*high) * (1 + rest*(1+rest*(1.0/2+rest*(1.0/6))))
}
