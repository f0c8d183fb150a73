package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/testing/cputime"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// peakBytes returns the most memory that the Go runtime holds while f runs.
func peakBytes(f func()) (peak uint64) {
	debug.FreeOSMemory()
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for running := true; running; {
		select {
		case <-done:
			running = false
		case <-time.After(20 * time.Millisecond):
		}
		metrics.Read(samples)
		peak = max(peak, samples[0].Value.Uint64()-samples[1].Value.Uint64())
	}
	return peak
}

// A destination fits a model with default options.
type destination func(b *testing.B, m *model.Model) (trace.Draws, error)

func toMemory(b *testing.B, m *model.Model) (trace.Draws, error) {
	return mcmc.Sample(b.Context(), m, mcmc.Options{})
}

// toStore keeps the draws, which take 32 kB for each element, out of the memory that is measured.
func toStore(b *testing.B, m *model.Model) (trace.Draws, error) {
	return mcmc.SampleTo(b.Context(), m, filepath.Join(b.TempDir(), "fit.zarr"), mcmc.Options{})
}

// benchmarkFit measures building and fitting a model, but not its summary.
func benchmarkFit(b *testing.B, fit destination, build func() *model.Model) {
	var draws trace.Draws
	var err error
	var spent time.Duration
	var peak uint64
	for b.Loop() {
		draws = nil
		peak = peakBytes(func() {
			start := cputime.Used()
			draws, err = fit(b, build())
			spent = cputime.Used() - start
		})
	}
	require.NoError(b, err, "after %v of CPU time and %d MB", spent, peak/1e6)
	summary := diagnostics.Summarize(draws)
	ess, _ := mctest.LeastESS(summary.Rows)
	divergences := 0
	for _, chain := range summary.Chains {
		divergences += chain.Divergences
	}
	b.ReportMetric(spent.Seconds(), "core-s")
	b.ReportMetric(float64(peak)/1e6, "MB-peak")
	b.ReportMetric(ess, "ESS")
	b.ReportMetric(ess/spent.Seconds(), "ESS/core-s")
	b.ReportMetric(float64(divergences), "divergences")
}

func regression(data *table.Table, text, family string) func() *model.Model {
	return func() *model.Model {
		return must.Get(formula.Build(data, text, formula.Options{Family: family})).Model
	}
}

// grouped puts rows in groups at random. The groups differ in level and, by slopeSD, in slope.
// The response y is normal, and hit says whether it is positive.
func grouped(rows, groups int, slopeSD float64) *table.Table {
	r := rand.New(rand.NewPCG(1, 0))
	level := make([]float64, groups)
	slope := make([]float64, groups)
	for g := range groups {
		level[g] = r.NormFloat64()
		slope[g] = 1 + slopeSD*(0.6*level[g]+0.8*r.NormFloat64())
	}
	var group, x, y []float64
	hit := make([]float64, rows)
	for i := range rows {
		g := r.IntN(groups)
		group = append(group, float64(g))
		x = append(x, r.NormFloat64())
		y = append(y, level[g]+slope[g]*x[i]+r.NormFloat64())
		if y[i] > 0 {
			hit[i] = 1
		}
	}
	return must.Get(table.New(table.Numbers("g", group), table.Numbers("x", x), table.Numbers("y", y), table.Numbers("hit", hit)))
}

func atEachSize(b *testing.B, benchmark func(b *testing.B, size int)) {
	for _, size := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint("size=", size), func(b *testing.B) { benchmark(b, size) })
	}
}

func BenchmarkNormalGroups(b *testing.B) {
	atEachSize(b, func(b *testing.B, groups int) {
		benchmarkFit(b, toStore, regression(grouped(10*groups, groups, 0), "y ~ x + (1|g)", "gaussian"))
	})
}

func BenchmarkLogisticGroups(b *testing.B) {
	atEachSize(b, func(b *testing.B, groups int) {
		benchmarkFit(b, toStore, regression(grouped(10*groups, groups, 0), "hit ~ x + (1|g)", "bernoulli"))
	})
}

func BenchmarkTimeSteps(b *testing.B) {
	atEachSize(b, func(b *testing.B, steps int) {
		r := rand.New(rand.NewPCG(1, 0))
		y := make([]float64, steps)
		level := 0.0
		for i := range y {
			level += 0.2 * r.NormFloat64()
			y[i] = level + r.NormFloat64()
		}
		benchmarkFit(b, toStore, func() *model.Model {
			m := model.New()
			walk := dist.GaussianRandomWalk(0, m.Param("step", dist.HalfNormal(1)), dist.Normal(0, 10))
			m.Observe("y", dist.Normal(m.Param("level", walk, model.Size(steps)), m.Param("noise", dist.HalfNormal(2))), y)
			return m
		})
	})
}

func BenchmarkCorrelatedSlopes(b *testing.B) {
	build := regression(grouped(1_000_000, 30_000, 0.5), "y ~ x + (x|g)", "gaussian")
	b.Run("store", func(b *testing.B) { benchmarkFit(b, toStore, build) })
	b.Run("memory", func(b *testing.B) { benchmarkFit(b, toMemory, build) })
}

func BenchmarkInstEval(b *testing.B) {
	folder := os.Getenv("KURUMI_TABLES")
	if folder == "" {
		b.Skip("set KURUMI_TABLES to a folder that holds InstEval.csv, from Rdatasets, to run this")
	}
	file, err := os.Open(filepath.Join(folder, "InstEval.csv"))
	require.NoError(b, err)
	defer file.Close()
	const text = "y ~ service + factor(lectage) + factor(studage) + (1|s) + (1|d) + (1|dept)"
	benchmarkFit(b, toMemory, regression(must.Get(table.Read(file, table.Options{})), text, "gaussian"))
}
