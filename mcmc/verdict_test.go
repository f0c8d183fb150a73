package mcmc_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

func TestTheVerdictNamesTheCauseTheTermAndTheRow(t *testing.T) {
	for want, declare := range map[string]func(m *model.Model, a, b model.Expr){
		`met a wall, .* in observation "y", row 2`: func(m *model.Model, a, b model.Expr) {
			m.Observe("y", dist.Uniform(-10, a.Add(b).Shift(5)), []float64{-4, -3, 5, -5})
		},
		`met a gradient that is NaN .* in prior term "root", row 1 \(its gradient for a\)`: func(m *model.Model, a, _ model.Expr) {
			below := a.Sub(m.Data("edge", []float64{-50, 0, -50}))
			m.AddLogPrior("root", below.Add(below.Abs()).Sqrt().Neg())
		},
		`met curvature too sharp .* in likelihood term "cliff", row 0`: func(m *model.Model, a, _ model.Expr) {
			over := a.Sub(m.Data("edge", []float64{0, 50})).Max(autodiff.Const(0))
			m.AddLogLikelihood("cliff", over.Square().Scale(-1e16))
		},
	} {
		m := model.New()
		declare(m, m.Param("a", dist.Normal(0, 1)), m.Param("b", dist.Normal(0, 1)))
		_, err := mcmc.Sample(t.Context(), m, mcmc.Options{Draws: 100, Chains: 2})
		require.ErrorIs(t, err, mcmc.ErrUnreliable, want)
		assert.Regexp(t, want, err.Error())
		assert.NotContains(t, err.Error(), "acceptance rate")
	}
}

// The sampler reads its draws only where running sums leave a doubt, and must still agree with the check.
func TestANilErrorMeansEnoughEffectiveDraws(t *testing.T) {
	outcomes := map[bool]int{}
	for seed := range uint64(30) {
		tr, err := mcmc.Sample(t.Context(), shortSighted(), mcmc.Options{Seed: seed, Warmup: 200, MaxDepth: 2 + int(seed%3)})
		poor := false
		for _, row := range diagnostics.Summarize(tr).Rows {
			poor = poor || row.RHat > 1.05 || math.Min(row.BulkESS, row.TailESS) < 100
		}
		assert.Equal(t, poor, err != nil, "seed %d: %v", seed, err)
		outcomes[poor]++
	}
	assert.Len(t, outcomes, 2)
}

func TestParametersThatAreNotRecordedAreStillJudged(t *testing.T) {
	m := separateModes(1, mode{0, 1, 0}, mode{100, 1, 0})
	m.Param("tame", dist.Normal(0, 1))
	for _, draws := range []int{30, 150, 999, 1000, 1030} {
		options := mcmc.Options{Chains: 2, Draws: draws, Warmup: 100, Record: []string{"tame"}, ChainStarts: []values{{"x": {1}}, {"x": {99}}}}
		_, err := mcmc.Sample(t.Context(), m, options)
		require.ErrorIs(t, err, mcmc.ErrUnreliable, draws)
		assert.ErrorContains(t, err, "x[0], which is not recorded")

		options.ChainStarts[1] = options.ChainStarts[0]
		_, err = mcmc.Sample(t.Context(), m, options)
		assert.NoError(t, err, draws)
	}
}

func TestThinningDoesNotInflateTheShareOfDivergences(t *testing.T) {
	tr, err := mcmc.SampleFunc(t.Context(), 1, func(x, gradient []float64) float64 {
		if x[0] > 3 {
			return math.Inf(-1)
		}
		return standardNormal(x, gradient)
	}, mcmc.Options{Thin: 30, Draws: 200})
	assert.NoError(t, err)
	assert.Greater(t, diagnostics.Divergences(tr), tr.Len()/50)
}

// The mode of each is on its wall, where initial optimisation ends.
func TestAChainDoesNotFreezeOnAWall(t *testing.T) {
	span := model.New()
	centre, width := span.Param("centre", dist.Normal(40, 20)), span.Param("width", dist.LogNormal(3, 1))
	span.Observe("y", dist.Uniform(centre.Sub(width), centre.Add(width)), []float64{12, 61, 33, 48, 70, 25})
	slope := model.FromFunc("x", 1, func(x, gradient []float64) float64 {
		gradient[0] = -1
		return math.Log(max(0, math.Copysign(1, x[0]))) - x[0]
	})
	for _, m := range []*model.Model{span, slope} {
		tr, _ := mcmc.Sample(t.Context(), m, mcmc.Options{Chains: 24, Draws: 20})
		for chain := range tr.NumChains() {
			stats, err := tr.Stats(chain)
			require.NoError(t, err)
			assert.Greater(t, stats[0].StepSize, 1e-3)
		}
	}
}

func TestAFunctionNeedNotBeDefinedWhereOnlyWarmupLooks(t *testing.T) {
	table := make([]float64, 14)
	for seed := range uint64(10) {
		_, err := mcmc.SampleFunc(t.Context(), 2, func(x, gradient []float64) float64 {
			return standardNormal(x, gradient) + table[int(x[0]+7)]
		}, mcmc.Options{Seed: seed, Draws: 100})
		assert.NoError(t, err)
	}
}
