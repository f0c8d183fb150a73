package hmc_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mathext"

	"github.com/kurumi-mcmc/kurumi/hmc"
	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/nuts"
)

// tunedAs returns a chain that is past warm-up, with a tuning of the test's choice.
func tunedAs(t *testing.T, density target, index int, kernel hmc.Kernel, tuning hmc.Tuning) *hmc.Chain {
	state := newChain(t, density, index, hmc.Config{}).State()
	if tuning.Metric.Scale == nil {
		tuning.Metric = state.Tuning.Metric
	}
	tuning.MaxDepth = transition.DefaultDepth
	state.Tuning = tuning
	state.Adaptation.Done = true
	chain, err := hmc.Resume(density, state, hmc.Config{Kernel: kernel})
	require.NoError(t, err)
	return chain
}

// A step this large is unstable over much of the posterior, so that refined steps
// and those that cannot be retraced are common, and any bias in them would show.
func TestRefinedStepsAreExact(t *testing.T) {
	const shape, draws = 3, 15_000
	want := mctest.Reference{Mean: mathext.Digamma(shape), SD: math.Sqrt(mathext.Zeta(2, shape))}
	var family mctest.Family
	for _, kernel := range []hmc.Kernel{hmc.Static{Steps: 2}, new(nuts.Tree)} {
		for _, tuning := range []hmc.Tuning{
			{StepSize: 1.4, Tolerance: 4, Halvings: 7},
			{StepSize: 1.4, Tolerance: 0.2, Halvings: 7, Rotate: true},
			{StepSize: 1.4, Tolerance: 0.2, Halvings: 1},
		} {
			chains, refined := make([][]float64, 4), 0
			for index := range chains {
				chain := tunedAs(t, logGamma(1, shape), index, kernel, tuning)
				for range draws {
					if info := next(t, chain); info.Steps > max(3, 2<<info.TreeDepth) {
						refined++
					}
					chains[index] = append(chains[index], chain.Position()[0])
				}
			}
			assert.Greater(t, refined, draws/2)
			family.Chains("log gamma", chains, want)
		}
	}
	assert.NoError(t, family.Err())
}

func TestADivergenceTellsItsCause(t *testing.T) {
	beyondOne := func(value, slope func(x float64) float64) target {
		return target{1, func(x, g []float64) float64 {
			g[0] = -x[0]
			if x[0] < 2 {
				return -x[0] * x[0] / 2
			}
			g[0] += slope(x[0] - 2)
			return value(x[0]-2) - x[0]*x[0]/2
		}}
	}
	constant := func(c float64) func(float64) float64 { return func(float64) float64 { return c } }
	for _, c := range []struct {
		want    transition.Cause
		density target
	}{
		{transition.Wall, beyondOne(constant(math.Inf(-1)), constant(0))},
		{transition.Wall, beyondOne(constant(math.NaN()), constant(math.NaN()))},
		{transition.BadGradient, beyondOne(constant(0), constant(math.NaN()))},
		{transition.Curvature, beyondOne(func(d float64) float64 { return -1e14 * d * d }, func(d float64) float64 { return -2e14 * d })},
	} {
		chain, divergences := warmed(t, c.density, 0, automatic()), 0
		for range 500 {
			if !next(t, chain).Divergent {
				continue
			}
			divergences++
			fault := chain.Divergence()
			require.Equal(t, c.want, fault.Cause)
			require.Greater(t, max(fault.From[0], fault.To[0]), 2.0)
		}
		assert.Positive(t, divergences)
	}
}

func TestAFunnelDoesNotDiverge(t *testing.T) {
	chain := warmed(t, funnel(5), 0, automatic())
	for range 3000 {
		require.False(t, next(t, chain).Divergent)
	}
}
