package main

import "math"

func expKernels() []kernel {
	return []kernel{
		function("Exp", "ScalarExp(x)", "sets dst to exp(x), within 2 ulp.", medium, value.exp),
		function("ExpNegAbs", "ScalarExp(-math.Abs(x))", "sets dst to exp(-|x|), within 2 ulp.", medium,
			func(x value) value { return x.negAbs().expOfNegative() }),
		function("Expm1", "expm1(x)", "sets dst to exp(x) - 1, within 2 ulp.", medium, value.expm1),
		elementwise("Logistic", "x, e []float64", "choose(x >= 0, 1, e) / (1 + e)", medium,
			func(in []value) value { return in[0].greaterEqual(0).choose(1, in[1]).div(in[1].add(1)) }).
			documented("sets dst to 1/(1 + exp(-x)), given e = exp(-|x|)."),

		// log(1+exp(x)) = max(x, 0) + log(1+e), where e = exp(-|x|). The second parts are gathered
		// as in SumLog1p; each at most doubles 1+q.
		reduction{
			name: "SoftplusSum", params: "sigmoid, x []float64", schedule: medium, stores: true, block: 512,
			doc: "returns the sum of log(1 + exp(x)) and sets sigmoid to its derivative, 1/(1 + exp(-x)).\n" +
				"Both keep their relative accuracy in either tail.",
			start: []float64{0, 0},
			step: func(acc, in []value) value {
				linear, q, x := acc[0], acc[1], in[0]
				linear.increase(x.max(0))
				negative := x.less(0)
				e := x.negAbs().expOfNegative()
				onePlusE := e.add(1)
				q.hornerStep(onePlusE, e)
				return negative.choose(e, 1).div(onePlusE)
			},
			finish: func(acc []value) value { return acc[1].log1p().add(acc[0]) },
		}.kernel(),
	}
}

const (
	// Beyond these, exp is 0 or infinite.
	expFloor, expCeiling = -746, 710

	// Adding roundingShift rounds a number to an integer, which ends up in the low bits of the sum.
	roundingShift = 0x1.8p52
	exponentBias  = 1023

	// ln 2 = ln2High + ln2Low, to twice the precision of either.
	ln2High = 0x1.62e42fefa39efp-1
	ln2Low  = math.Ln2 - ln2High
)

var (
	// (exp(r) - 1)/r for |r| <= ln(2)/32 and ln(2)/2, and (exp(r) - 1 - r)/r^2 for the wider range.
	expNarrow = fit(expRemainder(1), -math.Ln2/32, math.Ln2/32, 6)
	expWide   = fit(expRemainder(1), -math.Ln2/2, math.Ln2/2, 11)
	expm1Tail = fit(expRemainder(2), -math.Ln2/2, math.Ln2/2, 11)
)

func (v value) exp() value { return v.atLeast(expFloor).atMost(expCeiling).expInRange() }

// expOfNegative is exp for v <= 0.
func (v value) expOfNegative() value { return v.atLeast(expFloor).expInRange() }

// reduceByLn2 splits v into n*ln(2) + r, but for n*ln2Low. Adding shift rounds v/ln(2) to n.
func (v value) reduceByLn2(shift float64) (shifted, n, r value) {
	shifted = v.mulAdd(math.Log2E, shift)
	n = shifted.sub(shift)
	return shifted, n, v.copy().subProduct(n, ln2High)
}

// expInRange returns 2^n * exp(r). AVX-512 can look up 2^(j/16) in two registers, so there n is
// a multiple of 1/16 and the polynomial is shorter.
func (v value) expInRange() value {
	e := v.e
	if e.avx512 {
		shifted, n, r := v.reduceByLn2(roundingShift / 16)
		r.subProduct(n, ln2Low)
		growth := r.polynomial(expNarrow).multiply(r)
		power := shifted.lookUp(rootsOfTwo(16))
		return power.addProduct(power, growth).binary(e.VSCALEFPD, n)
	}
	// 2^n is applied in two halves, so that results may be subnormal or overflow.
	shifted, n, r := v.reduceByLn2(roundingShift + 2*exponentBias)
	r.subProduct(n, ln2Low)
	result := r.polynomial(expWide).hornerStep(r, 1)
	half := shifted.shiftRight(1)
	return result.multiply(half.toExponent()).multiply(shifted.subBits(half).toExponent())
}

// lookUp replaces v with the entries of a table of 16 that its low bits name. It needs AVX-512.
func (v value) lookUp(table []float64) value {
	e := v.e
	address := e.pooled(mapped(table, math.Float64bits)...)
	var halves value
	e.with(e.width, 2, func() { halves = e.load(address, nil) })
	return v.update(e.VPERMI2PD, halves.part(0), halves.part(1))
}

// expm1 returns 2 * ((h - 1/2 + h*r) + h*tail), where h = 2^(n-1) cannot overflow and tail is
// exp(r) - 1 - r. The sum in the inner brackets, where digits cancel, is exact for small n.
func (v value) expm1() value {
	const floor = -40 // exp(floor) - 1 rounds to -1
	shifted, n, r := v.atLeast(floor).atMost(expCeiling).reduceByLn2(roundingShift + exponentBias - 1)
	low := n.mul(-ln2Low)
	fullR := r.add(low)
	tail := fullR.polynomial(expm1Tail).multiply(fullR).hornerStep(fullR, low)
	h := shifted.toExponent()
	half := h.sub(0.5).addProduct(h, r).addProduct(h, tail)
	return v.abs().less(0x1p-54).choose(v, half.add(half))
}
