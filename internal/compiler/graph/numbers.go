package graph

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func choose(condition, yes, no float64) float64 {
	if condition != 0 {
		return yes
	}
	return no
}

func mulZero(a, b float64) float64 { return choose(a, a*b, 0) }

func negativeExp(x float64) float64 { return vec.ScalarExp(-math.Abs(x)) }

// logistic is 1/(1+exp(−x)), given e = exp(−|x|).
func logistic(x, e float64) float64 { return choose(indicator(x >= 0), 1, e) / (1 + e) }

func logAddExp(a, b float64) float64 {
	if a == b { // also two equal infinities
		return a + math.Ln2
	}
	return max(a, b) + vec.ScalarLog1p(negativeExp(a-b))
}

func lgamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

// mendPowers copies the powers that were found by logs, and finds those of other bases again.
func mendPowers(dst, bases, exponents, byLog []float64) {
	bases, exponents, byLog = bases[:len(dst)], exponents[:len(dst)], byLog[:len(dst)]
	if vec.Finite(vec.Sum(byLog)) { // a negative base would have made a NaN
		copy(dst, byLog)
		return
	}
	for i, power := range byLog {
		if !(bases[i] > 0) || math.IsNaN(power) {
			power = math.Pow(bases[i], exponents[i])
		}
		dst[i] = power
	}
}
