package main

import "math"

func gammaKernels() []kernel {
	return []kernel{
		function("Lgamma", "lgamma(x)",
			"sets dst to log|Gamma(x)|, to 1e-14 of the larger of 1 and the result.", heavy, value.lgamma),
		function("Digamma", "ScalarDigamma(x)",
			"sets dst to the derivative of log|Gamma(x)|, to 1e-14 of the larger of 1 and the result.\n"+
				"It is NaN at the poles 0, -1, -2, ...", heavy, value.digamma),
	}
}

// From asymptoticFrom up, eight terms of Stirling's series are enough.
const asymptoticFrom = 8

var (
	lgammaSeries  = mapped(stirlingCoefficients(8), toFloat)
	digammaSeries = mapped(digammaCoefficients(8), toFloat)

	// For |t| <= 1/2: log Gamma(2+t)/t, and in powers of t^2, sin(pi t)/(pi t) and pi t cot(pi t).
	lgammaNearTwo = fit(lgammaNearTwoOverT, -0.5, 0.5, 18)
	sinc          = fit(sincOfRoot, 0, 0.25, 9)
	cotangent     = fit(cotangentOfRoot, 0, 0.25, 15)
)

// lgamma uses Gamma(v) Gamma(1-v) = pi/sin(pi v) for negative v.
func (v value) lgamma() value {
	result := v.less(0).choose(v.subFrom(1), v).lgammaOfPositive()
	negative := v.less(0)
	negative.ifAny(func() {
		t := v.sub(v.round())
		logSine := t.mul(t).polynomial(sinc).multiply(t.abs()).log()
		negative.assign(result, logSine.add(result).neg())
		v.equal(math.Inf(-1)).assign(result, v) // as math.Lgamma
	})
	return result
}

// lgammaOfPositive steps a small v to 2+t by Gamma(v+1) = v Gamma(v), which makes the zeros at 1
// and 2 exact. One log serves both that product and Stirling's series.
func (v value) lgammaOfPositive() value {
	n := v.round()
	t := v.sub(n)
	product := n.less(2).choose(v, 1)
	product.multiply(n.less(1).choose(v.add(1), 1))
	for j := 2; j < asymptoticFrom; j++ {
		product.multiply(n.greater(j).choose(t.add(j), 1))
	}
	nearTwo := t.polynomial(lgammaNearTwo).multiply(t)
	log := v.less(asymptoticFrom).choose(product, v).log()
	small := nearTwo.increase(v.less(1.5).choose(log.neg(), log))

	inverse := v.reciprocal()
	large := inverse.mul(inverse).polynomial(lgammaSeries).hornerStep(inverse, (math.Log(2*math.Pi)-1)/2)
	large.addProduct(v.sub(0.5), log.sub(1))
	return v.less(asymptoticFrom).choose(small, large)
}

// digamma uses psi(v) = psi(1-v) - pi cot(pi v) for v <= 0.
func (v value) digamma() value {
	result := v.lessEqual(0).choose(v.subFrom(1), v).digammaOfPositive()
	reflected := v.lessEqual(0)
	reflected.ifAny(func() {
		t := v.sub(v.round())
		t = t.equal(0).choose(math.NaN(), t)
		reflected.assign(result, result.sub(t.mul(t).polynomial(cotangent).div(t)))
	})
	return result
}

// digammaOfPositive steps a small v up by psi(v) = psi(v+8) - 1/v - ... - 1/(v+7). Paired from the
// ends, those fractions sum to (2v+7) (1/y + 1/(y+6) + 1/(y+10) + 1/(y+12)), with y = v(v+7).
func (v value) digammaOfPositive() value {
	y := v.mul(v.add(7))
	numerator := y.polynomial([]float64{720, 504, 84, 4}).multiply(v.mulAdd(2, 7))
	denominator := y.polynomial([]float64{720, 252, 28, 1}).multiply(y)
	small := v.less(asymptoticFrom)
	steps := small.choose(numerator.div(denominator), 0)
	z := small.choose(v.add(asymptoticFrom), v)

	inverse := z.reciprocal()
	steps.addProduct(inverse.mul(inverse).polynomial(digammaSeries).hornerStep(inverse, 0.5), inverse)
	return z.log().sub(steps)
}
