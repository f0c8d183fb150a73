package cli

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

var python = flag.String("python", "", "a Python with ArviZ and zarr, as .ci/readers installs")

const countsProgram = `
data { int N; array[N] int y; }
parameters { real<lower=0> rate; }
model { rate ~ exponential(0.1); y ~ poisson(rate); }
generated quantities {
  array[N] int y_rep = poisson_rng(rep_vector(rate, N));
  vector[N] log_lik;
  for (n in 1:N) log_lik[n] = poisson_lpmf(y[n] | rate);
}`

var exportedCounts = []float64{2, 0, 5, 3, 1, 4, 2, 7, 3, 3, 0, 6}

// fitCounts stores a fit of exportedCounts, by a formula or by countsProgram.
func fitCounts(t *testing.T, formula string) string {
	path, table := scratch(t, "fit.zarr"), "y,x,g\n"
	for i, y := range exportedCounts {
		table += fmt.Sprintf("%v,%d,%c\n", y, i%4, 'a'+i%3)
	}
	input, args := table, []string{"fit", "-", formula, "--family", "poisson"}
	if formula == "" {
		source := scratch(t, "counts.stan")
		require.NoError(t, os.WriteFile(source, []byte(countsProgram), 0o600))
		input, args = fmt.Sprintf(`{"N": 12, "y": %s}`, must.Get(json.Marshal(exportedCounts))), []string{"sample", source, "-"}
	}
	o := piped(t, input, append(args, "--chains", "2", "--draws", "300", "--out", path)...)
	require.Contains(t, []int{0, exitUnreliable}, o.code, o.stderr)
	return path
}

// zarrTypes returns the type of each array that Zarr readers see.
func zarrTypes(t *testing.T, path string) map[string]string {
	types := map[string]string{}
	for name, a := range decode[struct {
		Metadata map[string]struct{ Dtype string }
	}](t, contents(t, filepath.Join(path, ".zmetadata"))).Metadata {
		if array, ok := strings.CutSuffix(name, "/.zarray"); ok {
			types[array] = a.Dtype
		}
	}
	return types
}

func TestExportAddsWhatArviZChecks(t *testing.T) {
	for formula, logRate := range map[string]func(s *store.Store) []float64{
		"y ~ x + x:g": func(s *store.Store) []float64 { return must.Get(s.Values("Intercept")) }, // x is 0 in row 0
		"": func(s *store.Store) (logs []float64) {
			for _, rate := range must.Get(s.Values("rate")) {
				logs = append(logs, math.Log(rate))
			}
			return logs
		},
	} {
		path := fitCounts(t, formula)
		before := succeed(t, "export", path)
		succeed(t, "export", path, "--to", "zarr")
		assert.Equal(t, before, succeed(t, "export", path))

		s, types := must.Get(store.Open(path)), zarrTypes(t, path)
		assert.Equal(t, exportedCounts, must.Get(s.Observed())[0].Values)
		assert.Equal(t, []string{"<i8", "<i8", "<f8"}, []string{types["observed_data/y"], types["posterior_predictive/y"], types["log_likelihood/y"]})
		simulated, points := must.Get(s.OpenGroup(store.PosteriorPredictive)), must.Get(s.OpenGroup(store.LogLikelihood))
		require.Len(t, simulated.Variables(), 1)
		first := simulated.Variables()[0].ElementName(0)
		scores, counts := must.Get(points.Values(first)), must.Get(simulated.Values(first))
		var excess, variance float64
		for i, eta := range logRate(s) {
			require.InDelta(t, 2*eta-math.Exp(eta)-math.Ln2, scores[i], 1e-9)
			excess += counts[i] - math.Exp(eta)
			variance += math.Exp(eta)
		}
		assert.InDelta(t, 0, excess, 4*math.Sqrt(variance))
		if formula != "" && filepath.Separator == '/' {
			assert.Contains(t, fmt.Sprint(types), "posterior/x:g")
		}

		assert.Contains(t, kurumi(t, "export", path, "--to", "zarr").stderr, "add --overwrite")
		require.NoError(t, os.WriteFile(filepath.Join(path, "notes.txt"), nil, 0o600))
		assert.Contains(t, kurumi(t, "export", path, "--to", "zarr", "--overwrite").stderr, "notes.txt")
		o := kurumi(t, "resume", path, "--draws", "310")
		require.Contains(t, []int{0, exitUnreliable}, o.code, o.stderr)
		assert.Equal(t, []int{310, 310}, must.Get(store.Open(path)).Lengths())
	}
}

