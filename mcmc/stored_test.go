package mcmc_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/storage/drawstore"
	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

func storePath(t testing.TB) string { return filepath.Join(t.TempDir(), "fit.zarr") }

func inMemory(t testing.TB, m *model.Model, options mcmc.Options) *trace.Trace {
	t.Helper()
	tr, err := mcmc.Sample(t.Context(), m, options)
	require.NoError(t, err)
	return tr
}

// schoolsAsWritten has effects that are integrated out, and drawn for each kept draw.
func schoolsAsWritten() *model.Model {
	m := model.New()
	mu, tau := m.Param("mu", dist.Normal(0, 5)), m.Param("tau", dist.HalfCauchy(5))
	m.Observe("y", dist.Normal(m.Param("theta", dist.Normal(mu, tau), model.Size(8)), schoolErrors), schoolEffects)
	return m
}

// storedCases cover every way in which chains depend on each other.
func storedCases(t *testing.T, test func(t *testing.T, m *model.Model, options mcmc.Options, want *trace.Trace)) {
	for name, c := range map[string]struct {
		m       *model.Model
		options mcmc.Options
	}{
		"hierarchy":  {schoolsAsWritten(), mcmc.Options{Chains: 2, Draws: 300}},
		"whitened":   {countsOverTime(), mcmc.Options{Chains: 2, Draws: 300}},
		"both":       {heavyIntercept(), mcmc.Options{Chains: 2, Draws: 300}},
		"stranded":   {withEmptyMode(), mcmc.Options{Chains: 3, Draws: 100, ChainStarts: strandedStarts}},
		"retuned":    {model.FromFunc("x", 2, standardNormal), creeping},
		"thinned":    {schoolsAsWritten(), mcmc.Options{Chains: 2, Draws: 200, Thin: 3, Record: []string{"tau"}}},
		"target ESS": {line(dist.Flat(), 1), mcmc.Options{Chains: 2, Draws: 50, TargetESS: 700}},
	} {
		t.Run(name, func(t *testing.T) {
			// In a bubble no time passes on a busy machine, and no goroutine may be left.
			synctest.Test(t, func(t *testing.T) {
				want := inMemory(t, c.m, c.options)
				require.Equal(t, name == "stranded" || name == "retuned", want.Work()[0].Restarts > 0)
				test(t, c.m, c.options, want)
			})
		})
	}
}

func requireSameRun(t *testing.T, want *trace.Trace, s *store.Store) {
	t.Helper()
	tracetest.RequireSame(t, want, s)
	if want.Warmup() != nil {
		warmup, err := s.OpenGroup(store.Warmup)
		require.NoError(t, err)
		tracetest.RequireSame(t, want.Warmup(), warmup)
	}
}

func TestStoredRunHasTheSameDraws(t *testing.T) {
	storedCases(t, func(t *testing.T, m *model.Model, options mcmc.Options, want *trace.Trace) {
		path := storePath(t)
		s, err := mcmc.SampleTo(t.Context(), m, path, options)
		require.NoError(t, err)
		requireSameRun(t, want, s)

		_, err = mcmc.SampleTo(t.Context(), m, path, options)
		assert.ErrorIs(t, err, fs.ErrExist)
		options.Progress = func(mcmc.Progress) { t.Error("a finished run has nothing to do") }
		s, err = mcmc.Resume(t.Context(), m, path, options)
		require.NoError(t, err)
		tracetest.RequireSame(t, want, s)
	})
}

func TestCancelledRunLosesNothing(t *testing.T) {
	storedCases(t, func(t *testing.T, m *model.Model, options mcmc.Options, want *trace.Trace) {
		path, iterations, stops, uninterrupted := storePath(t), 0, 0, 0
		counted := options
		counted.Progress = func(mcmc.Progress) { uninterrupted++ }
		inMemory(t, m, counted)
		require.NoError(t, mcmc.Prepare(m, path, options))
		for {
			before, err := store.Open(path)
			require.NoError(t, err)
			options, err := mcmc.OptionsOf(before)
			require.NoError(t, err)
			ctx, cancel := context.WithCancel(t.Context())
			options.Progress = func(mcmc.Progress) {
				if iterations++; iterations%97 == 1 {
					cancel()
				}
			}
			s, err := mcmc.Resume(ctx, m, path, options)
			cancel()
			if err == nil {
				requireSameRun(t, want, s)
				break
			}
			require.ErrorIs(t, err, context.Canceled)
			stops++
		}
		assert.Greater(t, stops, 5)
		assert.Equal(t, uninterrupted, iterations, "iterations made twice")
	})
}

