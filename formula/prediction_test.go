package formula

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// predicted uses only what a stored fit has: the design's JSON and the draws.
func predicted(t *testing.T, d *Design, draws *trace.Trace, data *table.Table) *trace.Trace {
	t.Helper()
	next, err := restored(t, d).ForPrediction(data, false)
	require.NoError(t, err)
	fit, err := predict.NewFitWithoutData(next.Model, draws)
	require.NoError(t, err)
	prediction, err := fit.Predict(predict.Options{Seed: 1}, next.Data...)
	require.NoError(t, err)
	simulated, err := prediction.Trace(t.Context())
	require.NoError(t, err)
	return simulated
}

func values(t *testing.T, tr *trace.Trace, name string) []float64 {
	t.Helper()
	draws, err := tr.Values(name)
	require.NoError(t, err)
	return draws
}

func TestPredictionUsesTheFittedScalesAndLevels(t *testing.T) {
	data := shops(t)
	r := build(t, data, "count ~ scale(x) + season + offset(log(n)) + (1 | store)", "poisson")
	tr := sample(t, r)
	got := predicted(t, r.Design, tr, newTable(t, numbers("store", 5), words("season", "winter"), numbers("x", 3), numbers("n", 10)))

	column, err := data.Column("x")
	require.NoError(t, err)
	x, err := column.Numbers()
	require.NoError(t, err)
	mean, sd := stat.MeanStdDev(x, nil)
	want, slope := values(t, tr, "Intercept"), values(t, tr, "scale(x)")
	winter, store := values(t, tr, "season[winter]"), values(t, tr, "Intercept|store[5]")
	for i := range want {
		want[i] = 10 * math.Exp(want[i]+slope[i]*(3-mean)/sd+winter[i]+store[i])
	}
	assert.InEpsilonSlice(t, want, values(t, got, "count_mean[0]"), 1e-12)

	for message, season := range map[string]*table.Column{
		`row 1, column "season": "spring" is not one of the model's levels, which are summer, winter`: words("season", "winter", "spring"),
		`"1" is not one of`:  numbers("season", 1, 2),
		`no column "season"`: words("weather", "wet", "dry"),
	} {
		_, err = r.Design.ForPrediction(newTable(t, numbers("store", 5, 6), season, numbers("x", 3, 3), numbers("n", 1, 1)), false)
		assert.ErrorContains(t, err, message)
	}
}

func TestUnseenGroupsAreDrawnFromTheirHierarchy(t *testing.T) {
	r := build(t, shops(t), "sold ~ x + (x | store)", "")
	tr := sample(t, r)
	got := predicted(t, r.Design, tr, newTable(t, words("store", "new", "3", "new"), numbers("x", 0, 0, 1)))
	atZero, atOne := values(t, got, "sold_mean[0]"), values(t, got, "sold_mean[2]")
	intercept, slope, rho := values(t, tr, "Intercept"), values(t, tr, "x"), values(t, tr, "cor(Intercept,x|store)")
	sdIntercept, sdSlope := values(t, tr, "sd(Intercept|store)"), values(t, tr, "sd(x|store)")
	known, knownEffect := values(t, got, "sold_mean[1]"), values(t, tr, "Intercept|store[3]")

	// Whitened by each draw's own covariance, the new effects are standard normal.
	u, v := make([]float64, tr.Len()), make([]float64, tr.Len())
	for i := range u {
		u[i] = (atZero[i] - intercept[i]) / sdIntercept[i]
		v[i] = ((atOne[i]-atZero[i]-slope[i])/sdSlope[i] - rho[i]*u[i]) / math.Sqrt(1-rho[i]*rho[i])
		require.InDelta(t, intercept[i]+knownEffect[i], known[i], 1e-12)
	}
	var comparisons mctest.Family
	comparisons.Chains("intercept", [][]float64{u}, mctest.Reference{SD: 1})
	comparisons.Chains("slope", [][]float64{v}, mctest.Reference{SD: 1})
	comparisons.Estimate("correlation", stat.Correlation(u, v, nil), 1/math.Sqrt(float64(len(u))), 0, 0)
	assert.NoError(t, comparisons.Err())
}

func TestEveryFamilyPredictsAndCrossValidates(t *testing.T) {
	data := shops(t)
	next := newTable(t, numbers("x", 1, 2, 3), numbers("n", 4, 0, 6))
	for formula, family := range map[string]string{
		"real ~ 1": "gaussian", "log(cost) ~ x": "student", "season ~ x": "bernoulli", "hits | trials(n) ~ 1": "binomial",
		"count ~ x": "poisson", "count ~ x + n": "negbinomial", "cost ~ x": "gamma", "share ~ x": "beta", "grade ~ 1": "ordinal",
	} {
		r := build(t, data, formula, family)
		tr := sample(t, r)
		draws, err := predicted(t, r.Design, tr, next).Draws(r.Design.Response())
		require.NoError(t, err, formula)
		assert.Len(t, draws[0], next.Len(), formula)
		crossValidate(t, r.Design, tr, data)
	}
}

func crossValidate(t *testing.T, d *Design, draws *trace.Trace, data *table.Table) {
	t.Helper()
	again, err := restored(t, d).Rebuild(data, false)
	require.NoError(t, err)
	fit, err := predict.NewFit(again.Model, draws)
	require.NoError(t, err, d.Formula())
	_, err = fit.LOO(t.Context())
	assert.NoError(t, err, d.Formula())
}
