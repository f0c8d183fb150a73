package hmc_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"math"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/hmc"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
)

func TestAChainResumesExactlyFromAnyIteration(t *testing.T) {
	for _, c := range []struct {
		density target
		config  func() hmc.Config
	}{
		{autoregression(3, 0.9), automatic}, {funnel(3), automatic}, {sharedFactor(50, 10), automatic},
		{wideTail(2), automatic}, {autoregression(3, 0.9), textbook},
	} {
		whole, pieces := newChain(t, c.density, 0, c.config()), newChain(t, c.density, 0, c.config())
		for kept := 0; kept < 20; {
			state := pieces.State()
			if state.Iterations%16 == 0 {
				saved, err := json.Marshal(state)
				require.NoError(t, err)
				state = hmc.State{}
				require.NoError(t, json.Unmarshal(saved, &state))
				var stream bytes.Buffer
				require.NoError(t, gob.NewEncoder(&stream).Encode(state))
				state = hmc.State{}
				require.NoError(t, gob.NewDecoder(&stream).Decode(&state))
			}
			var err error
			pieces, err = hmc.Resume(c.density, state, c.config())
			require.NoError(t, err)

			require.Equal(t, next(t, whole), next(t, pieces))
			require.Equal(t, whole.Position(), pieces.Position())
			if whole.Warming() {
				continue
			}
			kept++
			if kept == 10 && c.density.dim == 2 {
				whole.Retune(true)
				pieces.Retune(true)
			}
		}
		assert.Equal(t, whole.State(), pieces.State())
	}
}

func TestBadConfigsAndStatesAreRefused(t *testing.T) {
	density := autoregression(2, 0.5)
	for want, spoil := range map[string]func(*hmc.State, *hmc.Config){
		"TargetAccept":                func(_ *hmc.State, c *hmc.Config) { c.TargetAccept = 1 },
		"Warmup is -1":                func(_ *hmc.State, c *hmc.Config) { c.Warmup = -1 },
		"Cost":                        func(_ *hmc.State, c *hmc.Config) { c.Cost = math.NaN() },
		"Metric":                      func(_ *hmc.State, c *hmc.Config) { c.Metric = 9 },
		"no coordinates":              func(s *hmc.State, _ *hmc.Config) { s.Position = nil },
		"position is no":              func(s *hmc.State, _ *hmc.Config) { s.Position[0] = math.Inf(1) },
		"at the start":                func(s *hmc.State, _ *hmc.Config) { s.Position[0] = 1e200 },
		"metric":                      func(s *hmc.State, _ *hmc.Config) { s.Tuning.Metric.Kind = hmc.Dense },
		"tuning":                      func(s *hmc.State, _ *hmc.Config) { s.Tuning.TurnSteps = 9 },
		"history":                     func(s *hmc.State, _ *hmc.Config) { s.Adaptation.History.Positions = []float64{1} },
		"schedule":                    func(s *hmc.State, _ *hmc.Config) { s.Adaptation.Stage = 99 },
		"StepSize":                    func(_ *hmc.State, c *hmc.Config) { c.StepSize = -1 },
		"give 2 for a diagonal or 4":  func(_ *hmc.State, c *hmc.Config) { c.InverseMetric = []float64{1, 1, 1} },
		"variance 0 for coordinate 1": func(_ *hmc.State, c *hmc.Config) { c.InverseMetric = []float64{1, 0} },
		"positive definite":           func(_ *hmc.State, c *hmc.Config) { c.InverseMetric = []float64{1, 2, 2, 1} },
		"not symmetric":               func(_ *hmc.State, c *hmc.Config) { c.InverseMetric = []float64{1, 0.5, 0, 1} },
		"OtherStarts":                 func(_ *hmc.State, c *hmc.Config) { c.OtherStarts = [][]float64{{1}} },
		"out of range":                func(s *hmc.State, _ *hmc.Config) { s.Tuning.Tails = []hmc.Tail{{Axis: 2}} },
		"bytes":                       func(s *hmc.State, _ *hmc.Config) { s.Random = nil },
	} {
		state, config := newChain(t, density, 0, hmc.Config{}).State(), hmc.Config{}
		spoil(&state, &config)
		_, err := hmc.Resume(density, state, config)
		assert.ErrorContains(t, err, want)
	}
	_, err := hmc.NewChain(nil, []float64{0}, 0, 0, hmc.Config{})
	assert.ErrorContains(t, err, "nil")
	_, err = new(hmc.Chain).Next()
	assert.ErrorContains(t, err, "NewChain")
}

