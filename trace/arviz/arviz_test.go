package arviz_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/trace/arviz"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// trace/testdata/readers.py wrote the store with ArviZ 1.3, by the command "foreign".
const fixture = "testdata/default.zarr"

func TestLabelsAreThoseThatPythonShows(t *testing.T) {
	labels := map[string][]string{}
	for _, v := range must.Get(arviz.Load(fixture)).Variables() {
		for _, d := range v.Dims {
			labels[d.Name] = d.Labels
		}
	}
	assert.Equal(t, map[string][]string{
		"city":   {"Kyoto", "Paris, TX", "東京"},
		"day":    {"2020-01-01", "2020-01-08"},
		"moment": {"1999-12-31T23:59:59.000000001", "2020-01-01T04:00:00"},
		"lag":    {"1 days", "2 days"},
		"flag":   {"False", "True"},
		"word":   {"", "b"},
		"twice":  nil,
	}, labels)
}

func TestChunksThatAreLeftOutHoldTheFillValue(t *testing.T) {
	tr := must.Get(arviz.Load(fixture))
	require.NoDirExists(t, fixture+"/posterior/partly/c/1")
	values := must.Get(tr.Values("partly"))
	assert.Equal(t, []float64{1, 1, 1, 1, 1}, values[:5])
	for _, v := range values[5:] {
		assert.True(t, math.IsNaN(v))
	}
}

func TestNutpiesStatisticsAreRead(t *testing.T) {
	tr := must.Get(arviz.Load(fixture))
	stats := must.Get(tr.Stats(1))[2]
	assert.Equal(t, []any{-7.0, 0.875, 10, true, true}, []any{stats.LogDensity, stats.AcceptRate, stats.TreeDepth, stats.MaxDepthHit, stats.Divergent})

	// The chains are made long enough to judge, with chunks that are left out.
	path := t.TempDir()
	for _, array := range []string{"posterior/partly", "sample_stats/maxdepth_reached"} {
		require.NoError(t, os.CopyFS(filepath.Join(path, array), os.DirFS(filepath.Join(fixture, array))))
		file := filepath.Join(path, array, "zarr.json")
		require.NoError(t, os.WriteFile(file, bytes.Replace(must.Get(os.ReadFile(file)), []byte("5"), []byte("200"), 1), 0o600))
	}
	var kinds []diagnostics.Kind
	for _, f := range diagnostics.Summarize(must.Get(arviz.Load(path))).Findings {
		kinds = append(kinds, f.Kind)
	}
	assert.Contains(t, kinds, diagnostics.MaxDepth)
}

func TestChainAndDrawMayLieAnywhere(t *testing.T) {
	path := t.TempDir()
	array := filepath.Join(path, "posterior", "b")
	require.NoError(t, os.MkdirAll(array, 0o700))
	for name, content := range map[string]string{
		".zarray": `{"zarr_format": 2, "shape": [2, 3, 2], "chunks": [2, 3, 2], "dtype": "|u1", "order": "C"}`,
		".zattrs": `{"_ARRAY_DIMENSIONS": ["city", "draw", "chain"]}`,
		"0.0.0":   string([]byte{0, 1, 10, 11, 20, 21, 100, 101, 110, 111, 120, 121}), // 100 city + 10 draw + chain
	} {
		require.NoError(t, os.WriteFile(filepath.Join(array, name), []byte(content), 0o600))
	}
	tr := must.Get(arviz.Load(path))
	assert.Equal(t, []int{3, 3}, tr.Lengths())
	assert.Equal(t, []float64{100, 110, 120, 101, 111, 121}, must.Get(tr.Values("b[1]")))
}

func TestPackageStoreSaysWhoReadsZstd(t *testing.T) {
	_, err := store.Load(fixture)
	assert.ErrorContains(t, err, "trace/arviz")
}

// withFile returns a copy of the fixture in which a file of one array is changed.
func withFile(t *testing.T, name string, change func([]byte) []byte) string {
	path := filepath.Join(t.TempDir(), "changed.zarr")
	require.NoError(t, os.CopyFS(filepath.Join(path, "posterior/partly"), os.DirFS(fixture+"/posterior/partly")))
	file := filepath.Join(path, "posterior/partly", name)
	require.NoError(t, os.WriteFile(file, change(must.Get(os.ReadFile(file))), 0o600))
	return path
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for _, c := range [][3]string{
		{`"zstd"`, `"blosc"`, `the codec "blosc"`},
		{`"bytes"`, `"sharding_indexed"`, "the codec"},
		{`"little"`, `"big"`, `the codec "bytes"`},
		{`"float64"`, `"complex128"`, `the type "complex128"`},
		{`"_FillValue"`, `"scale_factor"`, "scale_factor"},
		{"5", "5000000000000", "too large"},
		{`"default"`, `"other"`, `encoding "other"`},
	} {
		_, err := arviz.Load(withFile(t, "zarr.json", func(text []byte) []byte { return bytes.Replace(text, []byte(c[0]), []byte(c[1]), 1) }))
		assert.ErrorContains(t, err, c[2])
	}
	_, err := arviz.Load(withFile(t, "c/0/0", func(chunk []byte) []byte { return chunk[:len(chunk)-3] }))
	assert.ErrorContains(t, err, filepath.FromSlash("partly/c/0/0"))
}

func TestAChunkExpandsNoFurtherThanItsShape(t *testing.T) {
	const expanded = 24 << 20
	encoder := must.Get(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1)))
	frame := encoder.EncodeAll(make([]byte, expanded/24), nil)
	path := withFile(t, "c/0/0", func([]byte) []byte { return bytes.Repeat(frame, min(24, 1000/len(frame))) })
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := arviz.Load(path)
	runtime.ReadMemStats(&after)
	require.ErrorContains(t, err, "does not hold 5 elements")
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(expanded/4))
}
