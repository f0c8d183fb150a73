package cli

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
)

// meanProgram has the posterior Normal(sum(y)/(N+1), 1/√(N+1)).
const (
	meanProgram = `data { int<lower=0> N; vector[N] y; }
parameters { real mu; }
model { mu ~ normal(0, 1); y ~ normal(mu, 1); }
generated quantities {
  matrix[2, 1] multiples = [[mu], [2 * mu]];
  real next = normal_rng(mu, 1);
  vector[N] log_lik;
  for (n in 1:N) log_lik[n] = normal_lpdf(y[n] | mu, 1);
}`
	meanData = `{"N": 8, "y": [1, 2, 1.5, 0.5, 2.5, 1, 2, 1.5], "unused": [1, 2]}`
)

// inFolderOf moves to a new folder, which has files given as a name and a text in turn.
func inFolderOf(t *testing.T, files ...string) {
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		require.NoError(t, os.MkdirAll(filepath.Dir(files[i]), 0o755))
		require.NoError(t, os.WriteFile(files[i], []byte(files[i+1]), 0o644))
	}
}

func TestSampleMatchesTheClosedForm(t *testing.T) {
	inFolderOf(t, "mean.stan", meanProgram)
	o := piped(t, meanData, "sample", "mean.stan", "-", "--json")
	require.Zero(t, o.code, o.stderr)
	assert.Contains(t, o.stderr, "Program: mean.stan\n")
	parameters := decode[result](t, o.stdout).Parameters
	require.Len(t, parameters, 12)
	for i, want := range []struct {
		name     string
		mean, sd float64
	}{{"mu", 4.0 / 3, 1.0 / 3}, {"multiples[1,1]", 4.0 / 3, 1.0 / 3}, {"multiples[2,1]", 8.0 / 3, 2.0 / 3}, {"next", 4.0 / 3, math.Sqrt(10.0 / 9)}} {
		got := parameters[i]
		assert.Equal(t, want.name, got.Name)
		assert.InDelta(t, want.mean, float64(got.Mean), 4*want.sd/math.Sqrt(float64(got.BulkESS)), want.name)
		assert.InEpsilon(t, want.sd, float64(got.SD), 0.1, want.name)
	}
}

func TestStoredProgramNeedsNothingElse(t *testing.T) {
	// The shift is random, so a resumed run needs the seed too.
	inFolderOf(t, "src/mean.stan", "#include head.stan\n"+`transformed data { real shift = normal_rng(0, 1); print("N is ", N); }
		parameters { real mu; } model { y ~ normal(mu + shift, 1); } generated quantities { array[2] real next = normal_rng({mu, 0}, 1); }`,
		"src/lib/head.stan", "data { int N; vector[N] y; }", "src/data.json", meanData)
	args := []string{"sample", "src/mean.stan", "src/data.json", "--include", "src/lib", "--seed", "7", "--chains", "2"}
	whole := kurumi(t, append(args, "--draws", "400")...)
	require.Zero(t, whole.code, whole.stderr)
	assert.Equal(t, "N is 8\n", whole.stderr)
	succeed(t, append(args, "--draws", "300", "--out", "fit.zarr")...)
	require.NoError(t, os.RemoveAll("src"))

	assert.Equal(t, whole.stdout, succeed(t, "resume", "fit.zarr", "--draws", "400"))
	assert.Equal(t, whole.stdout, succeed(t, "summary", "fit.zarr"))
	assert.Equal(t, []string{".chain", ".draw", "mu", "next[1]", "next[2]"}, records(t, succeed(t, "export", "fit.zarr"))[0])
	succeed(t, "export", "fit.zarr", "--to", "stan", "--out", "chain")
	assert.Contains(t, contents(t, "chain_2.csv"), "energy__,mu,next.1,next.2\n")
	page := succeed(t, "report", "fit.zarr", "--out", "-")
	for _, part := range []string{"mean.stan", "next[2]", `alt="Posterior of mu"`} {
		assert.Contains(t, page, part)
	}

	o := piped(t, "x\n1\n", "predict", "fit.zarr", "-")
	assert.Equal(t, exitBadInput, o.code)
	assert.Contains(t, o.stderr, "whose predictions are its generated quantities")
	o = kurumi(t, "compare", "fit.zarr", "fit.zarr")
	assert.Equal(t, exitBadInput, o.code)
	assert.Contains(t, o.stderr, "fit.zarr has no variable log_lik")

	kept, err := filepath.Glob("fit.zarr/*/stan-data.json")
	require.NoError(t, err)
	require.Len(t, kept, 1)
	assert.NotContains(t, contents(t, kept[0]), "unused")
	require.NoError(t, os.WriteFile(kept[0], []byte(`{"N": 1, "y": [3]}`), 0o644))
	o = kurumi(t, "resume", "fit.zarr", "--draws", "500")
	assert.Equal(t, exitBadInput, o.code)
	assert.Contains(t, o.stderr, "stan-data.json")
}

