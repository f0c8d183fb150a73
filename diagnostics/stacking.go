package diagnostics

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (
	stackingRounds    = 2000
	stackingTolerance = 1e-9
	// leastDensity keeps every mixture positive, and is far below any that counts.
	leastDensity = 1e-150
)

// stack returns the weights w that maximise Σᵢ log Σₖ w[k]·exp(logDensities[k][i]).
// That is concave, and at its maximum all models with any weight have the
// steepest slope. So each round moves weight from the shallowest to the steepest.
func stack(logDensities [][]float64) []float64 {
	models, n := len(logDensities), len(logDensities[0])
	top := slices.Clone(logDensities[0])
	for _, x := range logDensities {
		vec.Max(top, top, x)
	}
	densities := make([][]float64, models)
	for k, x := range logDensities {
		densities[k] = make([]float64, n)
		vec.Sub(densities[k], x, top)
		vec.Exp(densities[k], densities[k])
		vec.Affine(densities[k], 1, densities[k], leastDensity)
	}

	weights, slopes := slices.Repeat([]float64{1 / float64(models)}, models), make([]float64, models)
	mixture, change, scratch := top, make([]float64, n), make([]float64, n)
	for range stackingRounds {
		clear(mixture)
		for k, weight := range weights {
			vec.Axpy(mixture, weight, densities[k], mixture)
		}
		vec.ScalarDiv(scratch, 1/float64(n), mixture)
		to, from := 0, -1
		for k := range slopes {
			if slopes[k] = vec.Dot(scratch, densities[k]); slopes[k] > slopes[to] {
				to = k
			}
			if weights[k] > 0 && (from < 0 || slopes[k] < slopes[from]) {
				from = k
			}
		}
		if slopes[to]-slopes[from] < stackingTolerance {
			break
		}
		vec.Sub(change, densities[to], densities[from])
		moved := bestStep(mixture, change, scratch, weights[from])
		weights[to], weights[from] = weights[to]+moved, weights[from]-moved
	}
	return weights
}

// bestStep returns about the t from 0 to limit that maximises Σ log(mixture + t·change).
func bestStep(mixture, change, scratch []float64, limit float64) float64 {
	vec.Div(scratch, change, mixture)
	step := min(limit, vec.Sum(scratch)/vec.Dot(scratch, scratch)) // Newton's
	for range 60 {
		vec.Axpy(scratch, step, change, mixture)
		vec.Div(scratch, change, scratch)
		if vec.Sum(scratch) >= 0 && slices.Min(scratch) > -1/leastDensity { // not past the top
			break
		}
		step *= 0.75
	}
	return step
}
