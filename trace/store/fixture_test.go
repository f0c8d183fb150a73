package store_test

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// fixture was written by the first release of the format. It is never rewritten.
const fixture = "testdata/version1.zarr"

var fixtureOptions = store.Options{
	Attributes: map[string]string{"formula": "y ~ 1 + (1 | city)"},
	Observed:   []trace.Data{{Name: "y", Dims: []trace.Dim{{Size: 4}}, Values: []float64{0.1, 0, -2, 1e300}}},
	Constant: []trace.Data{
		{Name: "city_of", Dims: []trace.Dim{{Size: 4}}, Values: []float64{0, 2, 0, 1}, Integer: true},
		{Name: "x", Dims: []trace.Dim{tracetest.Cities, {Size: 2}}, Values: []float64{1, 2, 3, 4, 5, 6}},
	},
}

func TestVersion1StillOpens(t *testing.T) {
	requireDraws(t, fixture, tracetest.Layout(2, 0), 70, 20)
	s := must.Get(store.Open(fixture))
	assert.Equal(t, tracetest.Variables(), s.Variables())
	assert.Equal(t, fixtureOptions.Attributes, s.Attributes())
	assert.Equal(t, fixtureOptions.Observed, must.Get(s.Observed()))
	assert.Equal(t, fixtureOptions.Constant, must.Get(s.Constant()))
	assert.True(t, s.Incomplete())
	assert.True(t, math.IsNaN(s.Priors()[1].SD[1]))
	tracetest.RequireSame(t, tracetest.Fill(t, small(2), 3, 3), must.Get(s.OpenGroup(store.LogLikelihood)))
}

func TestVersion1StillGrows(t *testing.T) {
	path, layout := copyOf(t, fixture), tracetest.Layout(2, 0)
	w := must.Get(must.Get(store.Open(path)).Writer(1))
	require.NoError(t, errors.Join(commit(w, layout, 1, 70), w.Close()))
	requireDraws(t, path, layout, 70, 70)
}

// A reader works these out from the layout, and the fixture has too few of them.
// Changing one would strand stores that exist.
func TestVersion1KeepsItsFoldersAndBlocks(t *testing.T) {
	long := strings.Repeat("n", 200)
	layout, folders := trace.Layout{Chains: 1, Draws: 1 << 30, HasStats: true}, []string{}
	for _, c := range [][2]string{
		{"..", "%2E%2E"}, {" a.b ", "%20a.b%20"}, {`\%:*?"<>|`, "%5C%25%3A%2A%3F%22%3C%3E%7C"}, {"a\nb", "a%0Ab"},
		{"Con", "%43on"}, {"lpt1.x", "%6Cpt1.x"}, {"zarr.json", "%7Aarr.json"}, {"__x", "%5F_x"},
		{"draw", "draw_2"}, {"draw_2", "draw_2_2"}, {long + "a", long + "~"}, {long + "b", long + "~_2"},
	} {
		layout.Variables, folders = append(layout.Variables, trace.Variable{Name: c[0]}), append(folders, c[1])
	}
	files := filesIn(t, must.Get(store.Create(newPath(t), layout, store.Options{})).Path())
	for k, folder := range folders {
		assert.Contains(t, string(files["posterior/"+folder+"/.zattrs"]), string(must.Get(json.Marshal(layout.Variables[k].Name))), folder)
	}
	assert.Contains(t, string(files[".kurumi/posterior/layout.json"]), `"block_draws":52428}`, "2^20 / (12 + 8)")
}

// ArviZ wrote the store, as Zarr version 2 with zlib.
func TestArviZStore(t *testing.T) {
	const path = "testdata/arviz-zlib.zarr"
	tr := must.Get(store.Load(path))
	assert.Equal(t, []int{5, 5}, tr.Lengths())
	assert.Equal(t, []float64{4, 10, 16, 22, 28, 34, 40, 46, 52, 58}, must.Get(tr.Values("effect[東京,0]")))
	assert.Equal(t, []int{7}, tr.Divergent())
	_, err := store.Open(path)
	assert.ErrorContains(t, err, "only store.Load reads it")

	for metadata, want := range map[string]string{
		`{"zarr_format":2,"compressor":{"id":"blosc"}}`:                                                      `the codec "blosc"`,
		`{"zarr_format":2,"filters":[{"id":"delta"}]}`:                                                       `the codec "delta"`,
		`{"zarr_format":2,"order":"C","dtype":"<f8","shape":[2,1000000000000,3,2],"chunks":[1,5,3,2]}`:       "too large",
		`{"zarr_format":2,"order":"C","dtype":"<f8","shape":[2,5,3,2],"chunks":[1,4611686018427387904,3,2]}`: "too large",
	} {
		changed := copyOf(t, path)
		require.NoError(t, os.WriteFile(filepath.Join(changed, "posterior", "effect", ".zarray"), []byte(metadata), 0o600))
		_, err = store.Load(changed)
		assert.ErrorContains(t, err, want)
	}
	changed := copyOf(t, path)
	require.NoError(t, os.Remove(filepath.Join(changed, "posterior", "effect", "1.0.0.0")))
	assert.True(t, math.IsNaN(must.Get(must.Get(store.Load(changed)).Values("effect[Kyoto,0]"))[5]), "Zarr leaves out a chunk of NaN")
}
