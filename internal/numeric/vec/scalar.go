package vec

import "math"

const (
	// ln 2 = ln2High + ln2Low, where ln2High is short enough for its multiples to be exact.
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High

	// Adding roundingShift rounds a number to an integer, which ends up in the low bits of the sum.
	roundingShift = 0x1.8p52

	// Within expSafe of 0, nothing in scaledExp overflows or turns subnormal.
	expSafe = 650

	smallestNormalBits = 1 << 52
	infinityBits       = 0x7ff << 52
	threeQuartersBits  = 0x3fe8 << 48
)

// ScalarExp returns exp(x), within 2 ulp.
func ScalarExp(x float64) float64 {
	const boost = 256 << 8 // 256 steps of the exponent
	switch {
	case x > -expSafe && x < expSafe:
		return scaledExp(x, roundingShift)
	case x < -746:
		return 0
	case x > 710:
		return math.Inf(1)
	case x < 0:
		return scaledExp(x, roundingShift+boost) * 0x1p-256
	}
	return scaledExp(x, roundingShift-boost) * 0x1p256
}

// scaledExp returns exp(x) * 2^((shift - roundingShift)/256). It splits x into n ln(2)/256 + r,
// looks up the first part and takes five terms of the series for the second.
func scaledExp(x, shift float64) float64 {
	n := x*(256/math.Ln2) + shift
	bits := math.Float64bits(n)
	n -= shift
	x = x - n*(ln2High/256) - n*(ln2Low/256)
	n = math.Float64frombits(expTable[uint8(bits)] + bits<<44)
	return n + n*(x+x*x*(1.0/2+x*(1.0/6)+x*x*(1.0/24)))
}

// expm1 returns exp(x) - 1. Just short of overflow, math.Expm1 is already infinite.
func expm1(x float64) float64 {
	if x > 40 {
		return ScalarExp(x)
	}
	return math.Expm1(x)
}

// A logEntry holds a number, its reciprocal, and its log as a short part and the rest.
type logEntry struct{ centre, inverse, logHigh, logLow float64 }

// ScalarLog returns log(x), within 2 ulp.
func ScalarLog(x float64) float64 { return logPlus(x, 0) }

// ScalarLog1p returns log(1 + x), within 2 ulp.
func ScalarLog1p(x float64) float64 {
	u := 1 + x
	if u == 1 {
		return x
	}
	return logPlus(u, (x-(u-1))/u) // what rounding took from u
}

func isPositiveNormal(x float64) bool {
	return math.Float64bits(x)-smallestNormalBits < infinityBits-smallestNormalBits
}

// logPlus returns log(x) + extra; extra counts only if x is normal. It writes x as
// 2^k * centre * (1+r), with the nearest centre in the table, and takes six terms of log(1+r).
func logPlus(x, extra float64) float64 {
	if !isPositiveNormal(x) {
		if x > 0 && x < 1 {
			return logPlus(x*0x1p54, -54*math.Ln2)
		}
		return math.Log(x)
	}
	bits := math.Float64bits(x)
	position := bits + 1<<43 - threeQuartersBits
	exponent := int64(position) >> 52
	entry := &logTable[uint8(position>>44)]
	r := (math.Float64frombits(bits-uint64(exponent)<<52) - entry.centre) * entry.inverse
	k, square := float64(exponent), r*r
	tail := square * (r*(1.0/3) - 1.0/2 + square*(r*(1.0/5)-1.0/4-square*(1.0/6)))
	return (k*ln2High + entry.logHigh + r) + (k*ln2Low + entry.logLow + extra + tail)
}

// choose returns yes or no. Going through integers lets the compiler do it without a branch.
func choose(cond bool, yes, no float64) float64 {
	result, other := math.Float64bits(no), math.Float64bits(yes)
	if cond {
		result = other
	}
	return math.Float64frombits(result)
}
