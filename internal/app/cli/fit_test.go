package cli

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
)

func TestFlatPriorsGiveTheExactPosteriorAndAConflict(t *testing.T) {
	got := decode[result](t, succeed(t, append([]string{"fit", sample, "y ~ x", "--json"}, flatPriors...)...))
	require.Len(t, got.Parameters, 3)
	var family mctest.Family
	for i, exact := range []struct {
		name     string
		mean, sd float64
	}{{"Intercept", 173.105405, 5.832069}, {"x", 1020.807952, 85.852945}, {"sigma", 12.833002, 0.496079}} {
		p := got.Parameters[i]
		assert.Equal(t, exact.name, p.Name)
		family.Estimate(p.Name, float64(p.Mean), exact.sd/math.Sqrt(float64(p.BulkESS)), exact.mean, 0)
		// For a normal posterior the sd's error is sd/sqrt(2n), and the tails have the fewer effective draws.
		family.Estimate("sd of "+p.Name, float64(p.SD), exact.sd/math.Sqrt(2*float64(p.TailESS)), exact.sd, 0)
	}
	assert.NoError(t, family.Err())
	require.Equal(t, []diagnostics.Kind{diagnostics.PoorFit, diagnostics.PriorConflict}, got.kinds())
	assert.Equal(t, []string{"sigma"}, got.Findings[1].Variables)
}

func TestDefaultFitPrintsItsPriorsAndNothingOnStandardError(t *testing.T) {
	o := kurumi(t, "fit", sample, "y ~ x")
	assert.Zero(t, o.code)
	assert.Empty(t, o.stderr)
	assert.Regexp(t, `(?s)8 rows.*r_hat.*Intercept = .*x = .*sigma = `, o.stdout)
	assert.NotContains(t, o.stdout, "conflict")
	assert.Equal(t, o, kurumi(t, "fit", sample, "y ~ x", "--workers", "1"))
	assert.NotEqual(t, o, kurumi(t, "fit", sample, "y ~ x", "--seed", "1"))
}

func TestJSONHasExactlyItsKeys(t *testing.T) {
	for _, args := range [][]string{{"fit", sample, "y ~ x"}, append([]string{"summary"}, stanFiles...)} {
		got := decode[map[string]any](t, kurumi(t, append(args, "--json")...).stdout)
		assert.ElementsMatch(t, []string{"parameters", "findings", "rows_used", "interval", "r2", "baselines", "verdict"}, slices.Collect(maps.Keys(got)))
		assert.NotNil(t, got["findings"])
		for _, p := range got["parameters"].([]any) {
			assert.ElementsMatch(t, []string{"name", "mean", "sd", "hdi_low", "hdi_high", "ess_bulk", "ess_tail", "r_hat"},
				slices.Collect(maps.Keys(p.(map[string]any))))
		}
	}
}

func TestResavedSamplesGiveTheSameNumbers(t *testing.T) {
	want := succeed(t, "fit", sample, "y ~ x", "--json")
	paths, err := filepath.Glob("testdata/*.csv")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		assert.Equal(t, want, succeed(t, "fit", path, "y ~ x", "--json"), path)
	}
	inShiftJIS := strings.Replace(contents(t, sample), "y", "\x94\x84\x8f\xe3", 1)
	assert.Equal(t, want, piped(t, inShiftJIS, "fit", "-", "売上 ~ x", "--json", "--encoding", "shift_jis").stdout)
}

func TestDroppedRowsAreCounted(t *testing.T) {
	o := piped(t, contents(t, sample)+"NA,3\n0.1,\n", "fit", "-", "y ~ x", "--json", "--drop-missing")
	got := decode[result](t, o.stdout)
	assert.Equal(t, 8, got.RowsUsed)
	assert.Contains(t, got.Findings, diagnostics.Finding{Kind: "rows_dropped", Message: "Left out 2 of 10 rows for a missing value."})
	assert.Equal(t, decode[result](t, succeed(t, "fit", sample, "y ~ x", "--json")).Parameters, got.Parameters)
}

func TestLabelsAreCheckedAndCannotCommandTheTerminal(t *testing.T) {
	const data = "g,unused,y\na,b,1\na,B,2\nA,b,3\nA,b,2\nz\x1b[2J,b,4\nz\x1b[2J,b,6\na,b,3\nA,b,1\n"
	o := piped(t, data, "fit", "-", "y ~ g")
	assert.Contains(t, o.stdout, `line 4, column "g": "A" and "a" on line 2 count as different categories`)
	assert.NotContains(t, o.stdout, "unused")
	assert.NotContains(t, o.stdout+o.stderr, "\x1b")
}

