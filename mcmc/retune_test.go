package mcmc_test

import (
	"context"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// ring has a radius of 10.
func ring(width float64) func(x, gradient []float64) float64 {
	return func(x, gradient []float64) float64 {
		radius := math.Hypot(x[0], x[1])
		pull := (10 - radius) / (width * width)
		gradient[0], gradient[1] = pull*x[0]/radius, pull*x[1]/radius
		return -pull * (10 - radius) / 2
	}
}

// shortSighted mixes slowly if its trajectories may take only a step or two.
func shortSighted() *model.Model { return model.FromFunc("x", 2, ring(0.5)) }

// creeping makes the second coordinate of a standard normal a random walk, which takes
// about 50 iterations to cross it.
var creeping = mcmc.Options{Chains: 2, Draws: 300, MaxDepth: 1, InverseMetric: []float64{2, 0.12}, KeepWarmup: true}

func TestASlowFitRetunesAndCountsAllItsWork(t *testing.T) {
	var calls atomic.Int64
	m := model.FromFunc("x", 2, func(x, gradient []float64) float64 {
		calls.Add(1)
		return standardNormal(x, gradient)
	})
	tr := inMemory(t, m, mcmc.Options{MaxDepth: creeping.MaxDepth, InverseMetric: creeping.InverseMetric})
	assert.Equal(t, []int{1000, 1000, 1000, 1000}, tr.Lengths())
	var family mctest.Family
	family.Trace(tr, "x[1]", mctest.Reference{SD: 1})
	assert.NoError(t, family.Err())

	counted := 0
	for chain, work := range tr.Work() {
		assert.Positive(t, work.Restarts)
		assert.Greater(t, work.WarmupIterations, 1000)
		counted += work.WarmupGradients + work.SamplingGradients
		stats, err := tr.Stats(chain)
		require.NoError(t, err)
		for _, s := range stats {
			work.SamplingGradients -= s.Steps
			require.LessOrEqual(t, s.TreeDepth, 1, "the user's limit holds")
		}
		assert.Zero(t, work.SamplingGradients)
	}
	assert.EqualValues(t, calls.Load(), counted)
}

func TestDivergencesAreRetunedAway(t *testing.T) {
	// Above 2.5 the curvature is 10⁶, which the smallest of the usual steps cannot follow.
	cliff := func(x, gradient []float64) float64 {
		over := max(0, x[0]-2.5)
		gradient[0] = -x[0] - 1e6*over
		return -(x[0]*x[0] + 1e6*over*over) / 2
	}
	tr, err := mcmc.SampleFunc(t.Context(), 1, cliff, mcmc.Options{Warmup: 100})
	require.NoError(t, err)
	require.Positive(t, diagnostics.Divergences(tr))

	tr, err = mcmc.SampleFunc(t.Context(), 1, cliff, mcmc.Options{})
	require.NoError(t, err)
	assert.Zero(t, diagnostics.Divergences(tr))
	assert.Positive(t, tr.Work()[0].Restarts)
}

func TestATuningThatIsGivenIsNotRetuned(t *testing.T) {
	for _, options := range []mcmc.Options{{Warmup: 200}, {StepSize: 0.1}, {Sampler: mcmc.TextbookNUTS}} {
		options.MaxDepth = 1
		counts, err := restarts(t, shortSighted(), options)
		assert.Equal(t, []int{0, 0, 0, 0}, counts)
		assert.ErrorIs(t, err, mcmc.ErrUnreliable)
	}
}

func TestRetuningHasABound(t *testing.T) {
	// A ring so thin that one step at a time never gets round it.
	tr, err := mcmc.SampleFunc(t.Context(), 2, ring(0.01), mcmc.Options{MaxDepth: 1, Start: values{"x": {10, 0}}})
	require.ErrorIs(t, err, mcmc.ErrUnreliable)
	assert.ErrorContains(t, err, "after retuning twice")
	for _, work := range tr.Work() {
		assert.Equal(t, 2, work.Restarts)
		assert.Less(t, work.WarmupIterations, 3*1800+1000+32_000)
	}
}

// In a bubble only the gradients take time.
func TestDrawsAreNotDiscardedWithoutTimeForOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := model.FromFunc("x", 2, func(x, gradient []float64) float64 {
			time.Sleep(time.Microsecond)
			return ring(0.5)(x, gradient)
		})
		began, firstAttempt := time.Now(), time.Duration(0)
		options := mcmc.Options{MaxDepth: 1, Workers: 1, TimeBudget: time.Hour, Progress: func(p mcmc.Progress) {
			if p.Restarts == 0 {
				firstAttempt = time.Since(began)
			}
		}}
		tr, _ := mcmc.Sample(t.Context(), m, options)
		assert.Positive(t, tr.Work()[0].Restarts)

		options.TimeBudget = 3 * firstAttempt / 2
		tr, _ = mcmc.Sample(t.Context(), m, options)
		assert.Equal(t, 4000, tr.Len())
		assert.Zero(t, tr.Work()[0].Restarts)

		ctx, cancel := context.WithTimeout(t.Context(), options.TimeBudget)
		defer cancel()
		options.TimeBudget = 0
		tr, _ = mcmc.Sample(ctx, m, options)
		assert.Equal(t, 4000, tr.Len())
	})
}

func TestAReaderIsToldThatItsDrawsWereDiscarded(t *testing.T) {
	m, path, options := model.FromFunc("x", 2, standardNormal), storePath(t), creeping
	options.Workers = 1
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	early := options
	early.Progress = func(p mcmc.Progress) {
		if p.Draws == 100 {
			cancel()
		}
	}
	first, err := mcmc.SampleTo(ctx, m, path, early)
	require.ErrorIs(t, err, context.Canceled)
	require.NoError(t, first.Verify())

	s, err := mcmc.Resume(t.Context(), m, path, options)
	require.NoError(t, err)
	require.Positive(t, s.Work()[0].Restarts)
	assert.NoError(t, s.Verify())
	assert.ErrorIs(t, first.Verify(), store.ErrRewound)
}

// A chain can leave the lesser branch of this hyperbola, but seldom comes back.
func TestRetuningDoesNotHideAMode(t *testing.T) {
	m := model.New()
	product := m.Param("a", dist.Normal(2, 1.5)).Mul(m.Param("b", dist.Normal(3, 3)))
	m.Observe("y", dist.Normal(product, 0.5), []float64{2})
	starts, lost := []values{{"a": {1}, "b": {2}}, {"a": {-1}, "b": {-2}}}, 0
	for seed := range uint64(20) {
		tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed, Chains: 2, Draws: 100, ChainStarts: starts})
		if err != nil && strings.Contains(err.Error(), "before retuning chain 1 stayed near -") {
			lost++
			assert.ErrorIs(t, err, mcmc.ErrUnreliable)
			assert.Positive(t, tr.Work()[1].Restarts)
		}
	}
	assert.Positive(t, lost)
}