func TestAnInterruptStopsTheChainAtOnce(t *testing.T) {
	for limit := 2; limit < 2000; limit += 1 + limit/4 {
		config, calls := automatic(), 0
		config.Interrupt = new(atomic.Bool)
		chain := newChain(t, target{3, func(x, g []float64) float64 {
			calls++
			config.Interrupt.Store(calls >= limit)
			return funnel(3).f(x, g)
		}}, 0, config)
		var err error
		for err == nil {
			_, err = chain.Next()
		}
		assert.ErrorIs(t, err, hmc.ErrInterrupted)
		assert.Equal(t, limit, calls)
	}
}

func TestNoDensityBreaksWarmup(t *testing.T) {
	hostile := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e300, -1e300, 1e150, 1e-300, 0}
	rapid.Check(t, func(t *rapid.T) {
		random := stream.New(rapid.Uint64().Draw(t, "seed"), 0)
		dim := rapid.SampledFrom([]int{1, 2, 9, 50}).Draw(t, "dim")
		rate := rapid.SampledFrom([]float64{0.001, 0.1, 1}).Draw(t, "rate")
		config := automatic()
		config.MaxDepth, config.Metric = 2, hmc.MetricKind(rapid.IntRange(0, 3).Draw(t, "metric"))
		config.Warmup = rapid.SampledFrom([]int{0, 60, 60, 60}).Draw(t, "warmup")
		config.Textbook = config.Metric != hmc.LowRank && rapid.IntRange(0, 4).Draw(t, "textbook") == 0
		started := false
		chain, err := hmc.NewChain(target{dim, func(x, g []float64) float64 {
			logDensity := sharedFactor(dim, 1).f(x, g)
			if started && random.Float64() < rate {
				g[random.IntN(dim)] = hostile[random.IntN(len(hostile))]
			}
			if started && random.Float64() < rate {
				return hostile[random.IntN(len(hostile))]
			}
			started = true
			return logDensity
		}}, make([]float64, dim), 1, 0, config)
		require.NoError(t, err)
		for i := 0; err == nil && chain.Warming(); i++ {
			require.Less(t, i, 2500)
			var info hmc.Info
			if info, err = chain.Next(); err == nil {
				require.False(t, math.IsNaN(info.LogDensity-info.LogDensity))
				require.Positive(t, info.StepSize)
			}
		}
	})
}

func TestStaticJittersItsLengthAndAllocatesNothing(t *testing.T) {
	chain := warmed(t, scaledNormal(1, 2, 3), 0, hmc.Config{Kernel: hmc.Static{Steps: 10}})
	seen := map[int]bool{}
	for range 1000 {
		seen[next(t, chain).Steps] = true
	}
	assert.Len(t, seen, 11)
	assert.True(t, seen[5] && seen[15])
	assert.Zero(t, testing.AllocsPerRun(100, func() { _, _ = chain.Next() }))
}

func BenchmarkWarmup(b *testing.B) {
	for name, density := range map[string]target{
		"small": autoregression(5, 0.9), "dense": autoregression(25, 0.9), "skewed": logGamma(45, 2), "low rank": sharedFactor(800, 1),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for index := 0; b.Loop(); index++ {
				warmed(b, density, index, automatic())
			}
		})
	}
}