func TestExportInPlaceLosesNothingOfTheUsers(t *testing.T) {
	path := fitCounts(t, "y ~ x + (1 | g)")
	for _, added := range []string{"posterior/odds", "observed_data/notes.txt", ".zenodo.json"} {
		require.NoError(t, os.Mkdir(filepath.Join(path, added), 0o700))
		assert.Contains(t, kurumi(t, "export", path, "--to", "zarr").stderr, added)
		assert.Contains(t, kurumi(t, "export", path, "--to", "zarr", "--out", path+"/", "--overwrite").stderr, added)
		require.NoError(t, os.Remove(filepath.Join(path, added)))
	}
	require.NoError(t, os.Chmod(path, 0o700))
	before := must.Get(os.Stat(path)).Mode()
	succeed(t, "export", path, "--to", "zarr")
	succeed(t, "export", path, "--to", "zarr", "--overwrite")
	assert.Equal(t, before, must.Get(os.Stat(path)).Mode())
}

func TestLOOScoresArviZsGroup(t *testing.T) {
	path, varied := t.TempDir(), make([]byte, 200)
	for i := range varied {
		varied[i] = byte(rand.New(rand.NewPCG(1, uint64(i))).IntN(256))
	}
	write := func(array, shape, dimensions, kind string, chunk []byte) {
		require.NoError(t, os.CopyFS(filepath.Join(path, array), fstest.MapFS{
			".zarray": {Data: fmt.Appendf(nil, `{"zarr_format": 2, "shape": %s, "chunks": %[1]s, "dtype": %q, "order": "C"}`, shape, kind)},
			".zattrs": {Data: fmt.Appendf(nil, `{"_ARRAY_DIMENSIONS": ["chain", "draw", %q]}`, dimensions)},
			"0.0.0":   {Data: chunk},
		}))
	}
	write("posterior/b", "[1, 200, 1]", "k", "|u1", varied)
	assert.Contains(t, kurumi(t, "loo", path).stderr, "no group log_likelihood")
	write("log_likelihood/y", "[1, 200, 2]", "row", "|i1", bytes.Repeat([]byte{256 - 2, 256 - 5}, 200))
	o := kurumi(t, "loo", path, "--json")
	require.Contains(t, []int{0, exitUnreliable}, o.code, o.stderr)
	assert.InDelta(t, -7, decode[struct{ ELPD float64 }](t, o.stdout).ELPD, 1e-9)
}

func TestFitOfTheFirstReleaseIsExported(t *testing.T) {
	path, exported := filepath.Join(firstRelease(t, "counts"), "counts"), scratch(t, "arviz.zarr")
	succeed(t, "export", path, "--to", "zarr", "--out", exported)
	assert.Equal(t, succeed(t, "export", path), succeed(t, "export", exported))
	types := zarrTypes(t, exported)
	assert.Equal(t, []string{"<i8", "<i8", "<f8"}, []string{types["observed_data/n"], types["posterior_predictive/n"], types["log_likelihood/n"]})
}

func TestReaderArviZChecksExports(t *testing.T) {
	if *python == "" {
		t.Skip("needs ArviZ; run .ci/readers")
	}
	want := map[string]float64{}
	args := []string{"../../../trace/testdata/readers.py", "check"}
	for _, formula := range []string{"y ~ x + I(x^2/2) + (1 | g)", "y ~ x + x:g", ""} {
		path := scratch(t, "arviz.zarr")
		succeed(t, "export", fitCounts(t, formula), "--to", "zarr", "--out", path)
		args = append(args, path)
		s := must.Get(store.Open(path))
		want[path] = must.Get(diagnostics.LOO(t.Context(), s, must.Get(s.OpenGroup(store.LogLikelihood)))).Estimate
	}
	command := exec.Command(*python, args...)
	command.Stderr = os.Stderr
	found := decode[struct {
		Arrays map[string]struct{ Type string }
		Means  map[string]float64
	}](t, string(must.Get(command.Output())))
	assert.Contains(t, found.Arrays, "posterior/sd(Intercept|g)")
	assert.NotContains(t, fmt.Sprint(found.Arrays), "%")
	assert.Equal(t, "int64", found.Arrays["posterior_predictive/y"].Type)
	// The two differ only in how they estimate the relative efficiency, which sets the length of a tail.
	assert.InDeltaMapValues(t, want, found.Means, 0.1)
}
