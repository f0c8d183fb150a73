package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/testing/cputime"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
)

// BenchmarkWholeMarket also checks that the fit recovers the truth.
func BenchmarkWholeMarket(b *testing.B) {
	d := simulateMarket(20, 156)
	for b.Loop() {
		began := cputime.Used()
		tr, err := mcmc.Sample(b.Context(), mixModel(d), mcmc.Options{Seed: 1})
		require.NoError(b, err)
		seconds := (cputime.Used() - began).Seconds()
		summary := diagnostics.Summarize(tr)
		for parameter, values := range truth {
			for c, value := range values {
				row, err := summary.Row(parameter + "[" + channelNames[c] + "]")
				require.NoError(b, err)
				require.InDelta(b, value, row.Mean, 4*row.SD, row.Name)
			}
		}
		ess, _ := mctest.LeastESS(summary.Rows)
		b.ReportMetric(ess/seconds, "ESS/core-s")
	}
}
