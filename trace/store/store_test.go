package store_test

import (
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

func TestRoundTrip(t *testing.T) {
	odd := []float64{math.NaN(), math.Float64frombits(0xfff8000000000123), math.Inf(-1), math.Copysign(0, -1), 5e-324}
	for name, tr := range map[string]*trace.Trace{
		"complete":   tracetest.Fill(t, tracetest.Layout(2, 70), 70, 70),
		"incomplete": tracetest.Fill(t, tracetest.Layout(3, 200), 0, 40, 130),
		"empty":      tracetest.Fill(t, tracetest.Layout(1, 0), 0),
		"thinned":    must.Get(tracetest.Fill(t, small(1), 100).Thin(7)),
		"odd values": must.Get(trace.FromChains(map[string][][]float64{"x": {odd, odd[:2]}})),
	} {
		t.Run(name, func(t *testing.T) {
			path := saved(t, tr)
			tracetest.RequireSame(t, tr, must.Get(store.Open(path)))
			tracetest.RequireSame(t, tr, must.Get(store.Load(path)))
		})
	}
}

// requireColumns checks every way of reading by column against the trace in memory.
func requireColumns(t require.TestingT, tr *trace.Trace, g *store.Group) {
	seen, want := make([]int, tr.Width()), [][]float64{make([]float64, tr.Len())}
	require.NoError(t, g.EachColumn(func(columns []int, draws [][]float64) error {
		for j, column := range columns {
			seen[column]++
			require.NoError(t, tr.ReadColumns(want, column))
			require.True(t, slices.Equal(want[0], draws[j]), "column %d", column)
		}
		return nil
	}))
	require.Equal(t, slices.Repeat([]int{1}, len(seen)), seen)
	for _, v := range tr.Variables() {
		if name := v.ElementName(v.Size() / 3); name != "" {
			require.Equal(t, must.Get(tr.Values(name)), must.Get(g.Values(name)))
		}
	}
	require.Equal(t, tr.Divergent(), must.Get(g.Divergent()))
}

func TestAnyShapeReadsBack(t *testing.T) {
	path := newPath(t)
	dims := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) trace.Dim { return trace.Dim{Size: rapid.IntRange(0, 6).Draw(t, "size")} }), 1, 3)
	rapid.Check(t, func(r *rapid.T) {
		layout := trace.Layout{Chains: 1, Variables: []trace.Variable{{Name: "a", Dims: dims.Draw(r, "a")}, {Name: "b"}}}
		draws := rapid.IntRange(0, 140).Draw(r, "draws")
		w := must.Get(must.Get(store.Create(path, layout, store.Options{Overwrite: true})).Writer(0))
		require.NoError(r, commit(w, layout, 0, draws))
		requireDraws(t, path, layout, draws)
		requireColumns(r, tracetest.Fill(t, layout, draws), &must.Get(store.Open(path)).Group)
	})
}

func TestTraceLargerThanABatch(t *testing.T) {
	layout := trace.Layout{Chains: 2, HasStats: true, Variables: []trace.Variable{
		{Name: "first"}, {Name: "wide", Dims: []trace.Dim{{Size: 70}, {Size: 41}}}, {Name: "last", Dims: []trace.Dim{{Size: 5}}},
	}}
	tr := tracetest.Fill(t, layout, 70, 3)
	requireColumns(t, tr, &must.Get(store.Open(saved(t, tr))).Group)
}

func TestSelect(t *testing.T) {
	tr := tracetest.Fill(t, tracetest.Layout(1, 5), 5)
	path := saved(t, tr)
	require.NoError(t, os.RemoveAll(filepath.Join(path, "posterior", "cube")))
	s := must.Get(store.Open(path))

	part := must.Get(must.Get(s.Select("切片", "effect", "切片")).Load())
	assert.Equal(t, 7, part.Width())
	assert.Equal(t, must.Get(tr.Draws("effect")), must.Get(part.Draws("effect")))
	assert.Equal(t, must.Get(tr.LogPrior("level")), must.Get(part.LogPrior("level")))
	_, err := s.Select("efect")
	assert.ErrorContains(t, err, `did you mean "effect"`)
}