func TestChainsAdvanceApart(t *testing.T) {
	storedCases(t, func(t *testing.T, m *model.Model, options mcmc.Options, want *trace.Trace) {
		for _, together := range []bool{false, true} {
			path := storePath(t)
			require.NoError(t, mcmc.Prepare(m, path, options))
			done := make([]bool, options.Chains)
			for round := 0; slices.Contains(done, false); round++ {
				require.Less(t, round, 12)
				var wg sync.WaitGroup
				for c := range done {
					wg.Go(func() {
						var err error
						done[c], err = mcmc.Advance(t.Context(), m, path, c, options)
						assert.NoError(t, err)
					})
					if !together {
						wg.Wait()
					}
				}
				wg.Wait()
				if round == 0 && options.Chains > 1 {
					s, err := store.Open(path)
					require.NoError(t, err)
					require.Zero(t, s.Len(), "no chain runs on alone after warm-up")
				}
			}
			s, err := store.Open(path)
			require.NoError(t, err)
			requireSameRun(t, want, s)
			_, err = mcmc.Advance(t.Context(), m, path, options.Chains, options)
			assert.ErrorContains(t, err, "no chain")
		}
	})
}

func TestExtending(t *testing.T) {
	m, path := line(dist.Flat(), 1), storePath(t)
	options := mcmc.Options{Chains: 2, Draws: 100, Store: mcmc.StoreOptions{Attributes: map[string]string{"formula": "y ~ x"}}}
	_, err := mcmc.SampleTo(t.Context(), m, path, options)
	require.NoError(t, err)
	want := inMemory(t, m, mcmc.Options{Chains: 2, Draws: 250})
	for _, draws := range []int{250, 0, 120} {
		s, err := mcmc.Resume(t.Context(), m, path, mcmc.Options{Chains: 2, Draws: draws})
		require.NoError(t, err)
		tracetest.RequireSame(t, want, s)
		assert.Equal(t, "y ~ x", s.Attributes()["formula"])
		observed, err := s.Observed()
		require.NoError(t, err)
		assert.Equal(t, progression, observed[0].Values)
	}
}

func TestAnotherRunIsRefusedWithTheDifference(t *testing.T) {
	build := func(element int, scale float64) *model.Model {
		m := line(dist.Flat(), 1)
		extra := m.Param("extra", dist.Normal(0, 1), model.Size(2))
		m.Derived("one", extra.At(element))
		m.AddLogPrior("own", autodiff.Func("f", func(x, gradient []float64) float64 {
			gradient[0] = scale
			return scale * x[0]
		}, extra))
		return m
	}
	m, path := build(0, 1), storePath(t)
	require.NoError(t, mcmc.Prepare(m, path, mcmc.Options{Seed: 1}))
	nudged := slices.Clone(progression)
	nudged[3] = math.Nextafter(nudged[3], 0)
	for want, c := range map[string]struct {
		m       *model.Model
		options mcmc.Options
	}{
		`run: Seed is 0, but was 1$`:                         {m, mcmc.Options{}},
		`Chains is 2, but was 4; Sampler is NUTS, but was a`: {m, mcmc.Options{Seed: 1, Chains: 2, Sampler: mcmc.NUTS}},
		`Start is map\[slope:\[1\]\]`:                        {m, mcmc.Options{Seed: 1, Start: values{"slope": {1}}}},
		`run: the observed data "y" has changed$`:            {m.With(model.Set("y", nudged)), mcmc.Options{Seed: 1}},
		`run: the data "x" has changed$`:                     {m.With(model.Set("x", nudged)), mcmc.Options{Seed: 1}},
		`prior of "sigma" has changed.*of "extra" is gone`:   {line(dist.Flat(), 2), mcmc.Options{Seed: 1}},
		`the derived value "one" has changed$`:               {build(1, 1), mcmc.Options{Seed: 1}},
		`at a test point the log density is`:                 {build(0, 2), mcmc.Options{Seed: 1}},
	} {
		_, err := mcmc.Resume(t.Context(), c.m, path, c.options)
		require.ErrorIs(t, err, mcmc.ErrMismatch, want)
		assert.Regexp(t, want, err.Error())
	}

	fromZero := mcmc.Options{Chains: 1, Draws: 10, Start: values{"extra": {0, 0}}, Store: mcmc.StoreOptions{Overwrite: true}}
	require.NoError(t, mcmc.Prepare(m, path, fromZero))
	for _, other := range []*model.Model{build(1, 1), build(0, 2)} {
		_, err := mcmc.Resume(t.Context(), other, path, fromZero)
		assert.ErrorIs(t, err, mcmc.ErrMismatch, "a start of zeros hides no change")
	}

	_, err := mcmc.Resume(t.Context(), m, storePath(t), mcmc.Options{})
	assert.ErrorIs(t, err, fs.ErrNotExist)
	require.NoError(t, store.Save(path, inMemory(t, m, mcmc.Options{}), store.Options{Overwrite: true}))
	_, err = mcmc.Resume(t.Context(), m, path, mcmc.Options{})
	assert.ErrorContains(t, err, "no checkpoints")
}

