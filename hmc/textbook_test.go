package hmc_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/hmc"
)

// The figures are those of the chapter on MCMC sampling in Stan's reference manual.
func TestTheTextbookWarmupHasStansWindows(t *testing.T) {
	for warmup, want := range map[int][]int{0: {100, 150, 250, 450, 950}, 200: {100, 150}, 180: {100, 130}, 100: {90}, 19: nil} {
		config := textbook()
		config.Warmup = warmup
		chain := newChain(t, scaledNormal(0.1, 10), 0, config)
		var changes []int
		var window [][]float64
		for scale := []float64{1, 1}; chain.Warming(); {
			next(t, chain)
			window = append(window, slices.Clone(chain.Position()))
			state := chain.State()
			if slices.Equal(scale, state.Tuning.Metric.Scale) {
				continue
			}
			scale = state.Tuning.Metric.Scale
			changes = append(changes, state.Iterations)
			if len(changes) > 1 {
				assert.InEpsilon(t, shrunkVariance(window), scale[0]*scale[0], 1e-10)
			}
			window = nil
		}
		assert.Equal(t, want, changes, warmup)
	}
}

func shrunkVariance(draws [][]float64) float64 {
	n, mean, squares := float64(len(draws)), 0.0, 0.0
	for _, draw := range draws {
		mean += draw[0] / n
	}
	for _, draw := range draws {
		squares += (draw[0] - mean) * (draw[0] - mean)
	}
	return n/(n+5)*squares/(n-1) + 1e-3*5/(n+5)
}

func TestTheTextbookSamplerHasNothingElse(t *testing.T) {
	for _, kind := range []hmc.MetricKind{hmc.Diagonal, hmc.Dense} {
		config := textbook()
		config.Metric = kind
		chain := warmed(t, autoregression(10, 0.9), 0, config)
		tuning := chain.State().Tuning
		assert.Equal(t, kind, tuning.Metric.Kind)
		assert.Equal(t, hmc.Tuning{Metric: tuning.Metric, StepSize: tuning.StepSize, MaxDepth: 10}, tuning)
		accepted := 0.0
		for range 1000 {
			accepted += next(t, chain).AcceptRate / 1000
		}
		assert.Greater(t, accepted, 0.8, "dual averaging ends above its target")
		assert.Less(t, accepted, 0.97)
	}
}

func TestAGivenStepSizeAndMetricStay(t *testing.T) {
	for _, config := range []hmc.Config{automatic(), textbook()} {
		config.StepSize = 0.3
		config.InverseMetric = []float64{4, 9}
		chain := newChain(t, scaledNormal(1, 5), 0, config)
		for range 1100 {
			assert.Equal(t, 0.3, next(t, chain).StepSize)
		}
		assert.False(t, chain.Warming())
		assert.Equal(t, hmc.Metric{Kind: hmc.Diagonal, Scale: []float64{2, 3}}, chain.State().Tuning.Metric)
	}
}
