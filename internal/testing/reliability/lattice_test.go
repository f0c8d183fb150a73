package reliability_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
)

// moments holds the mean and variance of each quantity, given the hyperparameters.
type moments = map[string][2]float64

// A collapsed posterior is one of a few unbounded hyperparameters, with all else integrated out.
type collapsed func(theta []float64) (logDensity float64, given moments)

// integrate sums over a lattice that is whitened at the mode. The lattice grows
// from there until the density is negligible, so it follows any tail.
func (posterior collapsed) integrate(t *testing.T, start ...float64) map[string]mctest.Reference {
	const (
		step       = 0.7 // in sds at the mode
		negligible = 15  // log units below the mode
	)
	energy := func(theta []float64) float64 {
		logDensity, _ := posterior(theta)
		return -logDensity
	}
	mode, err := optimize.Minimize(optimize.Problem{Func: energy}, start, nil, &optimize.NelderMead{})
	require.NoError(t, err)
	var curvature mat.SymDense
	fd.Hessian(&curvature, energy, mode.X, &fd.Settings{Formula: fd.Central, Step: 1e-3})
	var factor mat.Cholesky
	require.True(t, factor.Factorize(&curvature))
	var axes mat.TriDense
	require.NoError(t, axes.InverseTri(factor.RawU().(*mat.TriDense)))

	type node [4]int
	var sum quadrature
	seen := map[node]bool{{}: true}
	for queue := []node{{}}; len(queue) > 0; queue = queue[1:] {
		theta := slices.Clone(mode.X)
		for i := range theta {
			for j := range theta {
				theta[i] += step * axes.At(i, j) * float64(queue[0][j])
			}
		}
		logDensity, given := posterior(theta)
		require.False(t, math.IsNaN(logDensity), "at %v", theta)
		if logDensity+mode.F < -negligible {
			continue
		}
		sum.add(math.Exp(logDensity+mode.F), given)
		for i := range theta {
			for _, side := range []int{-1, 1} {
				next := queue[0]
				next[i] += side
				if !seen[next] {
					seen[next] = true
					queue = append(queue, next)
				}
			}
		}
	}
	return sum.references()
}

// logHalfNormal is the log density of log x, to a constant, where x ~ HalfNormal(scale).
func logHalfNormal(logX, scale float64) float64 {
	return logX - square(math.Exp(logX)/scale)/2
}

// logNormal omits only log √(2π).
func logNormal(x, mean, sd float64) float64 {
	return -square((x-mean)/sd)/2 - math.Log(sd)
}

func square(x float64) float64 { return x * x }
