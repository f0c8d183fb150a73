package reliability_test

import (
	"errors"
	"io/fs"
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
			for seed := range seeds(0) {
				tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed})
				assert.NoError(t, err, "seed %d", seed)
				summary := diagnostics.Summarize(tr)
				var fit mctest.Family
				require.NoError(t, errors.Join(c.Compare(&family, summary), c.Compare(&own, summary), c.Compare(&fit, summary)))
				speed.add(t, seed, &fit)
				divergences, draws = divergences+diagnostics.Divergences(tr), draws+tr.Len()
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
