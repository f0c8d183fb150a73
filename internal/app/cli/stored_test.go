package cli

import (
	"context"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// shops has codes that are also numbers, labels that a spreadsheet would run, and a column to keep private.
func shops() string {
	text := "month,shop,unit price,owner,sold\n"
	for i := range 36 {
		text += fmt.Sprintf("%02d,%s,%v,secret,%d\n", 1+i%4, []string{"=1+1", "京都", "@home"}[i%3], 1+float64(i%7)/2, 9+i*i%11)
	}
	return text
}

func storedFit(t *testing.T, table string, args ...string) (path, printed string) {
	t.Helper()
	path = scratch(t, "fit.zarr")
	o := piped(t, table, slices.Concat([]string{"fit", "-", "--out", path}, args)...)
	require.Zero(t, o.code, o.stderr)
	return path, o.stdout
}

func records(t *testing.T, text string) [][]string {
	t.Helper()
	all, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	return all
}

func TestStoredFitNeedsNothingElse(t *testing.T) {
	const formula = "sold ~ log(`unit price`) + shop + I(month^2) + offset(month / 100)"
	path, printed := storedFit(t, shops(), formula, "--draws", "200", "--seed", "3")
	assert.Equal(t, printed, succeed(t, "summary", path))
	assert.Equal(t, piped(t, shops(), "fit", "-", formula, "--draws", "300", "--seed", "3").stdout, succeed(t, "resume", path, "--draws", "300"))

	stored, err := store.Open(path)
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprint(stored.Attributes()), "secret")

	page := strings.TrimSuffix(path, ".zarr") + ".html"
	succeed(t, "report", path)
	assert.Contains(t, contents(t, page), "HalfStudentT")
	o := kurumi(t, "report", path)
	assert.Equal(t, exitBadInput, o.code)
	assert.Contains(t, o.stderr, "--overwrite")
}

func TestStoreIsReplacedOnlyWhenAsked(t *testing.T) {
	path, printed := storedFit(t, contents(t, sample), "y ~ x")
	o := kurumi(t, "fit", sample, "y ~ 1", "--out", path)
	assert.Equal(t, exitBadInput, o.code)
	assert.Contains(t, o.stderr, "--overwrite")
	assert.Equal(t, printed, succeed(t, "summary", path))
	assert.Equal(t, succeed(t, "fit", sample, "y ~ 1", "--out", path, "--overwrite"), succeed(t, "summary", path))
}

func TestInterruptedFitIsKeptAndResumed(t *testing.T) {
	for _, withOut := range []bool{true, false} {
		folder := t.TempDir()
		t.Setenv("TMPDIR", folder)
		t.Setenv("TMP", folder)
		args := []string{"fit", sample, "y ~ x", "--draws", "10000000", "--chains", "2"}
		if withOut {
			args = append(args, "--out", filepath.Join(folder, "mine", "fit.zarr"))
		}
		ctx, cancel := context.WithCancel(t.Context())
		var stdout, stderr strings.Builder
		code := make(chan int)
		go func() { code <- Run(ctx, Kurumi(), args, nil, &stdout, &stderr) }()
		var paths []string
		assert.Eventually(t, func() bool {
			paths, _ = filepath.Glob(filepath.Join(folder, "*", "fit.zarr"))
			return len(paths) == 1
		}, time.Minute, 10*time.Millisecond)
		cancel()
		require.Equal(t, exitInterrupted, <-code, stderr.String())
		assert.Contains(t, stderr.String(), "kurumi resume "+shellWord(paths[0]))

		resumed := succeed(t, "resume", paths[0], "--draws", "6000")
		stored, err := store.Open(paths[0])
		require.NoError(t, err)
		assert.Equal(t, resumed, succeed(t, "fit", sample, "y ~ x", "--draws", strconv.Itoa(stored.Lengths()[0]), "--chains", "2"))
		left, err := os.ReadDir(folder)
		require.NoError(t, err)
		assert.Len(t, left, 1, "a fit that ends leaves no temporary store")
	}
}

func TestResumingToFewerDrawsSaysThatNoneAreDropped(t *testing.T) {
	path, printed := storedFit(t, contents(t, sample), "y ~ x")
	assert.Equal(t, outcome{stdout: printed}, kurumi(t, "resume", path, "--draws", "1000"))
	assert.Equal(t, outcome{printed, "--draws is 10, but a chain already has 1000, and no draw is ever dropped.\n", 0},
		kurumi(t, "resume", path, "--draws", "10"))
}

func TestPredictionMatchesTheClosedForm(t *testing.T) {
	path, _ := storedFit(t, contents(t, sample), append([]string{"y ~ x"}, flatPriors...)...)
	o := piped(t, "note;X\na;0\nb;\n", "predict", path, "-", "--json", "--drop-missing")
	assert.Equal(t, "Left out 1 of 2 rows for a missing value.\n", o.stderr)
	got := decode[struct{ Predictions []map[string]float64 }](t, o.stdout).Predictions
	require.Len(t, got, 1)
	assert.Equal(t, 2.0, got[0]["line"])

	// At x = 0 the mean is the intercept, and the noise adds the mean of sigma² to its variance.
	const interceptSD, sigma, sigmaSD = 5.832069, 12.833002, 0.496079
	sd := math.Sqrt(interceptSD*interceptSD + sigma*sigma + sigmaSD*sigmaSD)
	intercept := decode[result](t, succeed(t, "summary", path, "--json")).Parameters[0]
	var family mctest.Family
	family.Estimate("mean", got[0]["mean"], interceptSD/math.Sqrt(float64(intercept.BulkESS)), 173.105405, 0)
	family.Estimate("sd", got[0]["sd"], sd/math.Sqrt(2*4000), sd, 0)
	assert.NoError(t, family.Err())
	assert.InDelta(t, float64(intercept.HDILow), got[0]["mean_low"], 1e-9)
	assert.InDelta(t, float64(intercept.HDIHigh), got[0]["mean_high"], 1e-9)
}

