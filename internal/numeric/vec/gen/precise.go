package main

import "math/big"

// The functions that the kernels' polynomials are fitted to, from their defining series.

var (
	pi  = mul(num(3), series(num(1), num(0.25), func(k int) (int, int) { return (2*k - 1) * (2*k - 1), 2 * k * (2*k + 1) })) // 6 asin(1/2)
	ln2 = logOf(num(2))
)

// expRemainder returns the function (exp(x) less its first n terms)/x^n, for n up to 2.
func expRemainder(n int) func(precise) precise {
	return func(x precise) precise {
		return series(quo(num(1), num(max(n, 1))), x, func(k int) (int, int) { return 1, k + n })
	}
}

func expOf(x precise) precise { return expRemainder(0)(x) }

// rootsOfTwo returns 2^(j/n) for each j < n.
func rootsOfTwo(n int) []float64 {
	roots := make([]float64, n)
	for j := range roots {
		roots[j] = toFloat(expOf(quo(mul(ln2, num(j)), num(n))))
	}
	return roots
}

// atanhRemainder returns (2 atanh(s) - 2s)/s^3, where z = s^2.
func atanhRemainder(z precise) precise {
	return series(quo(num(2), num(3)), z, func(k int) (int, int) { return 2*k + 1, 2*k + 3 })
}

func logOf(x precise) precise {
	s := quo(sub(x, num(1)), add(x, num(1)))
	z := mul(s, s)
	return mul(s, add(num(2), mul(z, atanhRemainder(z))))
}

// sincOfRoot returns sin(pi t)/(pi t), where z = t^2.
func sincOfRoot(z precise) precise {
	return series(num(1), mul(mul(pi, pi), z), func(k int) (int, int) { return -1, 2 * k * (2*k + 1) })
}

// cotangentOfRoot returns pi t cot(pi t), where z = t^2.
func cotangentOfRoot(z precise) precise {
	cosine := series(num(1), mul(mul(pi, pi), z), func(k int) (int, int) { return -1, 2 * k * (2*k - 1) })
	return quo(cosine, sincOfRoot(z))
}

// digammaCoefficients returns B(2k)/2k for k from 1 to n, where the Bernoulli numbers B make
// the sum of binomial(m+1, j) B(j) over j <= m zero.
func digammaCoefficients(n int) []precise {
	bernoulli := []precise{num(1)}
	var c []precise
	for m := 1; m <= 2*n; m++ {
		sum := num(0)
		for j, b := range bernoulli {
			sum = add(sum, mul(b, num(0).SetInt(new(big.Int).Binomial(int64(m+1), int64(j)))))
		}
		bernoulli = append(bernoulli, quo(sum, num(-m-1)))
		if m%2 == 0 {
			c = append(c, quo(bernoulli[m], num(m)))
		}
	}
	return c
}

// stirlingCoefficients returns B(2k)/(2k (2k-1)) for k from 1 to n.
func stirlingCoefficients(n int) []precise {
	c := digammaCoefficients(n)
	for i := range c {
		c[i] = quo(c[i], num(2*i+1))
	}
	return c
}

// lgammaNearTwoOverT returns log Gamma(2+t)/t, by stepping down from Stirling's series.
func lgammaNearTwoOverT(t precise) precise {
	const far = 30
	stirling := func(x precise) precise {
		sum, power := sub(mul(sub(x, num(0.5)), logOf(x)), x), x
		for _, c := range stirlingCoefficients(15) {
			sum, power = add(sum, quo(c, power)), mul(power, mul(x, x))
		}
		return sum
	}
	result := sub(stirling(add(t, num(far))), stirling(num(far)))
	for j := 2; j < far; j++ {
		result = sub(result, logOf(quo(add(t, num(j)), num(j))))
	}
	return quo(result, t)
}

// erfOfRootOverRoot returns erf(x)/x, where z = x^2.
func erfOfRootOverRoot(z precise) precise {
	return series(quo(num(2), sqrt(pi)), z, func(k int) (int, int) { return 1 - 2*k, k * (2*k + 1) })
}

// mappedErfcx returns (a + erfcxCentre) exp(a^2) erfc(a), where t = (a - erfcxCentre)/(a + erfcxCentre).
func mappedErfcx(t precise) precise {
	a := mul(num(erfcxCentre), quo(add(num(1), t), sub(num(1), t)))
	factor := add(a, num(erfcxCentre))
	if toFloat(a) < 6 {
		z := mul(a, a)
		return mul(factor, mul(expOf(z), sub(num(1), mul(a, erfOfRootOverRoot(z)))))
	}
	fraction := a // Laplace's continued fraction
	for k := 200; k > 0; k-- {
		fraction = add(a, quo(num(float64(k)/2), fraction))
	}
	return quo(factor, mul(sqrt(pi), fraction))
}
