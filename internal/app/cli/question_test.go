package cli

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
)

// column returns one of CSV's as numbers.
func column(t *testing.T, text, heading string) (values []float64) {
	t.Helper()
	rows := records(t, text)
	at := slices.Index(rows[0], heading)
	require.GreaterOrEqual(t, at, 0, "no %s in %v", heading, rows[0])
	for _, row := range rows[1:] {
		value, err := strconv.ParseFloat(row[at], 64)
		require.NoError(t, err)
		values = append(values, value)
	}
	return values
}

func TestQuestionsAgreeWithTheDraws(t *testing.T) {
	path, _ := storedFit(t, shops(), "log(sold) ~ `unit price` + shop", "--draws", "250")
	draws := succeed(t, "export", path)
	intercept, price, kyoto := column(t, draws, "Intercept"), column(t, draws, "unit price"), column(t, draws, "shop[京都]")
	sigma, sold, above := column(t, draws, "sigma"), make([]float64, len(price)), 0.0
	for i := range sold {
		sold[i] = math.Exp(intercept[i] + 2*price[i] + kyoto[i] + sigma[i]*sigma[i]/2)
		if kyoto[i] > price[i] {
			above++
		}
	}

	asked := decode[struct{ Hypotheses []map[string]any }](t, succeed(t, "hypothesis", path, "shop[京都] > unit price", "--json"))
	assert.InDelta(t, stat.Mean(kyoto, nil)-stat.Mean(price, nil), asked.Hypotheses[0]["mean"], 1e-12)
	assert.Equal(t, above/1000, asked.Hypotheses[0]["probability"])
	assert.Contains(t, kurumi(t, "hypothesis", path, "shop[=1+1]").stderr, "=1+1 is the baseline of shop")

	effects := succeed(t, "effects", path, "--scale", "formula")
	assert.Equal(t, []string{"shop", "京都 vs =1+1"}, records(t, effects)[3][:2])
	assert.InDelta(t, stat.Mean(price, nil), column(t, effects, "mean")[0], 1e-7)
	grid := succeed(t, "effects", path, "shop", "--conditional", "--at", "unit price=2")
	assert.InEpsilon(t, stat.Mean(sold, nil), column(t, grid, "mean")[2], 1e-12)

	const rows = "unit price,shop,people\n2,京都,3\n9,@home,0\n"
	o := piped(t, rows, "predict", path, "-")
	assert.Contains(t, o.stderr, "For those of sold, add --scale response")
	assert.InEpsilon(t, stat.Mean(intercept, nil)+2*stat.Mean(price, nil)+stat.Mean(kyoto, nil), column(t, o.stdout, "mean")[0], 1e-12)
	o = piped(t, rows, "predict", path, "-", "--scale", "response", "--weights", "people", "--each-draw")
	assert.Empty(t, o.stderr)
	assert.InEpsilonSlice(t, sold, column(t, o.stdout, "expected"), 1e-12)

	for message, args := range map[string][]string{
		"--interval is 90":         {"hypothesis", path, "sigma", "--interval", "90"},
		`--at is "shop"`:           {"predict", path, "--at", "shop"},
		`no predictor "month"`:     {"effects", path, "month"},
		"one or two predictors":    {"effects", path, "--conditional"},
		"only the columns of its":  {"predict", path, "--by", "owner"},
		`no variable "unit_price"`: {"hypothesis", path, "unit_price"},
	} {
		o := kurumi(t, args...)
		assert.Equal(t, exitBadInput, o.code, message)
		assert.Contains(t, o.stderr, message)
	}
}

func TestHypothesesTakeAnotherProgramsDraws(t *testing.T) {
	first := decode[result](t, kurumi(t, slices.Concat([]string{"summary", "--json"}, stanFiles)...).stdout).Parameters[0]
	asked := kurumi(t, slices.Concat([]string{"hypothesis"}, stanFiles, []string{"2 * " + first.Name})...)
	assert.InDelta(t, 2*float64(first.Mean), column(t, asked.stdout, "mean")[0], 1e-12)
}