func TestOtherKernelsAreRefusedUnlessAllowed(t *testing.T) {
	m, path := line(dist.Flat(), 1), storePath(t)
	s, err := mcmc.SampleTo(t.Context(), m, path, mcmc.Options{Chains: 1, Draws: 200})
	require.NoError(t, err)
	w, err := (*drawstore.Group)(&s.Group).Writer(0)
	require.NoError(t, err)
	moved := w.Resumed()
	moved.Note = []byte(strings.Replace(string(moved.Note), `"kernels":"`, `"kernels":"other`, 1))
	require.NoError(t, w.Commit(moved))
	require.NoError(t, w.Close())

	options := mcmc.Options{Chains: 1, Draws: 300}
	_, err = mcmc.Resume(t.Context(), m, path, options)
	assert.ErrorIs(t, err, mcmc.ErrMismatch)
	assert.ErrorContains(t, err, "ran on the kernels other")
	options.Store.MixKernels = true
	_, err = mcmc.Resume(t.Context(), m, path, options)
	assert.NoError(t, err)
}

func TestRefusedCheckpointLeavesItsWriterAlone(t *testing.T) {
	m, path, options := line(dist.Flat(), 1), storePath(t), mcmc.Options{Chains: 1}
	require.NoError(t, mcmc.Prepare(m, path, options))
	s, err := store.Open(path)
	require.NoError(t, err)
	w, err := (*drawstore.Group)(&s.Group).Writer(0)
	require.NoError(t, err)
	state := []byte("cut")
	require.NoError(t, w.Commit(drawstore.Checkpoint{State: state}))
	require.NoError(t, w.Wait())

	_, err = mcmc.Resume(t.Context(), m, path, options)
	assert.ErrorIs(t, err, store.ErrCorrupt)
	require.NoError(t, w.Commit(drawstore.Checkpoint{State: state}))
	assert.NoError(t, w.Close())
}

func TestResumeTakesOverFromAPausedRun(t *testing.T) {
	m, path, options := line(dist.Flat(), 1), storePath(t), mcmc.Options{Chains: 2, Draws: 300, Workers: 1}
	paused := options
	paused.Progress = func(p mcmc.Progress) {
		if p.Chain == 0 && p.Draws == 100 {
			_, err := mcmc.Resume(t.Context(), m, path, options)
			assert.NoError(t, err)
		}
	}
	s, err := mcmc.SampleTo(t.Context(), m, path, paused)
	assert.ErrorIs(t, err, store.ErrTakenOver)
	tracetest.RequireSame(t, inMemory(t, m, options), s)
}

func TestCheckpointsAreVisibleDuringWarmup(t *testing.T) {
	m, path := line(dist.Flat(), 1), storePath(t)
	options := mcmc.Options{Chains: 1, Warmup: 5000, Draws: 200, Store: mcmc.StoreOptions{CheckpointEvery: time.Millisecond}}
	seen := 0
	options.Progress = func(p mcmc.Progress) {
		if p.Warming && seen == 0 {
			time.Sleep(time.Millisecond)
			s, err := store.Open(path)
			require.NoError(t, err)
			seen = s.Work()[0].WarmupIterations
		}
	}
	_, err := mcmc.SampleTo(t.Context(), m, path, options)
	require.NoError(t, err)
	assert.Positive(t, seen)
}

func TestFailedWriteStopsTheRunAndResumes(t *testing.T) {
	m, options := line(dist.Flat(), 1), mcmc.Options{Chains: 2, Draws: 200}
	want := inMemory(t, m, options)
	defer durable.Intercept.Store(nil)
	for _, failAt := range []int64{1, 30, 70, 120} {
		path := storePath(t)
		require.NoError(t, mcmc.Prepare(m, path, options))
		var steps atomic.Int64
		fail := func(string, string) error {
			if steps.Add(1) >= failAt {
				return syscall.ENOSPC
			}
			return nil
		}
		durable.Intercept.Store(&fail)
		s, err := mcmc.Resume(t.Context(), m, path, options)
		durable.Intercept.Store(nil)
		require.ErrorIs(t, err, syscall.ENOSPC, fmt.Sprint(failAt))
		require.NoError(t, s.Verify())

		s, err = mcmc.Resume(t.Context(), m, path, options)
		require.NoError(t, err)
		tracetest.RequireSame(t, want, s)
		left, err := os.ReadDir(filepath.Join(path, ".kurumi", "posterior"))
		require.NoError(t, err)
		assert.Len(t, left, 3, "a layout and two manifests")
	}
}