func TestOrdinalPredictionsAreProbabilities(t *testing.T) {
	table := "stars\n" + strings.Repeat("1\n", 100) + strings.Repeat("2\n", 300) + strings.Repeat("5\n", 600)
	path, _ := storedFit(t, table, "stars ~ 1", "--family", "ordinal")
	got := records(t, piped(t, "id\n1\n", "predict", path, "-").stdout)
	require.Equal(t, []string{"line", "p[1]", "p[2]", "p[5]"}, got[0])
	var family mctest.Family
	for k, share := range []float64{0.1, 0.3, 0.6} {
		p, err := strconv.ParseFloat(got[1][k+1], 64)
		require.NoError(t, err)
		family.Estimate(got[0][k+1], p, math.Sqrt(share*(1-share)/4000), share, 0)
	}
	assert.NoError(t, family.Err())
}

func TestWrittenTextCannotRunInASpreadsheet(t *testing.T) {
	table := strings.Replace(shops(), "unit price", "-price", 1)
	path, _ := storedFit(t, table, "sold ~ `-price` + (1 | shop)", "--prior", "sd=LogNormal(0, 0.3)")
	predicted := piped(t, "-price,shop\n-2,=1+1\n3,+new\n", "predict", path, "-")
	require.Zero(t, predicted.code, predicted.stderr)
	assert.Equal(t, []string{"3", "3", "'+new"}, records(t, predicted.stdout)[2][:3])
	for _, text := range []string{predicted.stdout, succeed(t, "export", path), succeed(t, "export", path, "--to", "summary")} {
		for _, cell := range slices.Concat(records(t, text)...) {
			if _, err := strconv.ParseFloat(cell, 64); err != nil {
				assert.NotRegexp(t, `^\s*[-=+@]`, cell)
			}
		}
	}
}

func TestExportsHoldTheSameDraws(t *testing.T) {
	path, _ := storedFit(t, contents(t, sample), "y ~ x", "--chains", "2")
	draws := succeed(t, "export", path)
	rows := records(t, draws)
	assert.Equal(t, []string{".chain", ".draw", "Intercept", "x", "sigma"}, rows[0])
	assert.Equal(t, []string{"1", "999"}, rows[2000][:2])

	prefix, again := scratch(t, "chain"), scratch(t, "again.zarr")
	succeed(t, "export", path, "--to", "stan", "--out", prefix)
	assert.Equal(t, draws, succeed(t, "export", prefix+"_1.csv", prefix+"_2.csv"))
	succeed(t, "export", prefix+"_1.csv", prefix+"_2.csv", "--to", "zarr", "--out", again)
	assert.Equal(t, draws, succeed(t, "export", again))
	assert.Contains(t, decode[map[string]any](t, succeed(t, "export", path, "--to", "json")), "chains")
	assert.Contains(t, succeed(t, "report", prefix+"_1.csv", prefix+"_2.csv", "--out", "-"), "<html")

	o := piped(t, "x\n1\n", "predict", again, "-")
	assert.Equal(t, exitBadInput, o.code)
	assert.Contains(t, o.stderr, "has no formula")
}

func TestCompareRanksFitsOfOneResponse(t *testing.T) {
	table := "x,y\n"
	for i := range 30 {
		table += fmt.Sprintf("%d,%d\n", i, 1+2*i+i*i%7)
	}
	line, _ := storedFit(t, table, "y ~ x")
	level, _ := storedFit(t, table, "y ~ 1")
	got := decode[struct{ Models []struct{ Name string } }](t, succeed(t, "compare", level, line, "--json"))
	assert.Equal(t, []struct{ Name string }{{line}, {level}}, got.Models)

	logged, _ := storedFit(t, table, "log(y) ~ x")
	o := kurumi(t, "compare", line, logged)
	assert.Equal(t, exitBadInput, o.code)
	assert.Contains(t, o.stderr, "the responses differ")
}

func TestDrawsInABinaryFormatAreNamed(t *testing.T) {
	for head, name := range map[string]string{"\x89HDF\r\n\x1a\n": "netCDF", "X\n\x00\x00\x00\x03": ".rds", "\x1f\x8b\x08": "gzip"} {
		path := scratch(t, "draws")
		require.NoError(t, os.WriteFile(path, []byte(head), 0o600))
		o := kurumi(t, "summary", path)
		assert.Equal(t, exitBadInput, o.code)
		assert.Contains(t, o.stderr, name)
		assert.Contains(t, o.stderr, "to_zarr")
	}
}