func TestCompareScoresLogLik(t *testing.T) {
	inFolderOf(t, "mean.stan", meanProgram, "data.json", meanData,
		"tight.stan", strings.Replace(meanProgram, "normal(0, 1)", "normal(0, 0.1)", 1),
		"other.json", strings.Replace(meanData, "2.5", "2.4", 1))
	succeed(t, "sample", "mean.stan", "data.json", "--out", "mean.zarr")
	succeed(t, "sample", "tight.stan", "other.json", "--out", "tight.zarr", "--chains", "1")
	got := decode[struct {
		result
		Models []struct {
			Name string
			ELPD float64
		}
	}](t, succeed(t, "compare", "tight.zarr", "mean.zarr", "--json"))

	exact := 0.0
	for _, y := range []float64{1, 2, 1.5, 0.5, 2.5, 1, 2, 1.5} {
		exact += distuv.Normal{Mu: (12 - y) / 8, Sigma: math.Sqrt(1 + 1.0/8)}.LogProb(y)
	}
	assert.Equal(t, "mean.zarr", got.Models[0].Name)
	assert.InDelta(t, exact, got.Models[0].ELPD, 0.1)
	assert.Contains(t, got.kinds(), diagnostics.Kind("different_data"))
}

func TestSampleFitsEachDataSet(t *testing.T) {
	inFolderOf(t, "mean.stan", meanProgram, "sets/a.json", meanData, "sets/b.data.json", `{"N": 1, "y": [-4]}`,
		"sets/cut.json", `{"N": 1`, "sets/short.json", `{"N": 2, "y": [1]}`, "sets/notes.txt", "")
	args := []string{"sample", "mean.stan", "sets", "--out", "fits", "--chains", "1"}
	o := kurumi(t, args...)
	assert.Equal(t, exitBadInput, o.code)
	assert.Regexp(t, `\na +mu +1\.3`, o.stdout)
	assert.Regexp(t, `\nb +mu +-(1\.9|2\.0)`, o.stdout)
	assert.Regexp(t, `(?s)2 of 4 fits failed:\n  cut: .*the file ends\n  short: .*vector\[N\] y`, o.stderr)
	assert.Equal(t, o, kurumi(t, args...))
	assert.Contains(t, succeed(t, "resume", "fits/b.zarr", "--draws", "1100"), "1,100 draws")

	require.NoError(t, os.WriteFile("sets/a.json", []byte(`{"N": 1, "y": [0]}`), 0o644))
	o = kurumi(t, args...)
	assert.Equal(t, exitBadInput, o.code)
	assert.Contains(t, o.stderr, "add --overwrite")
}

func TestSampleSaysWhatIsWrong(t *testing.T) {
	inFolderOf(t, "mean.stan", meanProgram, "data.json", meanData, "empty/notes.txt", "",
		"negative.json", `{"N": -1, "y": []}`, "broken.json", "{\n\"N\" 1}",
		"typo.stan", "parameters { real mu; }\nmodel { nu ~ normal(0, 1); }",
		"includes.stan", "#include head.stan",
		"flat.stan", "parameters { real mu; }",
		"fatal.stan", `parameters { real mu; } model { mu ~ normal(0, 1); if (mu > 1) fatal_error("too high"); }`)
	for _, c := range []struct {
		args, want string
		code       int
	}{
		{"sample", "takes a Stan program and any data", exitBadInput},
		{"sample data.json mean.stan", "the program comes before the data", exitBadInput},
		{"fit mean.stan data.json", "by the command sample", exitBadInput},
		{"sample absent.stan", "absent.stan", exitBadInput},
		{"sample mean.stan absent.json", "absent.json", exitBadInput},
		{"sample mean.stan", "N is missing", exitBadInput},
		{"sample mean.stan negative.json", "N is -1, but is declared with lower=0", exitBadInput},
		{"sample mean.stan broken.json", "broken.json, line 2", exitBadInput},
		{"sample mean.stan empty", "empty has no .json files", exitBadInput},
		{"sample mean.stan data.json --summaries-only", "is for a fit with several data files", exitBadInput},
		{"sample mean.stan data.json --target-accept 2", "--target-accept is 2", exitBadInput},
		{"sample mean.stan data.json --include absent", "absent, which is not a folder", exitBadInput},
		{"sample includes.stan", `cannot include "head.stan"`, exitBadInput},
		{"sample typo.stan", "  2 | model { nu ~ normal(0, 1); }\n    |         ^", exitBadInput},
		{"sample fatal.stan", "kurumi: fatal.stan:1:64: too high", exitBadInput},
		{"sample flat.stan", "improper", exitUnreliable},
	} {
		o := kurumi(t, strings.Fields(c.args)...)
		assert.Equal(t, c.code, o.code, c.args)
		assert.Contains(t, o.stderr, c.want, c.args)
	}
}
