//go:build linux

package mcmc_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// logisticByGroup has an intercept for each group, and a slope.
func logisticByGroup(rows, groups int) *model.Model {
	random := stream.New(1, 0)
	xs, ys, groupOf, labels := make([]float64, rows), make([]float64, rows), make([]int, rows), make([]string, groups)
	for i := range xs {
		xs[i], groupOf[i], labels[i%groups] = random.NormFloat64(), i%groups, fmt.Sprint("g", i%groups)
		if random.NormFloat64() < xs[i]+float64(i%groups%3-1) {
			ys[i] = 1
		}
	}
	m := model.New()
	group := m.Dim("group", labels)
	level := m.Param("level", dist.Normal(0, m.Param("spread", dist.HalfNormal(1))), group)
	logit := level.Gather(m.Index("group_of", group, groupOf)).Add(m.Param("slope", dist.Normal(0, 1)).Mul(m.Data("x", xs)))
	m.Observe("y", dist.BernoulliLogit(logit), ys)
	return m
}

// timeAfresh starts as a new process would: with no garbage to collect, and no spare memory to use again.
func timeAfresh(b *testing.B, sample func() (any, error)) time.Duration {
	debug.FreeOSMemory()
	began := time.Now()
	_, err := sample()
	require.NoError(b, err)
	return time.Since(began)
}

// BenchmarkStoring times runs of a second or more in memory and to disk, by turns.
func BenchmarkStoring(b *testing.B) {
	for _, c := range []struct {
		name  string
		m     *model.Model
		draws int
	}{
		{"many rows", logisticByGroup(280_000, 20), 1000},
		{"many parameters", logisticByGroup(25_000, 2500), 1000},
		{"many cheap draws", eightSchools(), 340_000},
	} {
		b.Run(c.name, func(b *testing.B) {
			var inMemory, onDisk time.Duration
			for seed := uint64(0); b.Loop(); seed++ { // One seed may suit one order of the chains.
				options, path := mcmc.Options{Draws: c.draws, Seed: seed}, storePath(b)
				inMemory += timeAfresh(b, func() (any, error) { return mcmc.Sample(b.Context(), c.m, options) })
				onDisk += timeAfresh(b, func() (any, error) { return mcmc.SampleTo(b.Context(), c.m, path, options) })
				require.NoError(b, os.RemoveAll(path))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(inMemory.Seconds()/float64(b.N), "s-in-memory")
			b.ReportMetric(onDisk.Seconds()/float64(b.N), "s-on-disk")
			b.ReportMetric(100*(onDisk.Seconds()/inMemory.Seconds()-1), "%-added")
		})
	}
}

// BenchmarkSmallStore is one of many small fits: the fixed cost of a store.
func BenchmarkSmallStore(b *testing.B) {
	m, options, folder := line(dist.Flat(), 1), mcmc.Options{}, b.TempDir()
	layout := trace.Layout{Variables: []trace.Variable{{Name: "score"}}, Chains: 1, Draws: 1}
	var fits int
	began := processorTime(b)
	for b.Loop() {
		fits++
		path := filepath.Join(folder, strconv.Itoa(fits))
		require.NoError(b, mcmc.Prepare(m, path, options))
		s, err := store.Open(path)
		require.NoError(b, err)
		g, err := s.AddGroup("extra", layout)
		require.NoError(b, err)
		w, err := g.Writer(0)
		require.NoError(b, err)
		require.NoError(b, errors.Join(w.Append([]float64{1}, nil, trace.Stats{}), w.Commit(store.Checkpoint{Wanted: 1, Final: true}), w.Close()))
		s, err = mcmc.Resume(b.Context(), m, path, options)
		require.NoError(b, err)
		_, err = diagnostics.SummarizeStore(s)
		require.NoError(b, err)
	}
	b.ReportMetric(1000*(processorTime(b)-began).Seconds()/float64(fits), "cpu-ms/op")
}

func usage(b *testing.B) (u syscall.Rusage) {
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &u))
	return u
}

func processorTime(b *testing.B) time.Duration {
	u := usage(b)
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

// BenchmarkFourGigabytes writes and summarises 4 GB of draws. Its peak is the
// whole process's, so run each case alone.
func BenchmarkFourGigabytes(b *testing.B) {
	for name, size := range map[string]struct{ draws, width int }{"wide": {1000, 125_000}, "long": {125_000, 1000}} {
		b.Run(name, func(b *testing.B) {
			m, grid := line(dist.Flat(), 1), make([]float64, size.width)
			for i := range grid {
				grid[i] = float64(i + 1)
			}
			m.Derived("curve", m.Param("rate", dist.Normal(0, 1)).Mul(m.Data("grid", grid)))
			for b.Loop() {
				began := time.Now()
				s, err := mcmc.SampleTo(b.Context(), m, storePath(b), mcmc.Options{Draws: size.draws})
				require.NoError(b, err)
				b.ReportMetric(time.Since(began).Seconds(), "s-sampling")
				summary, err := diagnostics.SummarizeStore(s)
				require.NoError(b, err)
				require.Len(b, summary.Rows, size.width+4)
			}
			b.ReportMetric(float64(usage(b).Maxrss)*1024/1e6, "MB-peak")
		})
	}
}
