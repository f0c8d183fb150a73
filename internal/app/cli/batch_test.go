package cli

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/batch"
)

// slopes has twelve rows for each name, with slopes 1, 2, 3 and so on.
func slopes(names ...string) string {
	var b strings.Builder
	b.WriteString("shop,year,x,y\n")
	for row := range 12 {
		for i, name := range names {
			fmt.Fprintf(&b, "%s,%d,%d,%.1f\n", name, 2025+row%2, row, float64((i+1)*row)+float64(row*7%5)/10)
		}
	}
	return b.String()
}

type batchResult struct {
	Fits []struct {
		result
		Key    string
		Priors []string
		Error  *string
	}
}

func TestByFitsEachGroupAsItsOwnTableWouldBe(t *testing.T) {
	dir := scratch(t, "fits")
	o := piped(t, slopes("Nara", "京都"), "fit", "-", "y ~ x", "--by", "SHOP", "--out", dir, "--json")
	require.Zero(t, o.code, o.stderr)
	fits := decode[batchResult](t, o.stdout).Fits
	require.Len(t, fits, 2)
	assert.Equal(t, "京都", fits[1].Key)
	assert.InDelta(t, 2, float64(fits[1].Parameters[1].Mean), 0.05)
	assert.Len(t, fits[1].Priors, 3)

	results, err := batch.Read(dir)
	require.NoError(t, err)
	alone := piped(t, slopes("Nara"), "fit", "-", "y ~ x", "--json", "--seed", strconv.FormatUint(results[0].Seed, 10))
	assert.Equal(t, decode[result](t, alone.stdout), fits[0].result)

	assert.Equal(t, o.stdout, succeed(t, "summary", dir, "--json"))
	assert.Equal(t, o.stdout, piped(t, slopes("Nara", "京都"), "fit", "-", "y ~ x", "--by", "shop", "--json").stdout)
	assert.Regexp(t, `京都  x +2\.0`, succeed(t, "summary", dir))

	stored := filepath.Join(dir, "京都.zarr")
	assert.Regexp(t, `\n2,100,(199|200)\.`, piped(t, "x\n100\n", "predict", stored, "-").stdout)
	assert.Contains(t, succeed(t, "resume", stored, "--draws", "1100"), "4 chains of 1,100 draws")
	assert.Contains(t, kurumi(t, "report", dir).stderr, "name one of the .zarr folders")
}

func TestByListsTheGroupsThatFail(t *testing.T) {
	dir, rows := scratch(t, "fits"), slopes("=a", "b")+"b,2025,3,oops\n"
	o := piped(t, rows, "fit", "-", "y ~ x", "--by", "shop", "--by", "year", "--out", dir, "--summaries-only")
	assert.Equal(t, exitBadInput, o.code)
	assert.Contains(t, o.stderr, `b,2025: line 26, column "y": "oops" is not a number`)
	assert.Contains(t, o.stdout, "b,2026")
	assert.NoDirExists(t, filepath.Join(dir, "b,2026.zarr"))

	lines, err := csv.NewReader(strings.NewReader(succeed(t, "export", dir, "--to", "summary"))).ReadAll()
	require.NoError(t, err)
	require.Len(t, lines, 1+3*3+1)
	assert.Equal(t, []string{"'=a,2025", "", "Intercept"}, lines[1][:3])
	assert.Contains(t, lines[7][1], "oops")

	mended := piped(t, strings.Replace(rows, "oops", "6.1", 1), "fit", "-", "y ~ x", "--by", "shop", "--by", "year", "--out", dir, "--summaries-only")
	assert.Zero(t, mended.code, mended.stderr)
	assert.Equal(t, exitUnreliable, piped(t, slopes("a"), "fit", "-", "y ~ x", "--by", "shop", "--draws", "5").code)
}

func TestByRefusesAMistakeOnce(t *testing.T) {
	dir := scratch(t, "fits")
	for want, args := range map[string][]string{
		`no column "shp" (did you mean "shop"?)`: {"y ~ x", "--by", "shp"},
		`no column "z"`:                          {"y ~ z", "--by", "shop"},
		"uses a column of --by":                  {"y ~ x + (1 | shop)", "--by", "shop"},
		"is for a fit with --by":                 {"y ~ x", "--summaries-only"},
		"no time budget":                         {"y ~ x", "--by", "shop", "--time-budget", "1h"},
	} {
		o := piped(t, slopes("a", "b"), append([]string{"fit", "-", "--out", dir}, args...)...)
		assert.Equal(t, exitBadInput, o.code)
		assert.Equal(t, 1, strings.Count(o.stderr, want), o.stderr)
		_, err := os.Stat(dir)
		assert.ErrorIs(t, err, os.ErrNotExist)
	}
}

func TestByMindsItsLabels(t *testing.T) {
	o := piped(t, slopes("a", ""), "fit", "-", "y ~ x", "--by", "shop")
	assert.Contains(t, o.stderr, `line 3, column "shop": the value is missing; to leave out such rows, add --drop-missing`)
	o = piped(t, slopes("a", "", "a."), "fit", "-", "y ~ x", "--by", "shop", "--drop-missing")
	assert.Zero(t, o.code)
	assert.Contains(t, o.stderr, "Left out 12 of 36 rows")
	assert.Contains(t, o.stderr, "count as different categories")
	for _, args := range [][]string{{"y ~ x", "--by", "shop"}, {"y ~ x + (1 | shop)"}, {"y ~ factor(shop)"}} {
		o = piped(t, slopes("1.1", "1.2", "1.10"), append([]string{"fit", "-"}, args...)...)
		assert.Contains(t, o.stderr, "the label 1.1 is written in another way on line 2")
	}
	o = piped(t, "a,b,y\n\"x,y\",z,1\nx,\"y,z\",2\n", "fit", "-", "y ~ 1", "--by", "a", "--by", "b")
	assert.Contains(t, o.stderr, `line 2 and line 3 have other labels, but the same key "x,y,z"`)
}

func TestAnInterruptedBatchGoesOnAsItSays(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	t.Setenv("TMP", folder)
	names := make([]string, 2000)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	args := []string{"fit", "-", "y ~ x", "--by", "shop"}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var stdout, stderr strings.Builder
	code := make(chan int, 1)
	go func() { code <- Run(ctx, Kurumi(), args, strings.NewReader(slopes(names...)), &stdout, &stderr) }()
	var first []string
	require.Eventually(t, func() bool {
		first, _ = filepath.Glob(filepath.Join(folder, "*", "0.json"))
		return first != nil
	}, time.Minute, 10*time.Millisecond)
	cancel()
	require.Equal(t, exitInterrupted, <-code, stderr.String())

	before, dir := contents(t, first[0]), filepath.Dir(first[0])
	require.Contains(t, stderr.String(), "the same command with --summaries-only --out "+shellWord(dir))
	o := piped(t, slopes("0"), append(args, "--summaries-only", "--out", dir)...)
	require.Zero(t, o.code, o.stderr)
	assert.Equal(t, before, contents(t, first[0]), "it is not fitted again")
}
