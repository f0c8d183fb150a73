package mcmc_test

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/evidence"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/optimize"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// program lists its variables in another order than it declares them, and counts the evaluations of one.
func program(evaluations *atomic.Int64) *model.Model {
	m := model.New()
	mu := m.Param("mu", dist.Normal(10, 1))
	beta := m.Param("beta", dist.Normal(mu.Neg(), 1), model.Size(2, 3))
	m.Derived("seed", target.Seed)
	m.Derived("t.1", mu.Shift(-10).Log())
	m.Derived("rare", mu.Greater(autodiff.Const(13)))
	m.Derived("infinite", autodiff.Const(math.Inf(1)))
	count := func(result, x []float64) {
		evaluations.Add(1)
		copy(result, x)
	}
	m.Derived("counted", autodiff.VectorFunc("count", 6, count, func(_, _, _ []float64) {}, beta.Reshape(-1)))
	m.Observe("y~normal:12", dist.Normal(0, 1), []float64{1})
	m.AsProgram([]string{"N", "beta", "mu", "t.1", "rare", "infinite", "counted", "seed"})
	return m
}

func namesOf(variables []trace.Variable) (names []string) {
	for _, v := range variables {
		names = append(names, v.Name)
	}
	return names
}

func assertDistinctSeeds(t *testing.T, tr *trace.Trace) {
	t.Helper()
	seeds, err := tr.Values("seed")
	require.NoError(t, err)
	assert.False(t, slices.ContainsFunc(seeds, func(s float64) bool { return s != math.Trunc(s) || s < 0 || s >= 1<<52 }))
	slices.Sort(seeds)
	assert.Len(t, slices.Compact(seeds), tr.Len())
}

func TestAProgramIsListedAndJudgedAsInStan(t *testing.T) {
	var evaluations atomic.Int64
	m := program(&evaluations)
	tr := inMemory(t, m, mcmc.Options{Seed: 1, Chains: 2, Draws: 400, TargetESS: 100})
	assert.Equal(t, []string{"beta", "mu", "t.1", "rare", "infinite", "counted", "seed"}, namesOf(tr.Variables()))
	assert.EqualValues(t, tr.Len(), evaluations.Load())
	assertDistinctSeeds(t, tr)

	require.NoError(t, diagnostics.Check(tr))
	summary := diagnostics.Summarize(tr)
	assert.False(t, slices.ContainsFunc(summary.Findings, func(f diagnostics.Finding) bool { return f.Kind == diagnostics.NonFinite }))
	assert.Equal(t, "beta[2,1]", summary.Rows[3].Name)
	for name, mean := range map[string]float64{"beta[2,3]": -10, "mu": 10, "counted[6]": -10} {
		row, err := summary.Row(name)
		require.NoError(t, err)
		assert.InDelta(t, mean, row.Mean, 5*row.MCSEMean)
	}
	_, err := tr.Values("beta[0,0]")
	require.ErrorContains(t, err, `from "beta[1,1]" to "beta[2,3]"`)

	// The priors are proper, so only the constant observation is left.
	estimate, err := evidence.Bridge(t.Context(), m, tr, evidence.Options{})
	require.NoError(t, err)
	assert.InDelta(t, -0.5-0.5*math.Log(2*math.Pi), estimate.Log, 0.1)
}

func TestAProgramsOtherDrawsHaveSeeds(t *testing.T) {
	m := program(new(atomic.Int64))
	approximate, err := optimize.Laplace(t.Context(), m, optimize.Options{Draws: 20})
	require.NoError(t, err)
	assertDistinctSeeds(t, approximate)

	prior, err := predict.Prior(t.Context(), m, predict.Options{Draws: 20})
	require.NoError(t, err)
	assertDistinctSeeds(t, prior)
	assert.Equal(t, approximate.Variables(), prior.Variables()[:7])
}

func TestAProgramResumesWithTheSameSeeds(t *testing.T) {
	alone := model.New()
	alone.Derived("seed", target.Seed)
	alone.AsProgram([]string{"seed"})
	for name, m := range map[string]*model.Model{"with parameters": program(new(atomic.Int64)), "without": alone} {
		t.Run(name, func(t *testing.T) {
			options, path := mcmc.Options{Seed: 2, Chains: 2, Draws: 100}, storePath(t)
			_, err := mcmc.SampleTo(t.Context(), m, path, options)
			require.NoError(t, err)
			options.Draws = 200
			s, err := mcmc.Resume(t.Context(), m, path, options)
			require.NoError(t, err)
			stored, err := s.Load()
			require.NoError(t, err)

			whole := inMemory(t, m, options)
			assertDistinctSeeds(t, whole)
			require.NoError(t, diagnostics.Check(whole))
			assert.Equal(t, fmt.Sprint(whole.Variables()), fmt.Sprint(stored.Variables()))
			want, _ := whole.Values("seed")
			got, _ := stored.Values("seed")
			assert.Equal(t, want, got)
		})
	}
}

func TestALogDensityCannotBeRandom(t *testing.T) {
	m := model.New()
	m.Param("x", dist.Normal(target.Seed, 1))
	m.AsProgram(nil)
	_, err := mcmc.Sample(t.Context(), m, mcmc.Options{})
	require.ErrorContains(t, err, `parameter "x": only a derived value may be random`)
}

func TestAProgramWithoutParametersHasNoMode(t *testing.T) {
	m := model.New()
	m.Derived("seed", target.Seed)
	m.AsProgram(nil)
	_, err := optimize.MAP(t.Context(), m, optimize.Options{})
	require.ErrorContains(t, err, "no parameters")
	_, err = optimize.Laplace(t.Context(), m, optimize.Options{})
	require.ErrorContains(t, err, "no parameters")
	_, err = optimize.Pathfinder(t.Context(), m, optimize.Options{})
	require.ErrorContains(t, err, "no parameters")
}