// In a bubble only the gradients take time, so this counts how long workers are idle.
func TestWaitingForOtherChainsIdlesNoWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var gradients atomic.Int64
		m := model.FromFunc("x", 1, func(x, gradient []float64) float64 {
			gradients.Add(1)
			time.Sleep(time.Microsecond)
			gradient[0] = -x[0]
			return -x[0] * x[0] / 2
		})
		began := time.Now()
		_, err := mcmc.SampleTo(t.Context(), m, storePath(t), mcmc.Options{Chains: 4, Workers: 2, Warmup: 100, Draws: 2000})
		require.NoError(t, err)
		// If the last chain to warm up went on alone, it would be three quarters.
		assert.Less(t, float64(time.Since(began).Microseconds())/float64(gradients.Load()), 0.625)
	})
}

// Each of these draws fills a block, so every iteration ends with a write under way.
func TestRunThatKeepsTheDiskBusyStillCheckpoints(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, path := model.New(), storePath(t)
		m.Derived("wide", m.Param("x", dist.Normal(0, 1)).Add(m.Data("grid", make([]float64, 530_000))))
		slow := func(step, _ string) error { //nolint:unparam // Intercept fixes its type.
			if step == "sync" {
				time.Sleep(200 * time.Millisecond)
			}
			return nil
		}
		options := mcmc.Options{Chains: 1, Warmup: 10, Draws: 12, Store: mcmc.StoreOptions{OmitData: true, CheckpointEvery: time.Second}}
		require.NoError(t, mcmc.Prepare(m, path, options))
		durable.Intercept.Store(&slow)
		defer durable.Intercept.Store(nil)
		options.Progress = func(p mcmc.Progress) {
			if p.Draws == options.Draws {
				s, err := store.Open(path)
				assert.NoError(t, err)
				assert.Greater(t, s.Len(), options.Draws/2, "the draws that a kill would spare")
			}
		}
		_, err := mcmc.Resume(t.Context(), m, path, options)
		require.ErrorIs(t, err, diagnostics.ErrTooFewDraws)
	})
}

// zarrDraws returns the number of draws that a file of Zarr's metadata gives "slope".
func zarrDraws(t *testing.T, path, file string) int {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path, file))
	require.NoError(t, err)
	var found struct {
		Shape    []int
		Metadata map[string]struct{ Shape []int }
	}
	require.NoError(t, json.Unmarshal(text, &found))
	return append(found.Shape, found.Metadata["posterior/slope/.zarray"].Shape...)[1]
}

func requireShown(t *testing.T, path string, draws int) {
	t.Helper()
	require.Equal(t, draws, zarrDraws(t, path, ".zmetadata"))
	require.Equal(t, draws, zarrDraws(t, path, "posterior/slope/.zarray"))
}

func TestRunIsShownThoughItsLastChainWasTakenOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, path, options := line(dist.Flat(), 1), storePath(t), mcmc.Options{Chains: 2, Warmup: 100, Draws: 100, Workers: 1}
		require.NoError(t, mcmc.Prepare(m, path, options))
		for chain := range options.Chains {
			_, err := mcmc.Advance(t.Context(), m, path, chain, options)
			require.NoError(t, err)
		}
		paused := options
		paused.Progress = func(p mcmc.Progress) {
			if p.Chain == 0 && p.Draws == 1 {
				done, err := mcmc.Advance(t.Context(), m, path, 1, options)
				assert.NoError(t, err)
				assert.True(t, done)
			}
			synctest.Wait() // Chain 0 closes first.
		}
		s, err := mcmc.Resume(t.Context(), m, path, paused)
		require.ErrorIs(t, err, store.ErrTakenOver)
		require.False(t, s.Incomplete())
		requireShown(t, path, options.Draws)
	})
}

func TestZarrReadersSeeWhatAllChainsHave(t *testing.T) {
	m, random := line(dist.Flat(), 1), stream.New(1, 0)
	for _, options := range []mcmc.Options{{Chains: 3, Draws: 150}, {Chains: 3, Draws: 50, TargetESS: 700}} {
		path := storePath(t)
		require.NoError(t, mcmc.Prepare(m, path, options))
		for done := make([]bool, options.Chains); slices.Contains(done, false); {
			ctx, cancel := context.WithCancel(t.Context())
			left := random.IntN(300)
			options.Progress = func(mcmc.Progress) {
				if left--; left == 0 {
					cancel()
				}
			}
			var err error
			if chain := random.IntN(options.Chains + 1); chain < options.Chains {
				done[chain], err = mcmc.Advance(ctx, m, path, chain, options)
			} else {
				_, err = mcmc.Resume(ctx, m, path, options)
			}
			if cancel(); err != nil {
				require.ErrorIs(t, err, context.Canceled)
			}
			s, err := store.Open(path)
			require.NoError(t, err)
			requireShown(t, path, slices.Min(s.Lengths()))
		}
	}
}