func TestCrossValidationNamesTheLinesOfTheFile(t *testing.T) {
	table := "x,y\n,1\n2,\n"
	for i := range 12 {
		table += fmt.Sprintf("%d,%d\n", i%4, i%3)
	}
	table += "60,-30\n" // line 16
	line, _ := storedFit(t, table, "y ~ x", "--drop-missing")
	level, _ := storedFit(t, table, "y ~ I(x^2)", "--drop-missing")
	for _, args := range [][]string{{"loo", line, "--json"}, {"compare", line, level, "--json"}} {
		assert.Equal(t, "line 16", decode[result](t, succeed(t, args...)).Findings[0].Variables[0])
	}
	points := succeed(t, "loo", line, "--pointwise")
	assert.Equal(t, "line 4", records(t, points)[1][0])
	total := decode[struct{ ELPD float64 }](t, succeed(t, "loo", line, "--json")).ELPD
	assert.InDelta(t, total/13, stat.Mean(column(t, points, "elpd"), nil), 1e-9)
	assert.True(t, strings.HasPrefix(succeed(t, "loo", line), "LOO from 4,000 draws of 13 points"))
}

func TestARegressionLeadsWithItsPopulation(t *testing.T) {
	const formula = "sold ~ shop + (1 | month)"
	path, printed := storedFit(t, shops()+"01,@home,1,secret,\n", formula, "--drop-missing", "--draws", "250", "--interval", "0.5")
	assert.Regexp(t, `(?s)50% highest.*\nshop\[京都\] .*\nsd\(Intercept\|month\) [^\n]*\n... and 4 effects .*Baselines: shop = =1\+1\nR²: .*Priors:`, printed)
	assert.NotContains(t, printed, "month[01]")
	assert.Contains(t, succeed(t, "summary", path, "--all"), "month[01]")

	got := decode[resultJSON](t, succeed(t, "summary", path, "--json", "--interval", "0.5"))
	assert.Len(t, got.Parameters, 9)
	asked := succeed(t, "hypothesis", path, "Intercept", "--interval", "0.5")
	assert.Equal(t, column(t, asked, "hdi_low")[0], float64(got.Parameters[0].HDILow))
	usual := decode[resultJSON](t, succeed(t, "summary", path, "--json"))
	assert.Greater(t, usual.R2.HDIHigh-usual.R2.HDILow, got.R2.HDIHigh-got.R2.HDILow)
}

func TestWarningsComeBeforeSampling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var stdout, stderr strings.Builder
	code := Run(ctx, Kurumi(), []string{"fit", "-", "y ~ g"}, strings.NewReader("y,g\n1,a\n2,A\n4,a\n3,A\n"), &stdout, &stderr)
	assert.Equal(t, exitInterrupted, code)
	assert.True(t, strings.HasPrefix(stderr.String(), "Check "), stderr.String())
}

func TestEveryWayToAFitChecksItAgainstItsData(t *testing.T) {
	table := "g,x,y\n"
	for i := range 60 {
		table += fmt.Sprintf("%d,%d,%d\n", i%2, i, i*i+i%7)
	}
	path, printed := storedFit(t, table, "y ~ x", "--subset", "x >= 10", "--draws", "250")
	assert.Contains(t, printed, "50 rows")
	for _, command := range []string{"summary", "resume"} {
		assert.Contains(t, decode[result](t, succeed(t, command, path, "--json")).kinds(), diagnostics.PoorFit, command)
	}
	for _, interval := range []float64{diagnostics.HDIMass, 0.5} {
		o := piped(t, table, "fit", "-", "y ~ x", "--by", "g", "--json", "--draws", "250", "--interval", fmt.Sprint(interval))
		for _, fit := range decode[struct{ Fits []resultJSON }](t, o.stdout).Fits {
			assert.Contains(t, result{Findings: fit.Findings}.kinds(), diagnostics.PoorFit)
			assert.Equal(t, interval, fit.Interval)
			assert.Greater(t, float64(fit.R2.Mean), 0.9)
		}
	}
}
