//go:build linux

package mcmc_test

import (
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/stream"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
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

// BenchmarkStoring times runs of a second or more in memory and to disk, by turns.
func BenchmarkStoring(b *testing.B) {
	for _, c := range []struct {
		name  string
		m     *model.Model
		draws int
	}{
		{"many rows", logisticByGroup(100_000, 20), 1000},
		{"many parameters", logisticByGroup(20_000, 2000), 1000},
		{"many cheap draws", eightSchools(), 250_000},
	} {
		b.Run(c.name, func(b *testing.B) {
			var inMemory, onDisk time.Duration
			for b.Loop() {
				options, path, began := mcmc.Options{Draws: c.draws}, storePath(b), time.Now()
				_, err := mcmc.Sample(b.Context(), c.m, options)
				require.NoError(b, err)
				between := time.Now()
				_, err = mcmc.SampleTo(b.Context(), c.m, path, options)
				require.NoError(b, err)
				inMemory, onDisk = inMemory+between.Sub(began), onDisk+time.Since(between)
				require.NoError(b, os.RemoveAll(path))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(inMemory.Seconds()/float64(b.N), "s-in-memory")
			b.ReportMetric(onDisk.Seconds()/float64(b.N), "s-on-disk")
			b.ReportMetric(100*(onDisk.Seconds()/inMemory.Seconds()-1), "%-added")
		})
	}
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
			var usage syscall.Rusage
			require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
			b.ReportMetric(float64(usage.Maxrss)*1024/1e6, "MB-peak")
		})
	}
}
