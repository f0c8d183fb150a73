package graph

import (
	"math"

	"gonum.org/v1/gonum/mathext"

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

func trigamma(x float64) float64 {
	switch {
	case math.IsInf(x, 1):
		return 0
	case x > 0:
		return mathext.Zeta(2, x)
	case x > math.Floor(x): // reflection: ψ'(x) + ψ'(1−x) = (π / sin πx)²
		s := math.Pi / math.Sin(math.Pi*x)
		return s*s - mathext.Zeta(2, 1-x)
	}
	return math.NaN()
}
