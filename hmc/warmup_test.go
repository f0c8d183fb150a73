package hmc_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mathext"

	"github.com/kurumi-mcmc/kurumi/hmc"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/nuts"
)

func TestDrawsAreRightAtAnyScaleAndCorrelation(t *testing.T) {
	var family mctest.Family
	for _, config := range []hmc.Config{{}, {Kernel: new(nuts.Tree)}, automatic()} {
		sds := []float64{1e-8, 1e-3, 1, 1e4, 1e8}
		for i, chains := range draws(t, scaledNormal(sds...), 1000, config) {
			family.Chains("scaled", chains, mctest.Reference{Mean: 5 * sds[i], SD: sds[i]})
		}
		for _, chains := range draws(t, autoregression(4, 1-1e-10), 1000, config) {
			family.Chains("correlated", chains, mctest.Reference{SD: 1})
		}
		for _, chains := range draws(t, sharedFactor(100, 99), 500, config)[:3] {
			family.Chains("shared factor", chains, mctest.Reference{SD: 10})
		}
	}
	assert.NoError(t, family.Err())
}

// Quarter turns and rotation assume a normal only for speed. A sampler that
// leant on it would miss the skew, which shifts the mean from the mode.
func TestDrawsAreRightWhenThePosteriorIsNotNormal(t *testing.T) {
	var family mctest.Family
	for _, shape := range []float64{1, 10, 100} {
		want := mctest.Reference{Mean: mathext.Digamma(shape), SD: math.Sqrt(mathext.Zeta(2, shape))}
		for _, config := range []hmc.Config{{}, automatic()} {
			for _, chains := range draws(t, logGamma(2, shape), 4000, config) {
				family.Chains("log gamma", chains, want)
			}
		}
	}
	family.Chains("funnel", draws(t, funnel(2), 4000, automatic())[0], mctest.Reference{SD: 1})
	assert.NoError(t, family.Err())
}

func TestWarmupChoosesTheMetric(t *testing.T) {
	for want, density := range map[hmc.MetricKind]target{
		hmc.Diagonal: scaledNormal(slices.Repeat([]float64{0.1, 10}, 100)...),
		hmc.LowRank:  sharedFactor(300, 10),
		hmc.Dense:    autoregression(20, 0.99),
	} {
		assert.Equal(t, want, warmed(t, density, 0, automatic()).State().Tuning.Metric.Kind)
		config := automatic()
		config.Metric = want
		assert.Equal(t, want, warmed(t, autoregression(10, 0.9), 0, config).State().Tuning.Metric.Kind)
	}
}

func TestOneStiffDirectionIsFoundInAnyDimension(t *testing.T) {
	for _, dim := range []int{30, 200, 3000} {
		chain := warmed(t, stiffSum(dim, 0.001), 0, automatic())
		assert.Less(t, chain.Gradients(), 3000, dim)
		before := chain.Gradients()
		for range 100 {
			next(t, chain)
		}
		assert.Less(t, chain.Gradients()-before, 400, dim)
	}
}

func TestWarmupTakesAsLongAsThePosteriorNeeds(t *testing.T) {
	for index := range 5 {
		easy := warmed(t, autoregression(5, 0.99), index, automatic()).State()
		assert.Less(t, easy.Iterations, 100)
		assert.Less(t, easy.Gradients, 500)
		assert.True(t, easy.Tuning.Rotate)
		assert.Positive(t, easy.Tuning.TurnSteps)

		hard := warmed(t, funnel(10), index, automatic()).State()
		assert.Greater(t, hard.Iterations, 200)
		assert.Less(t, hard.Iterations, 2500)
		assert.Zero(t, hard.Tuning.TurnSteps)
	}
}

func TestTheStepSizeKeepsUpWithADenseFit(t *testing.T) {
	tuning := warmed(t, autoregression(80, 0.97), 0, automatic()).State().Tuning
	assert.Greater(t, tuning.StepSize, 1.0)
	assert.Positive(t, tuning.TurnSteps)
}

func TestAFixedWarmupHasItsLengthAndThenNothingAdapts(t *testing.T) {
	for _, density := range []target{autoregression(3, 0.9), funnel(3)} {
		for length := 1; length < 400; length += 1 + length/16 {
			config := automatic()
			config.Textbook = length%3 == 0
			config.Warmup = length
			chain := warmed(t, density, length, config)
			frozen := chain.State()
			assert.Equal(t, length, frozen.Iterations)
			for range 20 {
				next(t, chain)
			}
			assert.Equal(t, frozen.Tuning, chain.State().Tuning)
		}
	}
}

func TestAcceptanceMeetsItsTarget(t *testing.T) {
	for _, want := range []float64{0.7, 0.8, 0.95, 0.99} {
		config := automatic()
		config.TargetAccept = want
		mean := 0.0
		for index := range 10 {
			chain := warmed(t, logGamma(20, 2), index, config)
			for range 200 {
				mean += next(t, chain).AcceptRate / 2000
			}
		}
		assert.Less(t, 1-mean, 1.5*(1-want))
		assert.Greater(t, 1-mean, (1-want)/3)
	}
}
