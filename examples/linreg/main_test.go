package main

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/optimize"
)

// Each row holds a parameter's mean, sd and mode, from an independent quadrature.
var references = []struct {
	name   string
	priors priors
	rows   [3]string
}{
	{"Flat", flatPriors, [3]string{
		"173.105405 5.832069 173.105405", "1020.807952 85.852945 1020.807952", "12.833002 0.496079 12.765660",
	}},
	{"Normal", normalPriors, [3]string{
		"2.665808 0.999271 2.66582957", "0.149222 0.999988 0.14922226", "25.353626 0.501332 25.338902",
	}},
	{"wide", widePriors, [3]string{
		"173.105405 37.6937 173.105405", "1020.807952 554.883 1020.807952", "79.1666 24.9459 57.817457",
	}},
}

// assertRoundsTo checks that got agrees with want in every printed digit.
func assertRoundsTo(t *testing.T, want string, got float64, label string) {
	t.Helper()
	_, decimals, _ := strings.Cut(want, ".")
	assert.Equal(t, want, strconv.FormatFloat(got, 'f', len(decimals), 64), label)
}

func TestExactAnswers(t *testing.T) {
	for _, reference := range references {
		for j, got := range exact(reference.priors) {
			want, label := strings.Fields(reference.rows[j]), reference.name+" "+parameters[j]
			assertRoundsTo(t, want[0], got.mean, label)
			assertRoundsTo(t, want[1], got.sd, label)
			assertRoundsTo(t, want[2], got.mode, label)
		}
	}
}

func TestMAP(t *testing.T) {
	for _, reference := range references {
		m, want := regression(reference.priors), exact(reference.priors)
		for seed := range uint64(20) {
			best, err := optimize.MAP(t.Context(), m, optimize.Options{Seed: seed})
			require.NoError(t, err)
			for j, name := range parameters {
				got, err := best.Value(name)
				require.NoError(t, err)
				assert.InEpsilon(t, want[j].mode, got, 1e-6, "%s %s, seed %d", reference.name, name, seed)
			}
			assert.InEpsilon(t, math.Log(want[2].mode), best.Unconstrained[2], 1e-6)
		}
	}
}

func TestSamplersAreWithinMonteCarloError(t *testing.T) {
	var family mctest.Family
	for sampler, options := range map[string]mcmc.Options{
		"NUTS":       {Draws: 4000, Seed: 1, Sampler: mcmc.NUTS},
		"static HMC": {Draws: 4000, Seed: 1, Sampler: mcmc.HMC},
		"automatic":  {Draws: 4000, Seed: 1},
	} {
		for _, reference := range references {
			tr, err := mcmc.Sample(t.Context(), regression(reference.priors), options)
			require.NoError(t, err)
			for j, want := range exact(reference.priors) {
				chains, err := tr.Chains(parameters[j])
				require.NoError(t, err)
				label := sampler + ", " + reference.name + " " + parameters[j]
				family.Chains(label, chains, mctest.Reference{Mean: want.mean, SD: want.sd})
			}
		}
	}
	assert.NoError(t, family.Err())
}

func TestPrintsAndDrawsEveryFit(t *testing.T) {
	var out strings.Builder
	folder := filepath.Join(t.TempDir(), "new")
	require.NoError(t, run(t.Context(), &out, folder))
	assert.Contains(t, out.String(), "y = 173.105 + 1020.808 x, with a residual sd of 68.142")
	assert.Regexp(t, `intercept +177\.941 +34\.244\n`, out.String())
	for _, mode := range []string{`12\.766`, `25\.339`, `57\.817`} {
		assert.Regexp(t, `sigma .* `+mode+` +`+mode, out.String())
	}
	assert.Contains(t, out.String(), folder)
	assert.FileExists(t, filepath.Join(folder, "report.html"))

	// The tutorial shows every picture, and no other.
	tutorial, err := os.ReadFile("../../docs/tutorial.md")
	require.NoError(t, err)
	var shown []string
	for _, link := range regexp.MustCompile(`\(images/(.+\.png)\)`).FindAllSubmatch(tutorial, -1) {
		shown = append(shown, filepath.Join(folder, string(link[1])))
	}
	written, err := filepath.Glob(filepath.Join(folder, "*.png"))
	require.NoError(t, err)
	assert.NotEmpty(t, written)
	assert.ElementsMatch(t, shown, written)
}
