package batch_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/internal/testing/batchtest"
)

// BenchmarkRegressions fits lines of 50 points, with 4 × 1000 draws each. A core-second is
// the time on the clock times the cores, so waiting for the disk counts.
func BenchmarkRegressions(b *testing.B) {
	m := batch.Rebind(batchtest.Line())
	measure := func(b *testing.B, fits int, dir func() string, options batch.Options) {
		for b.Loop() {
			results, err := batch.Run(b.Context(), m, batchtest.Sets(fits), dir(), options)
			require.NoError(b, err)
			require.Len(b, results, fits)
		}
		b.ReportMetric(float64(fits*b.N)/b.Elapsed().Seconds()/float64(runtime.GOMAXPROCS(0)), "fits/core-s")
	}
	b.Run("summaries only", func(b *testing.B) { measure(b, 2000, b.TempDir, batch.Options{SummariesOnly: true}) })
	b.Run("draws kept", func(b *testing.B) { measure(b, 500, b.TempDir, batch.Options{}) })
	b.Run("all finished", func(b *testing.B) {
		dir, options := b.TempDir(), batch.Options{SummariesOnly: true}
		_, err := batch.Run(b.Context(), m, batchtest.Sets(2000), dir, options)
		require.NoError(b, err)
		measure(b, 2000, func() string { return dir }, options)
	})
}
