package batch_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/internal/testing/batchtest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/stan"
)

func TestAStanFitIsWhatSampleGivesWithItsSeed(t *testing.T) {
	program, err := stan.Parse("shifted", `data { int N; matrix[N, 2] y; tuple(real, array[2] int) prior; }
		transformed data { real shift = normal_rng(0, 1); }
		parameters { real mu; }
		model { mu ~ normal(prior.1, prior.2[2]); to_vector(y) ~ normal(mu + shift, 1); }
		generated quantities { real next = normal_rng(mu, 1); }`)
	require.NoError(t, err)
	values := map[string]any{"N": 2, "y": [][]float64{{1, 2}, {0.1, 3}}, "prior": map[string]any{"1": 0.5, "2": []int{1, 3}}}
	sets := map[string]batch.Data{"good": {Values: values}, "lacking": {Values: map[string]any{"N": 1}}, "text": {Values: map[string]any{"N": "two"}}}
	options := mcmc.Options{Chains: 2, Draws: 300}
	results, err := batch.Run(t.Context(), batch.Stan(program), maps.All(sets), t.TempDir(), batch.Options{Sampler: options})
	require.ErrorIs(t, err, batch.ErrFailed)
	require.Equal(t, []string{"good", "lacking", "text"}, keysOf(results))
	assert.ErrorContains(t, results[1].Err, "y is missing")
	assert.ErrorContains(t, results[2].Err, `"N" is a string`)

	options.Seed = results[0].Seed
	m, err := program.Model(values, stan.Seed(options.Seed))
	require.NoError(t, err)
	tr, err := mcmc.Sample(t.Context(), m, options)
	require.NoError(t, err)
	assert.Equal(t, batchtest.Bits(t, tr), batchtest.Stored(t, results[0]))

	_, err = batch.Run(t.Context(), batch.Stan(nil), maps.All(sets), t.TempDir(), summaries)
	assert.ErrorContains(t, err, "there is no model")
}

func TestFilesAreKeyedByNameUnlessTwoShareOne(t *testing.T) {
	keys := func(paths ...string) (keys []string) {
		for key := range batch.Files(paths...) {
			keys = append(keys, key)
		}
		return keys
	}
	assert.Equal(t, []string{"a", "b"}, keys("north/a.json", "south/b.data.json"))
	assert.Equal(t, []string{"north/a", "south/a"}, keys("north/a.json", "./south/a.json"))
}
