package main

import "math"

func erfKernels() []kernel {
	return []kernel{
		function("Erf", "erf(x)", "sets dst to erf(x), to a relative 1e-14.", medium, value.erf),
		function("Erfc", "erfc(x)", "sets dst to 1 - erf(x), to a relative 1e-14.", medium, value.erfc),
		function("LogNormalCDF", "ScalarLogNormalCDF(x)",
			"sets dst to the log of the standard normal distribution function, to a relative\n1e-14 in both tails.",
			heavy, value.logNormalCDF),
	}
}

// erfcxCentre is the point of [0, infinity) that t = (a - erfcxCentre)/(a + erfcxCentre) maps to 0.
const erfcxCentre = 4

var (
	erfNearZero = fit(erfOfRootOverRoot, 0, 1, 12) // erf(x)/x in powers of x^2
	erfcxInT    = fit(mappedErfcx, -1, 1, 24)      // (a + erfcxCentre) erfcx(a) in powers of t
)

func (v value) erf() value {
	a := v.abs()
	far := a.erfcOfPositive().subFrom(1)
	near := a.mul(a).polynomial(erfNearZero).multiply(a)
	return a.less(1).choose(near, far).signedLike(v)
}

func (v value) erfc() value {
	tail := v.abs().erfcOfPositive()
	return v.less(0).choose(tail.subFrom(2), tail)
}

func (v value) erfcOfPositive() value { return v.gaussian(1).multiply(v.erfcx()) }

// erfcx returns exp(v^2) erfc(v) for v >= 0.
func (v value) erfcx() value {
	inverse := v.add(erfcxCentre).reciprocal()
	return inverse.mulAdd(-2*erfcxCentre, 1).polynomial(erfcxInT).multiply(inverse)
}

// gaussian returns exp(-rate * v^2) for v >= 0 and a rate of 1 or 1/2. It corrects for the rounding
// of the square, which exp would magnify.
func (v value) gaussian(rate float64) value {
	a := v.atMost(40)
	scaled := a.mul(-rate)
	power := scaled.mul(a)
	lost := scaled.update(v.e.VFMSUB213PD, a, power)
	result := power.expOfNegative()
	return result.addProduct(result, lost)
}

// logNormalCDF writes the smaller tail as c * exp(-v^2/2). The result is log(c) - v^2/2 for
// negative v. Otherwise it is log(u) for u = 1 - tail, plus what rounding took from u.
func (v value) logNormalCDF() value {
	a := v.abs()
	c := a.mul(1 / math.Sqrt2).erfcx().multiply(0.5)
	tail := a.gaussian(0.5).multiply(c)
	u := tail.subFrom(1)
	negative := v.less(0)
	rest := negative.choose(v.mul(-0.5).multiply(v), u.subFrom(1).sub(tail))
	return negative.choose(c, u).log().increase(rest)
}
