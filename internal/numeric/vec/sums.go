package vec

import "math"

// The portable reductions. Each keeps several accumulators where one chain of additions would bind.

func sumPortable(x []float64) float64 {
	var s0, s1, s2, s3 float64
	for i := 0; i < len(x)-3; i += 4 {
		s0 += x[i]
		s1 += x[i+1]
		s2 += x[i+2]
		s3 += x[i+3]
	}
	for _, v := range x[len(x)&^3:] {
		s0 += v
	}
	return (s0 + s1) + (s2 + s3)
}

func dotPortable(a, b []float64) float64 {
	b = head(b, len(a))
	var s0, s1, s2, s3 float64
	for i := 0; i < len(a)-3; i += 4 {
		s0 += a[i] * b[i]
		s1 += a[i+1] * b[i+1]
		s2 += a[i+2] * b[i+2]
		s3 += a[i+3] * b[i+3]
	}
	for i := len(a) &^ 3; i < len(a); i++ {
		s0 += a[i] * b[i]
	}
	return (s0 + s1) + (s2 + s3)
}

// productBlock is how many factors from 1/2 to 2 may be multiplied before a log is taken.
const productBlock = 512

func sumLogPortable(x []float64) float64 {
	sum := 0.0
	for len(x) > 0 {
		block := x[:min(len(x), productBlock)]
		x = x[len(block):]
		product, other, exponents := 1.0, 1.0, int64(0)
		for _, v := range block {
			if !isPositiveNormal(v) {
				sum += ScalarLog(v)
				continue
			}
			bits := math.Float64bits(v)
			exponent := int64(bits-threeQuartersBits) >> 52
			exponents += exponent
			product, other = other, product*math.Float64frombits(bits-uint64(exponent)<<52)
		}
		sum += ScalarLog(product*other) + float64(exponents)*math.Ln2
	}
	return sum
}

// compound returns (1+q)(1+x) - 1, without rounding away a small q or x.
func compound(q, x float64) float64 { return q*(1+x) + x }

func sumLog1pPortable(x []float64) float64 {
	const blockSize = 48 // terms up to 1e6 cannot overflow
	sum := 0.0
	for len(x) > 0 {
		block := x[:min(len(x), blockSize)]
		x = x[len(block):]
		var q0, q1, q2, q3 float64
		var signs uint64
		for i := 0; i < len(block)-3; i += 4 {
			a, b, c, d := block[i], block[i+1], block[i+2], block[i+3]
			q0, q1, q2, q3 = compound(q0, a), compound(q1, b), compound(q2, c), compound(q3, d)
			signs |= math.Float64bits(a) | math.Float64bits(b) | math.Float64bits(c) | math.Float64bits(d)
		}
		for _, v := range block[len(block)&^3:] {
			q0 = compound(q0, v)
			signs |= math.Float64bits(v)
		}
		if q := compound(compound(q0, q1), compound(q2, q3)); signs>>63 == 0 && q <= math.MaxFloat64 {
			sum += ScalarLog1p(q)
			continue
		}
		part := 0.0
		for _, v := range block {
			part += ScalarLog1p(v)
		}
		sum += part
	}
	return sum
}

// softplusSumPortable uses log(1+exp(x)) = max(x, 0) + log(1+e), where e = exp(-|x|).
func softplusSumPortable(sigmoid, x []float64) float64 {
	x = head(x, len(sigmoid))
	sum := 0.0
	for len(x) > 0 {
		n := min(len(x), productBlock)
		in, out := x[:n], sigmoid[:n]
		x, sigmoid = x[n:], sigmoid[n:]
		linear, q := 0.0, 0.0
		for i, v := range in {
			e := -math.Abs(v)
			if e > -expSafe {
				e = scaledExp(e, roundingShift)
			} else {
				e = ScalarExp(e)
			}
			negative := int64(math.Float64bits(v)) < 0
			linear += choose(negative, 0, v)
			q = compound(q, e)
			out[i] = choose(negative, e, 1) / (1 + e)
		}
		sum += linear + ScalarLog1p(q)
	}
	return sum
}
