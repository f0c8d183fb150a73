package store_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

func TestPredictionsAreLaidOutForArviZ(t *testing.T) {
	posterior := must.Get(trace.FromChains(map[string][][]float64{"a": {{1, 2}}}))
	observed := []trace.Data{{Name: "y", Values: []float64{3}, Integer: true}}
	for last, dtype := range map[float64]string{-7: "<i8", 0.5: "<f8", 1e300: "<f8", math.Inf(1): "<f8"} {
		simulated := must.Get(trace.FromChains(map[string][][]float64{"u": {{0.5, 1}}, "y": {{4, last}}, "y_mean": {{2.5, 3}}}))
		path := newPath(t)
		require.NoError(t, store.Save(path, posterior, store.Options{Observed: observed}))
		s := must.Get(store.Open(path))
		require.NoError(t, s.SaveGroup(store.PosteriorPredictive, simulated))
		tracetest.RequireSame(t, simulated, must.Get(s.OpenGroup(store.PosteriorPredictive)))

		files := filesIn(t, path)
		assert.Regexp(t, dtype[1:], string(files["posterior_predictive/y/.zarray"]))
		assert.Nil(t, zarrShape(t, path, "posterior_predictive/y_mean"))
		assert.Equal(t, []int{1, 2}, zarrShape(t, path, "derived_posterior_predictive/y_mean"))
		assert.Contains(t, string(files[".kurumi/posterior_predictive/layout.json"]), `{"version":2,`)
		assert.Contains(t, string(files[".kurumi/store.json"]), `{"version":1,`, "an older program still reads the rest")
		require.NoError(t, s.RemoveGroup(store.PosteriorPredictive))
		assert.NoDirExists(t, filepath.Join(path, "derived_posterior_predictive"))
	}
}

func TestPlainNamesAreKeptWhereTheyCanBe(t *testing.T) {
	if filepath.Separator != '/' {
		t.Skip("Windows refuses them")
	}
	folders := map[string]string{"sd(x|g)": "sd(x|g)", "a:b": "a:b", "50%": "50%", "I(a/b)": "I(a\u2215b)", "..": "%2E%2E", "../x": "%2E.\u2215x"}
	values := map[string][][]float64{}
	for name := range folders {
		values[name] = [][]float64{{1, 2}}
	}
	tr, path := must.Get(trace.FromChains(values)), newPath(t)
	options := store.Options{PlainNames: true, Groups: map[string]trace.Source{store.Prior: tr}, Files: map[string][]byte{"a.txt": {7}}}
	require.NoError(t, store.Save(path, tr, options))
	s := must.Get(store.Open(path))
	tracetest.RequireSame(t, tr, s)
	tracetest.RequireSame(t, tr, must.Get(s.OpenGroup(store.Prior)))
	assert.Equal(t, []byte{7}, must.Get(s.File("a.txt")))
	for _, folder := range folders {
		assert.Equal(t, []int{1, 2}, zarrShape(t, path, "prior/"+folder))
	}
	assert.Contains(t, string(filesIn(t, path)[".kurumi/store.json"]), `{"version":2,`)
	for _, name := range []string{"store.json", "../a.txt", "prior"} {
		assert.Error(t, store.Save(newPath(t), tr, store.Options{Files: map[string][]byte{name: nil}}), name)
	}
}

// The first release of version 2 wrote the store. It is never rewritten.
func TestVersion2StillOpens(t *testing.T) {
	s := must.Get(store.Open("testdata/version2.zarr"))
	assert.Equal(t, []float64{0.5, 1.5}, must.Get(s.Values("50%")))
	simulated := must.Get(s.OpenGroup(store.PosteriorPredictive))
	assert.Equal(t, []float64{4, -7}, must.Get(simulated.Values("y")))
	assert.Equal(t, []float64{2.5, 3}, must.Get(simulated.Values("mean")))
}