func TestBadInputIsNamedWithItsRemedy(t *testing.T) {
	notes := scratch(t, "notes.txt")
	require.NoError(t, os.WriteFile(notes, []byte("mine"), 0o600))
	for _, c := range []struct{ stdin, args, want string }{
		{"x,y\n1,2\n,3\n", "fit - y~x", `line 3, column "x": the value is missing; to leave out such rows, add --drop-missing`},
		{"x,y\n1,2\nten,3\n", "fit - y~x", `line 3, column "x": "ten" is not a number`},
		{"x;y\n1.234;2\n5;3\n", "fit - y~x", `"1.234" could be 1.234 or 1234; keep to one mark, and name it with --decimal`},
		{"x,y,g\n1,2,\xe9\n", "fit - y~x", `standard input: line 2: this is not UTF-8 text; save`},
		{"price,y\n1,2\n2,3\n", "fit - y~prise", `did you mean "price"?`},
		{"", "fit " + sample + " y~x+*2", "y~x+*2\n        ^"},
		{"", "fit " + sample + " y~x --family poison", `did you mean "poisson"?`},
		{"", "fit " + sample + " y~x --sed 1", `did you mean "--seed"?`},
		{"", "fit " + sample + " y~x --decimal coma", `did you mean "comma"?`},
		{"", "fit " + sample + " y~x --encoding klingon", `unknown encoding "klingon"`},
		{"", "fit " + sample + " y~x --chains -1", `"--chains" flag: it must be a whole number above zero`},
		{"", "fit " + sample + " y~x --warmup -1", `kurumi: --warmup is -1; give a positive number`},
		{"", "fit " + sample + " y~x --target-accept 95", `kurumi: --target-accept is 95; it must lie between 0 and 1`},
		{"", "fit " + sample + " y~x --max-depth 30", `kurumi: --max-depth is 30; the limit is 20`},
		{"", "fit " + sample + " y~x --by x --workers -2", `kurumi: --workers is -2; give a positive number`},
		{"", "resume absent.zarr --target-ess -1", `kurumi: --target-ess is -1; give a positive number`},
		{"", "resume absent.zarr --time-budget -1m", `kurumi: --time-budget is -1m0s; give a positive number`},
		{"x y\n1 2\n3 5\n", "fit - y~x", "Hint: to read it so, add --separator space"},
		{"", "fit " + sample + " y ~ x", `a formula in quotes`},
		{"", "fit y~x " + sample, `the table comes before the formula`},
		{"", "fit " + sample + " y~x --overwrite --out " + notes, `never replaced`},
		{"", "fit absent.csv y~x", `absent.csv`},
		{"", "summary " + sample, `lp__`},
		{"", "fti", `fit`},
	} {
		o := piped(t, c.stdin, strings.Fields(c.args)...)
		assert.Equal(t, exitBadInput, o.code, c.args)
		assert.Contains(t, o.stderr, c.want)
		assert.Empty(t, o.stdout, c.args)
	}
}

func TestUnreliableFitIsPrintedAndFails(t *testing.T) {
	o := kurumi(t, "fit", sample, "y ~ x", "--draws", "5", "--json")
	assert.Equal(t, exitUnreliable, o.code)
	assert.Contains(t, decode[result](t, o.stdout).kinds(), diagnostics.TooFewDraws)
	assert.Contains(t, o.stderr, "kurumi: the draws are unreliable")
}

func TestMissedTargetESSNamesAFlag(t *testing.T) {
	o := kurumi(t, "fit", sample, "y ~ x", "--draws", "30", "--target-ess", "1e9")
	assert.Equal(t, exitUnreliable, o.code)
	assert.Contains(t, o.stderr, "; raise --draws\n")
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestFailedWriteIsAFailure(t *testing.T) {
	var stderr strings.Builder
	assert.Equal(t, exitFailure, Run(t.Context(), Kurumi(), []string{"fit", sample, "y ~ x"}, nil, fullDisk{}, &stderr))
	assert.Contains(t, stderr.String(), syscall.ENOSPC.Error())
}

func TestHelpVersionAndCompletion(t *testing.T) {
	for _, cmd := range Kurumi().Commands() {
		assert.Contains(t, succeed(t, cmd.Name(), "--help"), "Examples:\n  kurumi ")
	}
	assert.Regexp(t, `^kurumi \S+ go`, succeed(t, "--version"))
	assert.Contains(t, succeed(t, "completion", "bash"), "__start_kurumi")
	assert.Contains(t, succeed(t, "__complete", "fit", "--family", ""), "negbinomial\n")
}
