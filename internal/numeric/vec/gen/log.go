package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

func logKernels() []kernel {
	return []kernel{
		function("Log", "ScalarLog(x)", "sets dst to log(x), within 2 ulp.", medium, value.log),
		function("Log1p", "ScalarLog1p(x)", "sets dst to log(1 + x), within 2 ulp.", schedule{avx2: 1, avx512: 4}, value.log1p),

		reduction{
			name: "SumLog", params: "x []float64", schedule: schedule{avx2: 1, avx512: 4}, block: 1024,
			doc: "returns the sum of log(x). It multiplies mantissas and adds exponents, so each term brings\n" +
				"an absolute error of about 1e-16, however close it is to 0.",
			start: []float64{1, 0},
			step: func(acc, in []value) value {
				mantissa, exponent := in[0].split()
				acc[1].increase(exponent)
				return acc[0].multiply(mantissa)
			},
			merge: func(acc, other []value) {
				acc[0].multiply(other[0])
				acc[1].increase(other[1])
			},
			finish: func(acc []value) value {
				mantissa, exponent := acc[0].split()
				return logOfParts(mantissa.sub(1), exponent.add(acc[1]))
			},
		}.kernel(),

		// A block of terms up to 1e6 cannot overflow. Larger ones, and negative ones, which would
		// lose accuracy, spoil the sum and so are summed one log at a time.
		reduction{
			name: "SumLog1p", params: "x []float64", schedule: medium, block: 48,
			doc: "returns the sum of log(1 + x), and keeps its relative accuracy when every term is tiny.\n" +
				"It is fastest for x in [0, 1e6].",
			start: []float64{0, 0},
			step: func(acc, in []value) value {
				acc[1].update(acc[1].e.VMINPD, acc[1], in[0])
				return compound(acc[0], in[0])
			},
			merge: func(acc, other []value) {
				compound(acc[0], other[0])
				acc[1].set(acc[1].min(other[1]))
			},
			finish: func(acc []value) value {
				sum := acc[0].log1p()
				return acc[1].less(0).choose(math.NaN(), sum)
			},
			fallback: &reduction{
				schedule: heavy, block: 48,
				start:  []float64{0},
				step:   func(acc, in []value) value { return acc[0].increase(in[0].log1p()) },
				finish: func(acc []value) value { return acc[0] },
			},
		}.kernel(),
	}
}

// compound sets q so that 1+q is multiplied by 1+x, without rounding away a small q or x.
func compound(q, x value) value { return q.hornerStep(x.add(1), x) }

func (v value) log() value {
	mantissa, exponent := v.split()
	return logOfParts(mantissa.sub(1), exponent)
}

// log1p takes the exponent k from 1+v, but the mantissa from v itself: v/2^k + (1/2^k - 1) is exact.
func (v value) log1p() value {
	mantissa, k := v.add(1).split()
	scale := k.subFrom(roundingShift + exponentBias).toExponent()
	exact := scale.sub(1).addProduct(v, scale)
	return logOfParts(k.abs().less(64).choose(exact, mantissa.sub(1)), k).signedLike(v)
}

// (2 atanh(s) - 2s)/s^3 as a polynomial in s^2, for |s| <= 1/5.
var atanhTail = fit(atanhRemainder, 0, 1.0/25, 8)

// logOfParts returns log((1+f) * 2^k) for f in [-1/4, 1/2]. With s = f/(2+f), log(1+f) is
// 2 atanh(s) and 2s is f - s*f, which leaves the exact f as the leading term.
func logOfParts(f, k value) value {
	s := f.div(f.add(2))
	square := s.mul(s)
	rest := square.polynomial(atanhTail).update(f.e.VFMSUB213PD, square, f).multiply(s).addProduct(k, ln2Low)
	return k.mulAdd(ln2High, f).increase(rest)
}

// split returns v as mantissa * 2^exponent, with the mantissa in [3/4, 3/2). Where log(v) is not
// finite, mantissa and exponent are such that logOfParts gives that result.
func (v value) split() (mantissa, exponent value) {
	e := v.e
	if e.avx512 {
		const threeQuartersUpAndNaNIfNegative = operand.U8(0b1111)
		mantissa = v.unary(e.VGETMANTPD, threeQuartersUpAndNaNIfNegative)
		return mantissa, v.unary(e.VGETEXPPD).sub(mantissa.unary(e.VGETEXPPD))
	}
	const smallestNormal, boost = 0x1p-1022, 54
	mantissa, exponent = v.splitNormal()
	unusual := v.atLeast(smallestNormal).atMost(math.MaxFloat64).notEqual(v)
	unusual.ifAny(func() {
		m, k := v.mul(1 << boost).splitNormal()
		unusual.assign(mantissa, m)
		k = v.less(math.Inf(1)).choose(k.sub(boost), v)
		k = v.equal(0).choose(math.Inf(-1), k)
		unusual.assign(exponent, v.less(0).choose(math.NaN(), k))
	})
	return mantissa, exponent
}

// splitNormal is split for positive normal numbers. The offset carries mantissas from 3/2 up into
// the next exponent.
func (v value) splitNormal() (mantissa, exponent value) {
	const offset, fraction pattern = 1 << 51, 1<<52 - 1
	carried := v.addBits(offset)
	return carried.and(fraction).addBits(0.75), carried.shiftRight(52).or(0x1p52).sub(0x1p52 + exponentBias)
}
