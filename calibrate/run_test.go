package calibrate_test

import (
	"context"
	"encoding/json"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/calibrate"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
)

func ranked(q calibrate.Quantity) (total int) {
	for _, count := range q.Counts {
		total += count
	}
	return total
}

func TestResultsDependOnlyOnTheSeed(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	run := func(seed uint64, workers int) *calibrate.Result {
		result, err := calibrate.Run(t.Context(), build(located(1)), calibrate.Options{Replications: 20, Seed: seed, Workers: workers, Fit: brief})
		require.NoError(t, err)
		return result
	}
	assert.Equal(t, run(1, 1), run(1, 4))
	assert.NotEqual(t, run(1, 4), run(2, 4))
}

func TestCancellingKeepsTheReplicationsMade(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := calibrate.Run(ctx, build(located(1)), calibrate.Options{Replications: math.MaxInt, Fit: brief, Progress: func(done, _ int) {
		if done == 7 {
			cancel()
		}
	}})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 7, result.Replications)
	assert.Equal(t, 7, ranked(result.Quantities[0]))
	assert.Empty(t, result.Failed)
}

func TestFailedFitsAreCountedAndCanBeRepeated(t *testing.T) {
	positive := build(func(m *model.Model) {
		m.Observe("y", dist.LogNormal(m.Param("mu", dist.Normal(0, 1)), 1), ones(10))
	})
	simulator := build(located(1))
	result, err := calibrate.Run(t.Context(), positive, calibrate.Options{Replications: 20, Simulator: simulator, Fit: brief})
	require.ErrorIs(t, err, mcmc.ErrUnreliable)
	require.NotEmpty(t, result.Failed)
	assert.Equal(t, 20, len(result.Failed)+ranked(result.Quantities[0]))
	assert.Contains(t, result.String(), "Failed fits")
	text, err := json.Marshal(result)
	require.NoError(t, err)
	assert.Contains(t, string(text), "LogNormal")

	for _, problem := range result.Failed {
		simulation, err := predict.Prior(t.Context(), simulator, predict.Options{Draws: 1, Seed: problem.Seed})
		require.NoError(t, err)
		y, err := simulation.Draws("y")
		require.NoError(t, err)
		assert.Error(t, positive.With(model.Set("y", y[0])).Err())
	}
}

func TestSlowFitsAreLengthenedAndThenReported(t *testing.T) {
	options := calibrate.Options{Replications: 5, Fit: mcmc.Options{Chains: 2, Draws: 200, Warmup: 3, MaxDepth: 1, TargetAccept: 0.999}}
	ridge := build(func(m *model.Model) {
		m.Observe("y", dist.Normal(m.Param("a", dist.Normal(0, 1), model.Size(2)).Sum(), 0.01), ones(10))
	})
	result, err := calibrate.Run(t.Context(), ridge, options)
	require.ErrorIs(t, err, mcmc.ErrUnreliable)
	assert.Len(t, result.Unreliable, 5)
	assert.Equal(t, 5, ranked(result.Quantities[0]))

	options.Fit = mcmc.Options{Chains: 1, Draws: 98}
	result, _ = calibrate.Run(t.Context(), build(located(1)), options)
	assert.Empty(t, result.Failed)
}

func TestPanicsBecomeErrors(t *testing.T) {
	_, err := calibrate.Run(t.Context(), build(located(1)), calibrate.Options{Fit: brief, Progress: func(int, int) { panic("no") }})
	assert.ErrorAs(t, err, new(*mcmc.PanicError))

	for _, fail := range []func(){func() { panic("no") }, runtime.Goexit} {
		m := build(func(m *model.Model) {
			failing := func(x float64) float64 { fail(); return x }
			m.Observe("y", dist.Normal(m.Param("mu", dist.Normal(0, 1)).Map("failing", failing, failing), 1), ones(10))
		})
		result, err := calibrate.Run(t.Context(), m, calibrate.Options{Replications: 3, Simulator: build(located(1))})
		require.Error(t, err)
		assert.Len(t, result.Failed, 3)
		assert.Contains(t, result.String(), "Nothing was ranked")
	}
}

func TestMistakesAreNamed(t *testing.T) {
	sound := build(located(1))
	for want, c := range map[string]struct {
		m       *model.Model
		options calibrate.Options
	}{
		"model is nil":       {},
		"Replications":       {sound, calibrate.Options{Replications: -1}},
		"Workers is -1":      {sound, calibrate.Options{Workers: -1}},
		"FalseAlarmRate":     {sound, calibrate.Options{FalseAlarmRate: math.NaN()}},
		"Fit takes no Seed":  {sound, calibrate.Options{Fit: mcmc.Options{Seed: 1}}},
		"Chains":             {sound, calibrate.Options{Fit: mcmc.Options{Chains: -1}}},
		`"log_sigma"`:        {m: build(byHand(true))},
		`"y" has one shape`:  {sound, calibrate.Options{Simulator: build(scaled)}},
		`no observation "y"`: {sound, calibrate.Options{Simulator: build(func(m *model.Model) { m.Param("mu", dist.Normal(0, 1)) })}},
		"of the same name":   {build(func(m *model.Model) { m.Param("other", dist.Normal(0, 1)) }), calibrate.Options{Simulator: sound}},
		"use dist.Censored": {m: build(func(m *model.Model) {
			m.Observe("y", dist.RightCensored(dist.Exponential(m.Param("rate", dist.Gamma(2, 2))), []bool{true, false}), ones(2))
		})},
		"give them to Observe": {m: build(func(m *model.Model) {
			m.ObserveExpr("y", dist.Normal(m.Param("mu", dist.Normal(0, 1)), 1), m.Data("series", ones(3)))
		})},
	} {
		result, err := calibrate.Run(t.Context(), c.m, c.options)
		assert.Nil(t, result, want)
		assert.ErrorContains(t, err, want)
	}
}