func TestAnyNameStaysInside(t *testing.T) {
	names := []string{
		"a/b", "a%2Fb", "..", ".", "../../escape", "/root", `c:\d`, "切片", ".zarray", "zarr.json", "chain", "draw", "chain_2",
		"NUL", "nul.txt", "x", "X", " x ", "x_dim_0", "new\nline", "\x00", strings.Repeat("長", 300), strings.Repeat("長", 301),
	}
	layout := trace.Layout{Chains: 1, Draws: 3}
	var data []trace.Data
	for _, name := range names {
		dims := []trace.Dim{{Name: name, Size: 1, Labels: []string{name}}}
		layout.Variables = append(layout.Variables, trace.Variable{Name: name, Dims: dims})
		layout.Priors = append(layout.Priors, trace.Prior{Name: name})
		data = append(data, trace.Data{Name: name, Dims: dims, Values: []float64{1}})
	}
	outer := t.TempDir()
	path, tr := filepath.Join(outer, "deep", "er", "fit.zarr"), tracetest.Fill(t, layout, 3)
	require.NoError(t, store.Save(path, tr, store.Options{Constant: data}))

	tracetest.RequireSame(t, tr, must.Get(store.Load(path)))
	assert.Equal(t, data, must.Get(must.Get(store.Open(path)).Constant()))
	for file := range filesIn(t, outer) {
		inside, ok := strings.CutPrefix(file, "deep/er/fit.zarr/")
		assert.True(t, ok && strings.Count(inside, "/") <= 2, file)
	}

	layout.Variables[0].Name = "caf\xe9"
	_, err := store.Create(newPath(t), layout, store.Options{})
	assert.ErrorContains(t, err, "not valid UTF-8")
}

func TestNothingIsOverwrittenUnasked(t *testing.T) {
	tr := tracetest.Fill(t, small(1), 3)
	path := saved(t, tr)
	before, old := filesIn(t, path), must.Get(store.Open(path))
	assert.ErrorIs(t, store.Save(path, tr, store.Options{}), fs.ErrExist)
	assert.Error(t, store.Save(path, tr, store.Options{Overwrite: true, Observed: []trace.Data{{Name: "short"}}}))
	assert.Equal(t, before, filesIn(t, path))

	require.NoError(t, store.Save(path, tracetest.Fill(t, small(2), 4, 5), store.Options{Overwrite: true}))
	requireDraws(t, path, small(2), 4, 5)
	_, err := old.Writer(0)
	assert.ErrorContains(t, err, "has changed since it was opened")

	parent := filepath.Dir(path)
	assert.Len(t, must.Get(os.ReadDir(parent)), 1)
	assert.ErrorIs(t, store.Save(parent, tr, store.Options{Overwrite: true}), fs.ErrExist)
	assert.ErrorIs(t, store.Save(filepath.Join(path, ".zattrs"), tr, store.Options{Overwrite: true}), fs.ErrExist)
	assert.NoError(t, store.Save(t.TempDir(), tr, store.Options{}), "an empty folder holds nothing to lose")
}

func TestWhatOthersWroteIsNeverDeleted(t *testing.T) {
	tr := tracetest.Fill(t, small(1), 3)
	plant := func(path ...string) string {
		file := filepath.Join(path...)
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
		require.NoError(t, os.WriteFile(file, []byte("{}"), 0o600))
		return file
	}
	project := t.TempDir()
	settings := plant(project, ".kurumi", "settings")
	assert.ErrorIs(t, store.Save(project, tr, store.Options{Overwrite: true}), fs.ErrExist)
	assert.FileExists(t, settings)

	s := must.Get(store.Open(saved(t, tr)))
	added, plot := plant(s.Path(), store.LogLikelihood, ".zattrs"), plant(s.Path(), "plots", "trace.svg")
	assert.ErrorIs(t, s.SaveGroup(store.LogLikelihood, tr), fs.ErrExist)
	assert.NoError(t, s.RemoveGroup("plots"))
	assert.Equal(t, "{}", string(must.Get(os.ReadFile(added))))
	assert.FileExists(t, plot)

	// A crash while a group is added leaves its arrays without their records.
	require.NoError(t, s.SaveGroup(store.Prior, tr))
	require.NoError(t, os.RemoveAll(filepath.Join(s.Path(), ".kurumi", store.Prior)))
	assert.NoError(t, s.SaveGroup(store.Prior, tr))
}

