package autodiff_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
)

// sumPaths enumerates every path of a hidden Markov chain.
func sumPaths(states int, initial, transition, logEmission []float64) (logSum float64, posterior []float64) {
	paths := combin.Cartesian(slices.Repeat([]int{states}, len(logEmission)/states))
	logWeights := make([]float64, len(paths))
	for i, path := range paths {
		logWeights[i] = math.Log(initial[path[0]])
		for t, state := range path {
			logWeights[i] += logEmission[t*states+state]
			if t > 0 {
				logWeights[i] += math.Log(transition[path[t-1]*states+state])
			}
		}
	}
	logSum, posterior = floats.LogSumExp(logWeights), make([]float64, len(logEmission))
	for i, path := range paths {
		for t, state := range path {
			posterior[t*states+state] += math.Exp(logWeights[i] - logSum)
		}
	}
	return logSum, posterior
}

func TestMarkovMatchesEnumeration(t *testing.T) {
	for _, c := range []struct {
		states, steps int
		spread        float64
	}{{1, 3, 1}, {2, 1, 1}, {2, 7, 1}, {3, 4, 1}, {3, 4, 100}} {
		k := c.states
		initial, transition, emission := ad.Input("initial", k), ad.Input("transition", k, k), ad.Input("emission", c.steps, k)
		logEmission := normals(random(1), c.steps*k)
		floats.Scale(c.spread, logEmission)
		point := slices.Concat(within(k, 1), within(k*k, 2), logEmission)
		requireMatches(t, point, func(x []float64) []float64 {
			logSum, _ := sumPaths(k, x[:k], x[k:k+k*k], x[k+k*k:])
			return []float64{logSum}
		}, ad.MarkovLogSum(initial, transition, emission), initial, transition, emission)

		program, err := ad.CompileValues([]expr{ad.MarkovPosterior(initial, transition, emission)}, initial, transition, emission)
		require.NoError(t, err)
		_, want := sumPaths(k, point[:k], point[k:k+k*k], logEmission)
		requireClose(t, want, program.NewEvaluator().Values(point), 1e-12)
	}
}

func TestMarkovWithAStateThatCannotBeReached(t *testing.T) {
	initial, transition := []float64{1, 0}, []float64{1, 0, 0.5, 0.5}
	logEmission := []float64{-2000, 0, -3000, 0, -1, -1}
	emission := ad.Input("emission", 3, 2)
	value, gradient := gradientAt(compile(t,
		ad.MarkovLogSum(ad.Const(initial), ad.Const(transition).Reshape(2, 2), emission), emission), logEmission...)
	assert.InDelta(t, -5001, value, 1e-10)
	assert.InDeltaSlice(t, []float64{1, 0, 1, 0, 1, 0}, gradient, 1e-14)

	_, err := ad.Compile(ad.MarkovPosterior(ad.Const(initial), ad.Const(transition).Reshape(2, 2), emission).Sum(), emission)
	assert.ErrorContains(t, err, "MarkovPosterior has no gradient")
}
