package mcmc_test

import (
	"context"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

func TestTargetESS(t *testing.T) {
	useCores(t, 4)
	tr := inMemory(t, eightSchools(), mcmc.Options{Draws: 100, TargetESS: 3000, Workers: 1})
	lowest := math.Inf(1)
	for _, row := range diagnostics.Summarize(tr).Rows {
		lowest = min(lowest, row.BulkESS, row.TailESS)
	}
	assert.GreaterOrEqual(t, lowest, 3000.0)
	assert.Less(t, lowest, 2*3000.0)
	tracetest.RequireSame(t, tr, inMemory(t, eightSchools(), mcmc.Options{Draws: 100, TargetESS: 3000}))
	tracetest.RequireSame(t, tr, inMemory(t, eightSchools(), mcmc.Options{Draws: tr.Lengths()[0]}))

	assert.Equal(t, 2000, inMemory(t, eightSchools(), mcmc.Options{Draws: 500, TargetESS: 10}).Len(), "the floor")

	for way, options := range map[string]mcmc.Options{
		"raise MaxDraws":    {Draws: 100, TargetESS: 1e6, MaxDraws: 700},
		"use mcmc.SampleTo": {Draws: 100, TargetESS: 1e6, MemoryLimit: 4 * 700 * (10 + 3 + 8) * 8},
	} {
		tr, err := mcmc.Sample(t.Context(), eightSchools(), options)
		assert.ErrorIs(t, err, mcmc.ErrLowESS)
		assert.ErrorContains(t, err, way)
		assert.Equal(t, []int{700, 700, 700, 700}, tr.Lengths())
	}
}

// The clock is synctest's, so the test takes no real time.
func TestTimeBudget(t *testing.T) {
	slow := model.FromFunc("x", 2, func(x, gradient []float64) float64 {
		time.Sleep(time.Millisecond)
		return standardNormal(x, gradient)
	})
	synctest.Test(t, func(t *testing.T) {
		const budget = 10 * time.Second
		for _, options := range []mcmc.Options{{Draws: 100_000}, {Draws: 100, MaxDraws: math.MaxInt}, {Draws: 100, TargetESS: 1e9}} {
			options.TimeBudget, options.Workers = budget, 1
			began := time.Now()
			tr := inMemory(t, slow, options)
			assert.InDelta(t, 0.95, float64(time.Since(began))/float64(budget), 0.05)
			assert.Equal(t, options.MaxDraws == 0, tr.Incomplete())
			require.Equal(t, slices.Min(tr.Lengths()), slices.Max(tr.Lengths()), "chains that share a core take turns")
			assert.Equal(t, tracetest.Bits(t, inMemory(t, slow, mcmc.Options{Draws: tr.Lengths()[0]}), 3), tracetest.Bits(t, tr, 3))
		}
		assert.False(t, inMemory(t, slow, mcmc.Options{TimeBudget: time.Hour}).Incomplete())

		path, options := storePath(t), mcmc.Options{Chains: 2, TimeBudget: 20 * time.Millisecond}
		_, err := mcmc.SampleTo(t.Context(), slow, path, options)
		assert.ErrorIs(t, err, diagnostics.ErrTooFewDraws)
		assert.NotErrorIs(t, err, context.DeadlineExceeded)
		options.TimeBudget = 0
		s, err := mcmc.Resume(t.Context(), slow, path, options)
		require.NoError(t, err)
		tracetest.RequireSame(t, inMemory(t, slow, options), s)
	})
}

func TestRunThatCannotFitIsRefusedAtOnce(t *testing.T) {
	for want, options := range map[string]mcmc.Options{
		"4 chains of 1000 draws need 672 kB, and the limit is 500 kB": {MemoryLimit: 500_000},
		"stream them to disk with mcmc.SampleTo":                      {Draws: math.MaxInt},
	} {
		tr, err := mcmc.Sample(t.Context(), eightSchools(), options)
		assert.Nil(t, tr)
		assert.ErrorIs(t, err, mcmc.ErrTooLarge)
		assert.ErrorContains(t, err, want)
	}
	_, err := mcmc.SampleTo(t.Context(), eightSchools(), storePath(t), mcmc.Options{MemoryLimit: 1})
	assert.NoError(t, err)
}
