package reliability_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/bench/torture"
)

// These targets of the torture suite must not merely be reported, but sampled. A right
// fit is judged wrong once in 1,000, so the test allows for that many.
func TestHardTargetsAreSampledRightly(t *testing.T) {
	targets, err := torture.Choose(
		"wide_tail", "wide_tail_rotated", "wide_tail_among_100", "wide_tail_everywhere", "plateau", "saturation", "vanishing_scale",
		"distant_data", "tall_empty_mode", "frequency", "stiff_sum", "poisson_rates", "deadline", "uniform_top", "pareto_minimum",
		"vague_gamma", "vague_beta", "herd_size",
	)
	require.NoError(t, err)
	fits, failed := 0, 0
	for i, target := range targets {
		if testing.Short() && i%7 != 0 {
			continue
		}
		for seed := range seeds(1) {
			result, err := target.Fit(t.Context(), seed)
			require.NoError(t, err)
			fits++
			if result.Wrong || result.Verdict == torture.Failed {
				failed++
				t.Logf("%s, seed %d: %s %s", target.Name, seed, result.Worst, result.Error)
			}
		}
	}
	t.Logf("%d of %d fits are wrong or give an error", failed, fits)
	assert.Greater(t, distuv.Binomial{N: float64(fits), P: 0.001}.Survival(float64(failed-1)), 0.001)
}