func TestStoreGoesWhereALinkLeads(t *testing.T) {
	target, link := t.TempDir(), newPath(t)
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	for _, draws := range []int{3, 4} {
		require.NoError(t, store.Save(link, tracetest.Fill(t, small(1), draws), store.Options{Overwrite: draws == 4}))
		requireDraws(t, target, small(1), draws)
	}
}

func TestGroups(t *testing.T) {
	path := saved(t, tracetest.Fill(t, small(2), 5, 5))
	s, prior := must.Get(store.Open(path)), tracetest.Fill(t, tracetest.Layout(1, 9), 9)
	require.NoError(t, s.SaveGroup(store.Prior, prior))
	assert.ErrorIs(t, s.SaveGroup(store.Prior, prior), fs.ErrExist)
	assert.Equal(t, []string{"posterior", "prior"}, must.Get(s.Groups()))
	tracetest.RequireSame(t, prior, must.Get(s.OpenGroup(store.Prior)))
	assert.Equal(t, []int{1, 9, 3, 2}, zarrShape(t, path, "prior/effect"))
	assert.Equal(t, []int{2, 5}, zarrShape(t, path, "posterior/sigma"))

	require.NoError(t, s.RemoveGroup(store.Prior))
	_, err := s.OpenGroup(store.Prior)
	assert.ErrorIs(t, err, fs.ErrNotExist)
	for file, content := range filesIn(t, path) {
		assert.NotContains(t, file+string(content), "prior/")
	}
	for _, name := range []string{"", "..", "a/b", "sample_stats", "observed_data", "nul", "posterior"} {
		assert.Error(t, s.SaveGroup(name, prior), name)
		assert.Error(t, s.RemoveGroup(name), name)
	}
	requireDraws(t, path, small(2), 5, 5)
}

// The generic reader follows Zarr's rules alone, and knows nothing of the records.
func TestZarrViewAgrees(t *testing.T) {
	tr := tracetest.Fill(t, tracetest.Layout(2, 70), 70, 70)
	path := saved(t, tr)
	cube := must.Get(zarr.Open(filepath.Join(path, "posterior", "cube")))
	assert.Equal(t, slices.Concat(must.Get(tr.Draws("cube"))...), must.Get(cube.Numbers()))
	assert.Equal(t, []string{"chain", "draw", "cube_dim_0", "cube_dim_1", "cube_dim_2"}, cube.Dimensions)
	assert.Nil(t, must.Get(zarr.Open(filepath.Join(path, "sample_stats", "diverging"))).Fill)
}

func TestNothingOpenGivesErrors(t *testing.T) {
	var s store.Store
	_, errLoad := s.Load()
	_, errWriter := s.Writer(0)
	_, errValues := s.Values("x")
	_, errData := s.Observed()
	_, errOpen := store.Open(newPath(t))
	_, errFolder := store.Open(t.TempDir())
	for _, err := range []error{
		errLoad, errWriter, errValues, errData, errFolder, s.Verify(), s.RemoveGroup("prior"), new(store.Writer).Close(),
		store.Save(newPath(t), nil, store.Options{}), store.Save(newPath(t), (*trace.Trace)(nil), store.Options{}),
	} {
		assert.Error(t, err)
	}
	assert.ErrorIs(t, errOpen, fs.ErrNotExist)
}
