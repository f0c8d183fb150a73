package dist

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// logGammaVariate returns the log of a Gamma(shape, 1) draw, which stays finite
// for shapes so small that the draw itself underflows.
func logGammaVariate(r *rand.Rand, shape float64) float64 {
	if shape < 1 {
		return math.Log(gammaVariate(r, shape+1)) - r.ExpFloat64()/shape
	}
	return math.Log(gammaVariate(r, shape))
}

func gammaVariate(r *rand.Rand, shape float64) float64 {
	if shape < 1 {
		return math.Exp(logGammaVariate(r, shape))
	}
	return distuv.Gamma{Alpha: shape, Beta: 1, Src: r}.Rand()
}

func betaVariate(r *rand.Rand, a, b float64) float64 {
	return sigmoid(logGammaVariate(r, a) - logGammaVariate(r, b))
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func logisticVariate(r *rand.Rand) float64 { return math.Log(r.ExpFloat64() / r.ExpFloat64()) }

// binomialVariate halves n by drawing the median of the n uniforms (Devroye
// 1986, X.4.3). It is exact, and compares no huge log-gammas.
func binomialVariate(r *rand.Rand, n, p float64) float64 {
	successes := 0.0
	for n > 24 {
		half := math.Ceil(n / 2)
		low := gammaVariate(r, half)
		if median := low / (low + gammaVariate(r, n+1-half)); median < p {
			successes, n, p = successes+half, n-half, (p-median)/(1-median)
		} else {
			n, p = half-1, p/median
		}
	}
	for range int(n) {
		if r.Float64() < p {
			successes++
		}
	}
	return successes
}

// poissonVariate brings a huge mean down by drawing the time of a late arrival.
func poissonVariate(r *rand.Rand, mean float64) float64 {
	arrivals := 0.0
	for mean > 1e6 && vec.Finite(mean) {
		skipped := math.Floor(0.875 * mean)
		time := gammaVariate(r, skipped)
		if time >= mean {
			return arrivals + binomialVariate(r, skipped-1, mean/time)
		}
		arrivals, mean = arrivals+skipped, mean-time
	}
	if mean == 0 || !vec.Finite(mean) {
		return mean
	}
	return arrivals + distuv.Poisson{Lambda: mean, Src: r}.Rand()
}

// categoryVariate returns an index with the given probabilities.
func categoryVariate(r *rand.Rand, probabilities []float64) int {
	u, last := r.Float64(), 0
	for k, p := range probabilities {
		if p > 0 {
			last = k
		}
		u -= p
		if u < 0 {
			break
		}
	}
	return last
}
