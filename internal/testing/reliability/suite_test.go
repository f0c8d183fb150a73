package reliability_test

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/bench/suite"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
)

func TestEverySeedMatchesTheSuiteReferences(t *testing.T) {
	if *seedsFlag <= 0 {
		t.Skip("set -seeds to run this; package suite tests one seed")
	}
	cases, err := suite.Choose([]string{"core", "further", "centred"})
	require.NoError(t, err)
	cases = append(cases, suite.Unseen()[0]) // Lotka-Volterra, which has a minor mode
	var family mctest.Family
	var speed efficiency
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			data, err := c.Load(os.Getenv("KURUMI_POSTERIORDB"))
			if errors.Is(err, suite.ErrNeedsPosteriorDB) || errors.Is(err, fs.ErrNotExist) {
				t.Skip("set KURUMI_POSTERIORDB to a clone of stan-dev/posteriordb to run this case")
			}
			require.NoError(t, err)
			var own mctest.Family
			m, count := c.Build(data), *seedsFlag
			divergences, draws, leastESS, rHat := 0, 0, 1e9, 0.0
			var summaries []diagnostics.Summary
			for seed := range seeds(0) {
				tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed})
				assert.NoError(t, err, "seed %d", seed)
				summaries = append(summaries, diagnostics.Summarize(tr))
				divergences, draws = divergences+diagnostics.Divergences(tr), draws+tr.Len()
			}
			poolErrorsOfSDs(summaries)
			for k, summary := range summaries {
				var fit mctest.Family
				require.NoError(t, errors.Join(c.Compare(&family, summary), c.Compare(&own, summary), c.Compare(&fit, summary)))
				speed.add(t, *firstSeed+uint64(k), &fit)
				for _, row := range summary.Rows {
					if row.Undefined == nil {
						leastESS, rHat = min(leastESS, row.BulkESS, row.TailESS), max(rHat, row.RHat)
					}
				}
			}
			t.Logf("%d seeds: worst difference %.2f, least ESS %.0f, largest R-hat %.3f, %.4f%% divergent",
				count, own.Worst(), leastESS, rHat, 100*float64(divergences)/float64(draws))
		})
	}
	conclude(t, &family)
	speed.conclude(t)
}

// poolErrorsOfSDs raises each sd's standard error to its root mean square over the seeds. It rests on
// a fourth moment, so a fit that meets little of a long tail has both a low sd and too low an error for it.
func poolErrorsOfSDs(summaries []diagnostics.Summary) {
	for i := range summaries[0].Rows {
		variance := 0.0
		for _, s := range summaries {
			variance += s.Rows[i].MCSESD * s.Rows[i].MCSESD / float64(len(summaries))
		}
		for _, s := range summaries {
			s.Rows[i].MCSESD = max(s.Rows[i].MCSESD, math.Sqrt(variance))
		}
	}
}
