package mcmc_test

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

func useCores(t *testing.T, n int) {
	before := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func chainsOf(t *testing.T, m *model.Model, name string, options mcmc.Options) [][]float64 {
	tr, err := mcmc.Sample(t.Context(), m, options)
	require.NoError(t, err)
	chains, err := tr.Chains(name)
	require.NoError(t, err)
	return chains
}

func TestDrawsDependOnlyOnSeedAndChain(t *testing.T) {
	useCores(t, 1)
	want := chainsOf(t, eightSchools(), "tau", mcmc.Options{})
	for i := range want {
		for j := range i {
			assert.NotEqual(t, want[i][0], want[j][0])
		}
	}
	useCores(t, 8)
	for _, workers := range []int{0, 1, 3, 100} {
		assert.Equal(t, want, chainsOf(t, eightSchools(), "tau", mcmc.Options{Workers: workers}))
	}
	assert.Equal(t, want[:2], chainsOf(t, eightSchools(), "tau", mcmc.Options{Chains: 2}))
	assert.NotEqual(t, want[1], chainsOf(t, eightSchools(), "tau", mcmc.Options{Seed: 1})[0])
}

// A synctest bubble fails if any goroutine is left waiting when it ends.
func TestSplittingRowsChangesNoDrawAndLeavesNoGoroutine(t *testing.T) {
	useCores(t, 4)
	random, xs, ys := stream.New(1, 0), make([]float64, 40_000), make([]float64, 40_000)
	for i := range xs {
		xs[i], ys[i] = random.NormFloat64(), float64(random.IntN(2))
	}
	m := model.New()
	m.Observe("y", dist.BernoulliLogit(m.Param("b", dist.Normal(0, 1)).Mul(m.Data("x", xs))), ys)
	synctest.Test(t, func(t *testing.T) {
		assert.Equal(t,
			chainsOf(t, m, "b", mcmc.Options{Chains: 1, Draws: 200, Workers: 1}),
			chainsOf(t, m, "b", mcmc.Options{Chains: 1, Draws: 200, Workers: 4}))
	})
}

func TestProgressCountsEveryIterationOneAtATime(t *testing.T) {
	useCores(t, 4)
	var inside atomic.Int32
	last := make([]mcmc.Progress, 4)
	_, err := mcmc.SampleFunc(t.Context(), 2, standardNormal, mcmc.Options{Warmup: 100, Draws: 200, Progress: func(p mcmc.Progress) {
		assert.EqualValues(t, 1, inside.Add(1))
		runtime.Gosched()
		before := last[p.Chain]
		assert.Equal(t, before.Warmup+before.Draws+1, p.Warmup+p.Draws)
		assert.Equal(t, p.Warmup < 100, p.Warming)
		last[p.Chain] = p
		inside.Add(-1)
	}})
	require.NoError(t, err)
	assert.Equal(t, mcmc.Progress{Chain: 3, Warmup: 100, Draws: 200}, last[3])
}

func TestCancellingKeepsExactlyTheDrawsMade(t *testing.T) {
	options := mcmc.Options{Chains: 3, Draws: 130, Workers: 1}
	whole := chainsOf(t, line(dist.Flat(), 1), "slope", options)

	ctx, cancel := context.WithCancelCause(t.Context())
	enough := errors.New("enough")
	options.Progress = func(p mcmc.Progress) {
		if p.Chain == 1 && p.Draws == 40 {
			cancel(enough)
		}
	}
	tr, err := mcmc.Sample(ctx, line(dist.Flat(), 1), options)
	assert.ErrorIs(t, err, context.Canceled)
	assert.ErrorIs(t, err, enough)
	assert.True(t, tr.Incomplete())
	require.Equal(t, []int{130, 40, 0}, tr.Lengths())
	got, err := tr.Values("slope")
	require.NoError(t, err)
	assert.Equal(t, append(whole[0], whole[1][:40]...), got)

	tr, err = mcmc.Sample(ctx, line(dist.Flat(), 1), options)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, []int{0, 0, 0}, tr.Lengths())
}

// The clock is synctest's, so the test takes no real time.
func TestCancellingStopsWithinAGradient(t *testing.T) {
	slow := func(x, gradient []float64) float64 {
		time.Sleep(time.Second)
		// A ridge that a diagonal metric needs long trees for.
		across, along := 1e3*(x[0]-x[1]), x[0]+x[1]
		gradient[0], gradient[1] = -1e3*across-along, 1e3*across-along
		return -(across*across + along*along) / 2
	}
	for _, limit := range []time.Duration{5, 100, 1000, 20_000} {
		synctest.Test(t, func(t *testing.T) {
			deadline := time.Now().Add(limit*time.Second + time.Millisecond)
			ctx, cancel := context.WithDeadline(t.Context(), deadline)
			defer cancel()
			_, err := mcmc.SampleFunc(ctx, 2, slow, mcmc.Options{Metric: mcmc.Diagonal, Warmup: 50})
			assert.ErrorIs(t, err, context.DeadlineExceeded)
			assert.Less(t, time.Since(deadline), time.Second)
		})
	}
}
