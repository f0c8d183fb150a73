package main

import (
	"math"
	"math/big"
)

// A precise number has far more digits than a float64, for deriving coefficients.
type precise = *big.Float

const precision = 400

func num[T int | float64](x T) precise {
	return new(big.Float).SetPrec(precision).SetFloat64(float64(x))
}
func add(a, b precise) precise { return num(0).Add(a, b) }
func sub(a, b precise) precise { return num(0).Sub(a, b) }
func mul(a, b precise) precise { return num(0).Mul(a, b) }
func quo(a, b precise) precise { return num(0).Quo(a, b) }
func sqrt(a precise) precise   { return num(0).Sqrt(a) }

func toFloat(a precise) float64 {
	x, _ := a.Float64()
	return x
}

// series sums terms that start at first and go on by term(k) = term(k-1) * x * p/q, where
// p, q = ratio(k).
func series(first, x precise, ratio func(k int) (p, q int)) precise {
	sum, term := first, first
	for k := 1; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-precision; k++ {
		p, q := ratio(k)
		term = quo(mul(mul(term, x), num(p)), num(q))
		sum = add(sum, term)
	}
	return sum
}

// fit returns the n coefficients, lowest power first, of the polynomial that equals f at the
// Chebyshev points of [lo, hi]. Its largest error is close to the least possible.
func fit(f func(precise) precise, lo, hi float64, n int) []float64 {
	points := make([]precise, n)
	for i := range points {
		// Rounded, so that the output does not depend on the last bits of this machine's cosine.
		cosine := math.Round(0x1p20*math.Cos(math.Pi*(float64(i)+0.5)/float64(n))) / 0x1p20
		points[i] = add(num((lo+hi)/2), mul(num((hi-lo)/2), num(cosine)))
	}
	// Newton's divided differences, then his form multiplied out.
	c := mapped(points, f)
	for order := 1; order < n; order++ {
		for i := n - 1; i >= order; i-- {
			c[i] = quo(sub(c[i], c[i-1]), sub(points[i], points[i-order]))
		}
	}
	for k := n - 2; k >= 0; k-- {
		for i := k; i < n-1; i++ {
			c[i] = sub(c[i], mul(points[k], c[i+1]))
		}
	}
	return mapped(c, toFloat)
}
