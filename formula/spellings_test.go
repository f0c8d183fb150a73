package formula

import (
	"encoding/json"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// brmsTable is the table of brms's fits.
func brmsTable(t testing.TB) *table.Table {
	data, _ := readReference[struct{}](t, "brms.json")
	return data
}

func numbersOf(data *table.Table, name string) []float64 {
	return must.Get(must.Get(data.Column(name)).Numbers())
}

// withColumns returns some columns of a table.
func withColumns(t testing.TB, data *table.Table, names ...string) *table.Table {
	var columns []*table.Column
	for _, name := range names {
		columns = append(columns, must.Get(data.Column(name)))
	}
	return newTable(t, columns...)
}

func TestNamesOfOtherParameters(t *testing.T) {
	data := brmsTable(t)
	for _, c := range []struct{ formula, family, prior, want string }{
		{"wave ~ x; sigma ~ z + (1 | g);", "", "sigma_sd=Exponential(1)",
			"Intercept x sigma_Intercept sigma_z sd(sigma_Intercept|g) sigma_Intercept|g[a] sigma_Intercept|g[b]"},
		{"bf(spread ~ 1, shape ~ 0 + g)", "negbinomial", "alpha_g=Normal(0, 1)", "Intercept alpha_g[a] alpha_g[b]"},
		{"choice ~ x", "categorical", "x=Normal(0, 1)", "mucar_Intercept mucar_x murail_Intercept murail_x"},
		{`relevel(choice, "rail") ~ 1`, "categorical", "mubus_Intercept=Flat()", "mubus_Intercept mucar_Intercept"},
		{"wave | se(se) ~ I(x > 0) + z:I(u > 0)", "", "b=Flat()", "Intercept I(x>0) z:I(u>0)[FALSE] z:I(u>0)[TRUE]"},
		{"flag ~ poly(x, 2):g", "bernoulli", "b=Flat()", "Intercept poly(x,2):g[1,a] poly(x,2):g[2,a] poly(x,2):g[1,b] poly(x,2):g[2,b]"},
		{"flag ~ s(x, by = z, k = 3)", "bernoulli", "sds=Exponential(1)", "Intercept z s(x):z sds(s(x):z) s(x):z|basis[1]"},
		{"flag ~ x + z + s(u) - s(u)", "bernoulli", "z=horseshoe()", "hs_global hs_slab hs_local[z] Intercept x z"},
	} {
		names := variableNames(t, build(t, data, c.formula, c.family, c.prior))
		for i, name := range names {
			names[i] = strings.ReplaceAll(name, " ", "")
		}
		assert.Equal(t, strings.Fields(c.want), names, c.formula)
	}
}

func TestSpellingsOfBrms(t *testing.T) {
	data := brmsTable(t)
	const codes = `ifelse(state == "left", -1, ifelse(state == "interval", 2, state == "right"))`
	for _, c := range [][4]string{
		{"wave ~ x; sigma ~ z", "", "bf(wave ~ x, sigma ~ z)", "gaussian(identity)"},
		{"flag ~ x", "bernoulli(probit)", "flag | trials(1) ~ x", `Binomial(link = "probit")`},
		{"grade ~ x", "ordinal", "grade ~ x", "cumulative(logit)"},
		{"time | cens(state, until) ~ x", "gamma", "time | cens(" + codes + ", y2 = time + 1) ~ x", "gamma"},
		{"time | cens(flag) ~ x", "weibull", `time | cens(ifelse(flag, "r", "none")) ~ x`, "weibull"},
		{"cost | trunc(0.1) + weights(w) ~ x", "", "cost | weights(w) + trunc(lb = 0.1, ub = Inf) ~ x", ""},
		{"wave ~ I(!(x > 0 | z > 0))", "", "wave ~ I(x <= 0 & !z > 0)", ""},
		{`wave ~ I(choice %in% c("bus", "car"))`, "", `wave ~ I("rail" != choice)`, ""},
	} {
		assert.InEpsilon(t, logDensity(t, build(t, data, c[0], c[1])), logDensity(t, build(t, data, c[2], c[3])), 1e-12, c[2])
	}
}

func TestWeightsCountAsCopiesOfRows(t *testing.T) {
	data := brmsTable(t)
	var copies []int
	for row, count := range numbersOf(data, "capped") {
		copies = append(copies, slices.Repeat([]int{row}, int(count))...)
	}
	priors := []string{"Intercept=Flat()", "b=Normal(0, 1)", "shape=Exponential(1)"}
	weighted := build(t, data, "time | weights(capped) + cens(state, until) ~ x", "weibull", priors...)
	copied := build(t, must.Get(data.Select(copies)), "time | cens(state, until) ~ x", "weibull", priors...)
	assert.InEpsilon(t, logDensity(t, copied), logDensity(t, weighted), 1e-12)
}

func TestKnownErrorsGiveTheWeightedMean(t *testing.T) {
	r := build(t, newTable(t, numbers("y", 1, 4), numbers("sigma", 1, 2)), "y | se(sigma) ~ 1", "", "Intercept=Flat()")
	tr := sample(t, r)
	var comparisons mctest.Family
	comparisons.Chains("mean", must.Get(tr.Chains("Intercept")), mctest.Reference{Mean: 1.6, SD: math.Sqrt(0.8)})
	for se, rows := range map[float64]*table.Table{0: newTable(t, numbers("id", 1)), 3: newTable(t, numbers("sigma", 3))} {
		chains := must.Get(predicted(t, r.Design, tr, rows).Chains("y[0]"))
		comparisons.Chains("new", chains, mctest.Reference{Mean: 1.6, SD: math.Sqrt(0.8 + se*se)})
	}
	assert.NoError(t, comparisons.Err())
}

func TestNewRowsNeedNoSuccesses(t *testing.T) {
	data := brmsTable(t)
	for _, left := range []string{"cbind(hits, n - hits)", "cbind(n - hits, hits)", "cbind(hits + flag, n + 1 - flag - hits)"} {
		r := build(t, data, left+" ~ 1", "")
		next, err := r.Design.ForPrediction(withColumns(t, data, "n"), false)
		require.NoError(t, err, left)
		assert.Equal(t, data.Len(), next.Table.Len())
	}
}

// A design without levels for a comparison was fitted with it as a number.
func TestEarlierDesignKeepsItsComparisons(t *testing.T) {
	const stored = `{"version": 1, "formula": "wave ~ 0 + z:I(x > 0)", "family": "gaussian", "priors": [
		{"name": "z:I(x > 0)", "distribution": "Flat()"}, {"name": "sigma", "distribution": "Exponential(1)"}]}`
	var d Design
	require.NoError(t, json.Unmarshal([]byte(stored), &d))
	data := brmsTable(t)
	want := build(t, data, "wave ~ 0 + I(z * (x > 0))", "", "b=Flat()", "sigma=Exponential(1)")
	assert.Equal(t, logDensity(t, want), logDensity(t, must.Get(d.Rebuild(data, false))))
}

const visits = `y,upper,state,site,day,ok,x
1.5,,none,a,2024-01-05,TRUE,1
2.5,3,interval,b,2024-01-06,TRUE,2
0,1,interval,a,2024-02-01,true,4
NA,,none,pilot,2024-02-02,TRUE,oops
4,,right,b,2024-02-03,FALSE,3
3,,none,,2024-03-01,TRUE,5
7,,left,a,2024-03-09,TRUE,7
2,,none,b,2024-03-10,TRUE,9
`

func TestSubsets(t *testing.T) {
	data := must.Get(table.Read(strings.NewReader(visits), table.Options{}))
	for subset, want := range map[string][]int{
		`site != "pilot"`:                         {2, 3, 4, 6, 8, 9},
		`site %in% c("a", "b") & ok`:              {2, 3, 4, 8, 9},
		`day >= "2024-02-03" | day == "2024-1-5"`: {2, 6, 7, 8, 9},
		`ok == FALSE | site == "a"`:               {2, 4, 6, 8},
	} {
		r, err := Build(data, "y | cens(state, upper) ~ s(x)", Options{Family: "lognormal", Subset: subset, DropMissing: true, Priors: []string{"sigma=Exponential(1)"}})
		require.NoError(t, err, subset)
		var lines []int
		for row := range r.Table.Len() {
			lines = append(lines, r.Table.Line(row))
		}
		assert.Equal(t, want, lines, subset)
		assert.Equal(t, strings.Count(subset, "site"), r.Dropped, subset)
		assert.Equal(t, logDensity(t, r), logDensity(t, must.Get(restored(t, r.Design).Rebuild(data, true))), subset)

		about, path := r.Describe("visits"), filepath.Join(t.TempDir(), "fit.zarr")
		assert.NotEmpty(t, about.KeptLines)
		require.NoError(t, mcmc.Prepare(r.Model, path, mcmc.Options{Chains: 1, Store: mcmc.StoreOptions{Attributes: must.Get(about.Attributes())}}))
		s := must.Get(store.Open(path))
		require.NoError(t, about.SaveRows(s))
		assert.Equal(t, logDensity(t, r), logDensity(t, must.Get(must.Get(FitOf(s)).Regression())), subset)
	}
	for subset, message := range map[string]string{
		`site == "pilto"`: `site is never "pilto" (did you mean "pilot"?)`, `site > "a"`: "words have no order", `site = "a"`: "write ==",
		"site": "neither TRUE nor FALSE", "y > 100": "none of the 7 rows", "scale(y) > 0": "cannot be used in a subset", "sight > 1": "no column",
	} {
		_, err := Build(data, "y ~ 1", Options{Subset: subset, DropMissing: true})
		assert.ErrorContains(t, err, message)
	}
}

// A change of the response's or a predictor's unit changes each default prior by just that unit.
func TestNewDefaultsFollowTheUnits(t *testing.T) {
	data := brmsTable(t)
	const formula, unit = "I(wave * UNIT) | se(se * UNIT, TRUE) ~ s(x * UNIT) + s(u, by = I(v / UNIT)); sigma ~ I(z * UNIT)", 1e6
	priorOf := func(unit string, k int) (mean, sd float64) {
		p := build(t, data, strings.ReplaceAll(formula, "UNIT", unit), "").Design.Priors()[k]
		args := must.Get(parsePrior(p.String())).dist.Args()
		return must.Get(args[0].Eval())[0], must.Get(args[len(args)-1].Eval())[0]
	}
	// The intercept, three slopes, sigma's intercept and slope, and two sds.
	for k, power := range []float64{1, 2, 1, 2, 0, -1, 1, 2} {
		smallMean, smallSD := priorOf("1", k)
		largeMean, largeSD := priorOf("1e6", k)
		assert.InEpsilon(t, smallSD*math.Pow(unit, power), largeSD, 1e-9, k)
		if power == 0 {
			assert.InDelta(t, smallMean+math.Log(unit), largeMean, 0.1)
		}
	}
}

func TestExpectedResponsesOfNewFamilies(t *testing.T) {
	data := brmsTable(t)
	for _, c := range []struct {
		formula, family, own string
		mean                 func(eta, own float64) float64
	}{
		{"time | cens(flag) ~ 1", "weibull", "shape", func(eta, _ float64) float64 { return math.Exp(eta) }},
		{"cost ~ 1", "lognormal", "sigma", func(eta, sigma float64) float64 { return math.Exp(eta + sigma*sigma/2) }},
		{"inflated ~ 1", "zero_inflated_poisson", "zi", func(eta, zi float64) float64 { return (1 - zi) * math.Exp(eta) }},
		{"inflated ~ 1", "hurdle_poisson", "hu", func(eta, hu float64) float64 { return (1 - hu) * math.Exp(eta) / -math.Expm1(-math.Exp(eta)) }},
		{"flag ~ 1", "bernoulli(cloglog)", "Intercept", func(eta, _ float64) float64 { return -math.Expm1(-math.Exp(eta)) }},
	} {
		r := build(t, data, c.formula, c.family)
		tr := sample(t, r)
		got := predicted(t, r.Design, tr, newTable(t, numbers("id", 1)))
		want := values(t, tr, "Intercept")
		for i, own := range values(t, tr, c.own) {
			want[i] = c.mean(want[i], own)
		}
		assert.InEpsilonSlice(t, want, values(t, got, r.Design.Response()+"_mean[0]"), 1e-10, c.family)
		mean, sd := stat.MeanStdDev(values(t, got, r.Design.Response()+"[0]"), nil)
		assert.InDelta(t, stat.Mean(want, nil), mean, 4*sd/math.Sqrt(float64(len(want))), c.family)
	}
}

func TestMistakesInBrmsSpellings(t *testing.T) {
	data := brmsTable(t)
	for _, c := range []struct{ formula, family, message string }{
		{"wave ~ x; ‸nu ~ z", "", "no parameter nu to give a formula; it has sigma"},
		{"spread ~ x; alpha ~ 1; ‸shape ~ z", "negbinomial", "alpha has two formulas"},
		{"bf(wave ~ x, sigma ‸= 2)", "", "as in sigma ~ x"},
		{"wave ~ x; sigma ~ ‸wave", "", "cannot also be a predictor"},
		{"wave ~ ‸s(wave)", "", "cannot also be a predictor"},
		{"wave ~ x; sigma ~ ‸zz", "", "no column"},
		{"wave | se(se) ~ x; ‸sigma ~ z", "", "sigma = TRUE"},
		{"wave | se(se, sigma = ‸2) ~ x", "", "TRUE or FALSE"},
		{"capped | se(‸se) ~ x", "poisson", "only gaussian and student"},
		{"wave | se(flag) ~ x", "", "a standard error must be above 0"},
		{"wave | weights(x) ~ z", "", "row 0: x is -0.94, but a weight cannot be negative"},
		{"wave | weights(‸0) ~ z", "", "every row has a weight of 0"},
		{"wave | weights(w) + ‸weights(n) ~ z", "", "only once"},
		{"time | cens(‸state) ~ x", "weibull", "give the upper ends too"},
		{"time | cens(state, time) ~ x", "weibull", "is empty"},
		{"time | cens(g) ~ x", "weibull", `row 0: g is "a", but censoring is one of`},
		{"flag | cens(‸flag) ~ x", "bernoulli", "cannot be censored"},
		{"cost | trunc(ub = 1) ~ x", "", "over its upper bound, 1"},
		{"cost | trunc(3, 2) ~ x", "", "is not under the upper"},
		{"cost | ‸trunc() ~ x", "", "needs a lower bound"},
		{"wave ~ s(x, ‸z)", "", "one variable"},
		{"wave ~ s(x, k = ‸2)", "", "from 3 to 200"},
		{`wave ~ s(x, bs = ‸"cr")`, "", "only basis"},
		{"wave ~ ‸s(flag)", "", "three distinct values"},
		{"wave ~ s(x) + ‸s(x, k = 5)", "", "already a smooth"},
		{"wave ~ s(x) ‸* g", "", "s(x, by = g)"},
		{"wave ~ (s(x) ‸| g)", "", "s(x, by = g)"},
		{"wave ~ log(‸s(x))", "", "cannot be used inside"},
		{"wave ~ x + s(x)", "", "s(x) is collinear with Intercept, x"},
		{"wave ~ (1 ‸| p | g)", "", "write (1 | g)"},
		{"wave ~ ‸poly(w, 3)", "", "3 distinct values"},
		{"wave ~ ‸ns(flag, 4)", "", "the knots must differ"},
		{"wave ~ bs(x, df = ‸2)", "", "from 3 to 200"},
		{"wave ~ ‸bs(x, knots = 7)", "", "lie between the ends"},
		{`wave ~ relevel(g, ‸"c")`, "", `no level "c"`},
		{`wave ~ ‸ifelse(x > 0, 1)`, "", "ifelse takes"},
		{`wave ~ log(ifelse(x > 0, ‸"a", "b"))`, "", "cannot be used in arithmetic"},
		{"wave ~ ifelse(x < 0, log(x), 0)", "", "log(x) is NaN"},
		{"capped ~ x", "poisson(probit)", "poisson has no link probit; it has log"},
		{"wave ~ x", "lognormal", "needs numbers above 0"},
		{"flag ~ factor(x) + factor(z)", "categorical", "coefficients for only"},
		{"store ~ factor(x) + factor(z) + factor(u)", "categorical", "the most for 100 rows"},
	} {
		text, position := marked(c.formula)
		_, err := Build(data, text, Options{Family: c.family})
		assertPoints(t, err, position, c.message)
	}
	for prior, message := range map[string]string{
		"zi=Exponential(1)": "zi is a probability", "Intercept=horseshoe()": "a prior for slopes",
		"b=horseshoe(df = 0)": "above 0", "x=horseshoe(3)": "different horseshoes",
	} {
		_, err := Build(data, "inflated ~ x + z", Options{Family: "zero_inflated_poisson", Priors: []string{"z=horseshoe()", prior}})
		assert.ErrorContains(t, err, message)
	}
}
