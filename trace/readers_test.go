package trace_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/arviz"
	"github.com/kurumi-mcmc/kurumi/trace/stancsv"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

var python = flag.String("python", "", "a Python with ArviZ, zarr, cmdstanpy and CmdStan, as .ci/readers installs")

// seen is what another program found in a file.
type seen struct {
	Arrays map[string]struct {
		Name, Type   string
		Shape        []int
		Dims, Values []string
		Labels       map[string][]string
	}
	Attributes map[string]any
	Means      map[string]float64
}

func peer(t *testing.T, arguments ...string) (found seen) {
	t.Helper()
	if *python == "" {
		t.Skip("needs ArviZ and CmdStan; run .ci/readers")
	}
	var complaints bytes.Buffer
	command := exec.Command(*python, append([]string{"testdata/readers.py"}, arguments...)...)
	command.Stderr = &complaints
	output, err := command.Output()
	require.NoError(t, err, complaints.String())
	require.NotContains(t, complaints.String(), "Warning:")
	require.NoError(t, json.Unmarshal(output, &found))
	return found
}

func ok[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (s seen) requireValues(t *testing.T, array string, want []float64) {
	t.Helper()
	require.Contains(t, s.Arrays, array)
	require.Len(t, s.Arrays[array].Values, len(want), array)
	for i, text := range s.Arrays[array].Values {
		if got := ok(strconv.ParseFloat(text, 64)); !math.IsNaN(got) || !math.IsNaN(want[i]) {
			require.Equal(t, math.Float64bits(want[i]), math.Float64bits(got), "%s, value %d", array, i)
		}
	}
}

func elements(tr *trace.Trace, variable string) []float64 {
	return slices.Concat(ok(tr.Draws(variable))...)
}

func statistic(tr *trace.Trace, get func(trace.Stats) float64) (values []float64) {
	for c := range tr.NumChains() {
		for _, s := range ok(tr.Stats(c)) {
			values = append(values, get(s))
		}
	}
	return values
}

func energy(s trace.Stats) float64    { return s.Energy }
func steps(s trace.Stats) float64     { return float64(s.Steps) }
func divergent(s trace.Stats) float64 { return map[bool]float64{true: 1}[s.Divergent] }

func TestReaderAppendsAndCopies(t *testing.T) {
	layout := trace.Layout{Chains: 2, Variables: tracetest.Variables()[:2]}
	tr, path, copied := tracetest.Fill(t, layout, 70, 70), filepath.Join(t.TempDir(), "fit.zarr"), filepath.Join(t.TempDir(), "copy.zarr")
	require.NoError(t, store.Save(path, tr, store.Options{}))
	peer(t, "copy", path, copied)
	assert.Equal(t, elements(tr, "level"), elements(ok(store.Load(copied)), "level"))

	peer(t, "append", path)
	require.NoError(t, ok(store.Open(path)).SaveGroup(store.Prior, tr))
	found := peer(t, "zarr", path)
	found.requireValues(t, "predictions/y", []float64{1, 2})
	found.requireValues(t, "prior/level", elements(tr, "level"))

	require.NoError(t, os.RemoveAll(filepath.Join(path, ".kurumi")))
	_, err := store.Load(path)
	assert.ErrorIs(t, err, store.ErrCorrupt)
}

func TestReaderArviZ(t *testing.T) {
	layout := tracetest.Layout(2, 70)
	layout.Variables = append(layout.Variables,
		trace.Variable{Name: ".."}, trace.Variable{Name: "draw"},
		trace.Variable{Name: "covariance", Dims: []trace.Dim{tracetest.Cities, tracetest.Cities}})
	tr, path := tracetest.Fill(t, layout, 70, 70), filepath.Join(t.TempDir(), "fit.zarr")
	require.NoError(t, store.Save(path, tr, store.Options{
		Attributes: map[string]string{"formula": "y ~ x"},
		Observed:   []trace.Data{{Name: "y", Dims: []trace.Dim{tracetest.Cities}, Values: []float64{0, math.NaN(), math.Inf(1)}}},
		Constant: []trace.Data{
			{Name: "city_of", Dims: []trace.Dim{{Size: 2}, {Size: 2}}, Values: []float64{0, 2, 1, 0}, Integer: true},
			{Name: "scale", Values: []float64{2.5}}, {Name: "none", Dims: []trace.Dim{{Size: 0}}},
		},
	}))
	pointwise := tracetest.Fill(t, trace.Layout{Chains: 2, Variables: []trace.Variable{{Name: "y", Dims: []trace.Dim{tracetest.Cities}}}}, 70, 70)
	require.NoError(t, ok(store.Open(path)).SaveGroup(store.LogLikelihood, pointwise))

	found := peer(t, "zarr", path)
	escaped := map[string]string{"a/b": "a%2Fb", "..": "%2E%2E", "draw": "draw_2"}
	for _, v := range layout.Variables {
		array := "posterior/" + cmp.Or(escaped[v.Name], v.Name)
		found.requireValues(t, array, elements(tr, v.Name))
		assert.Equal(t, v.Name, found.Arrays[array].Name)
	}
	effect := found.Arrays["posterior/effect"]
	assert.Equal(t, []int{2, 70, 3, 2}, effect.Shape)
	assert.Equal(t, []string{"chain", "draw", "city", "effect_dim_1"}, effect.Dims)
	assert.Equal(t, tracetest.Cities.Labels, effect.Labels["city"])
	assert.Equal(t, []string{"0", "1"}, effect.Labels["chain"])
	assert.Equal(t, "69", effect.Labels["draw"][69])
	assert.Equal(t, tracetest.Cities.Labels, found.Arrays["posterior/covariance"].Labels["city_2"])
	assert.InEpsilon(t, ok(diagnostics.Summarize(tr).Row("level[東京]")).Mean, found.Means["level[東京]"], 1e-12)

	found.requireValues(t, "sample_stats/energy", statistic(tr, energy))
	found.requireValues(t, "sample_stats/n_steps", statistic(tr, steps))
	found.requireValues(t, "sample_stats/diverging", statistic(tr, divergent))
	found.requireValues(t, "log_prior/level", slices.Concat(ok(tr.LogPrior("level"))...))
	found.requireValues(t, "log_likelihood/y", elements(pointwise, "y"))
	found.requireValues(t, "observed_data/y", []float64{0, math.NaN(), math.Inf(1)})
	found.requireValues(t, "constant_data/city_of", []float64{0, 2, 1, 0})
	found.requireValues(t, "constant_data/scale", []float64{2.5})
	assert.Equal(t, "bool", found.Arrays["sample_stats/diverging"].Type)
	assert.Equal(t, "int64", found.Arrays["constant_data/city_of"].Type)
	assert.Equal(t, map[string]any{"formula": "y ~ x", "kurumi_format_version": 1.0}, found.Attributes)
}

func TestReaderArviZOnAFit(t *testing.T) {
	m, path := model.New(), filepath.Join(t.TempDir(), "fit.zarr")
	cities := m.Dim("city", tracetest.Cities.Labels)
	level := m.Param("level", dist.Normal(0, 10), cities)
	m.Observe("y", dist.Normal(level.Gather(m.Index("city_of", cities, []int{0, 2, 1, 0})), 1), []float64{1, 2, 3, 4})
	ok(mcmc.SampleTo(t.Context(), m, path, mcmc.Options{Draws: 100}))
	ok(mcmc.Resume(t.Context(), m, path, mcmc.Options{Draws: 250}))

	found := peer(t, "zarr", path)
	found.requireValues(t, "posterior/level", elements(ok(mcmc.Sample(t.Context(), m, mcmc.Options{Draws: 250})), "level"))
	found.requireValues(t, "observed_data/y", []float64{1, 2, 3, 4})
	found.requireValues(t, "constant_data/city_of", []float64{0, 2, 1, 0})
	assert.Equal(t, tracetest.Cities.Labels, found.Arrays["posterior/level"].Labels["city"])
}

func TestReaderArviZDuringARun(t *testing.T) {
	layout, path := tracetest.Layout(2, 0), filepath.Join(t.TempDir(), "fit.zarr")
	s := ok(store.Create(path, layout, store.Options{}))
	for c, n := range []int{600, 530} {
		w := ok(s.Writer(c))
		defer w.Close()
		for i := range n {
			d := tracetest.Draw(layout, c, i)
			require.NoError(t, w.Append(d.Values, d.LogPriors, d.Stats))
		}
		require.NoError(t, errors.Join(w.Commit(store.Checkpoint{}), w.Wait()))
	}
	found := peer(t, "zarr", path)
	found.requireValues(t, "posterior/cube", elements(tracetest.Fill(t, layout, 530, 530), "cube"))
	assert.Equal(t, "529", found.Arrays["posterior/cube"].Labels["draw"][529])
}

func TestReaderOfArviZStores(t *testing.T) {
	folder := t.TempDir()
	for codec, refusal := range map[string]string{"default": "", "version2": "blosc", "zlib": ""} {
		path := filepath.Join(folder, codec)
		peer(t, "foreign", path, codec)
		if tr, err := arviz.Load(path); refusal != "" {
			assert.ErrorContains(t, err, refusal)
		} else {
			require.NoError(t, err)
			assert.Equal(t, 58.0, ok(tr.Values("effect[東京,2020-01-01]"))[9])
			assert.Equal(t, ok(arviz.Load("arviz/testdata/default.zarr")).Variables(), tr.Variables())
			assert.True(t, math.IsNaN(ok(tr.Values("partly"))[9]))
		}
	}
}

func TestReaderCmdStanPy(t *testing.T) {
	layout := tracetest.Layout(2, 30)
	for _, layout.HasStats = range []bool{true, false} {
		tr := tracetest.Fill(t, layout, 30, 30)
		paths := ok(stancsv.WriteFiles(filepath.Join(t.TempDir(), "fit"), tr))
		found := peer(t, append([]string{"csv"}, paths...)...)
		for _, v := range layout.Variables {
			found.requireValues(t, strings.ReplaceAll(v.Name, "/", "_"), elements(tr, v.Name))
		}
		assert.Equal(t, []int{60, 2, 3, 2}, found.Arrays["cube"].Shape)
		if layout.HasStats {
			found.requireValues(t, "energy__", statistic(tr, energy))
			found.requireValues(t, "divergent__", statistic(tr, divergent))
		}
		table, err := exec.Command(filepath.Join(os.Getenv("CMDSTAN"), "bin", "stansummary"), paths...).CombinedOutput()
		require.NoError(t, err, string(table))
		assert.Contains(t, string(table), "cube[2,3,2]")
	}
}

func TestReaderOfCmdStanOutput(t *testing.T) {
	folder := t.TempDir()
	model := filepath.Join(folder, "shapes.stan")
	require.NoError(t, os.WriteFile(model, ok(os.ReadFile("stancsv/testdata/shapes.stan")), 0o600))
	peer(t, "stan", model, folder)
	for run, draws := range map[string]int{"plain": 25, "warmup": 9} {
		paths := ok(filepath.Glob(filepath.Join(folder, run, "*.csv")))
		tr, found := ok(stancsv.ReadFiles(paths...)), peer(t, append([]string{"csv"}, paths...)...)
		assert.Equal(t, []int{draws, draws}, tr.Lengths())
		for _, name := range []string{"sigma", "m", "cube", "odd"} {
			found.requireValues(t, name, elements(tr, name))
		}
		found.requireValues(t, "energy__", statistic(tr, energy))
		found.requireValues(t, "n_leapfrog__", statistic(tr, steps))
	}
}
