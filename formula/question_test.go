package formula

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func trial(t *testing.T) *table.Table {
	return newTable(t,
		numbers("x", 0, 1, 2, 3, 4, 5, 6, 11), words("arm", "a", "b", "c", "a", "b", "c", "a", "b"), numbers("site", 1, 1, 1, 2, 2, 2, 3, 3),
		numbers("y", 1, 3, 2, 3, 1, 2, 5, 3), numbers("n", 5, 5, 6, 6, 7, 7, 8, 8), numbers("on", 0, 1, 1, 0, 0, 1, 1, 1))
}

// madeUp answers from draws whose elements are about 0.3, 0.35, 0.4, …, and returns them by name.
func madeUp(t *testing.T, formula, family string) (*Questions, func(name string) []float64) {
	t.Helper()
	r := build(t, trial(t), formula, family)
	layout := trace.Layout{Chains: 2, Draws: 50}
	for _, site := range must.Get(r.Model.Definition()).Sites {
		if site.Name != r.Design.Response() {
			layout.Variables = append(layout.Variables, site.Variable(trace.Parameter))
		}
	}
	recorder, random := must.Get(trace.NewRecorder(layout)), rand.New(rand.NewPCG(1, 2))
	draw := make([]float64, recorder.Trace().Width())
	for i := range layout.Chains * layout.Draws {
		for j := range draw {
			draw[j] = 0.3 + 0.05*float64(j) + 0.04*random.Float64()
		}
		require.NoError(t, recorder.Chain(i/layout.Draws).Append(draw, nil, trace.Stats{}))
	}
	tr := recorder.Trace()
	return r.Describe("").Ask(tr), func(name string) []float64 { return values(t, tr, name) }
}

func atEachDraw(f func(i int) float64) []float64 {
	draws := make([]float64, 100)
	for i := range draws {
		draws[i] = f(i)
	}
	return draws
}

func TestTransformedResponsesHaveTheirOwnMean(t *testing.T) {
	y := must.Get(must.Get(trial(t).Column("y")).Numbers())
	mean, sd := stat.MeanStdDev(y, nil)
	for left, inverse := range map[string]func(float64) float64{
		"log(y)":             math.Exp,
		"log1p(y)":           math.Expm1,
		"log10(y + 2)":       func(z float64) float64 { return math.Pow(10, z) - 2 },
		"I(1 - log2(y/4))":   func(z float64) float64 { return 4 * math.Exp2(1-z) },
		"I(2 * sqrt(y + 1))": func(z float64) float64 { return z*z/4 - 1 },
		"scale(y)":           func(z float64) float64 { return mean + sd*z },
	} {
		q, of := madeUp(t, left+" ~ x", "")
		a := must.Get(q.Predict(t.Context(), Query{Rows: newTable(t, numbers("x", 2)), KeepDraws: true}))
		assert.Equal(t, "y", a.Of)
		want := atEachDraw(func(i int) float64 {
			z := distuv.Normal{Mu: of("Intercept")[i] + 2*of("x")[i], Sigma: of("sigma")[i]}
			return quad.Fixed(func(v float64) float64 { return inverse(v) * z.Prob(v) }, z.Mu-12*z.Sigma, z.Mu+12*z.Sigma, 60, nil, 0)
		})
		assert.InEpsilonSlice(t, want, a.Estimates[0].Draws, 1e-7, left)

		written := must.Get(q.Predict(t.Context(), Query{Rows: newTable(t, numbers("x", 2)), KeepDraws: true, AsWritten: true}))
		assert.InEpsilonSlice(t, atEachDraw(func(i int) float64 { return inverse(written.Estimates[0].NewDraws[i]) }), a.Estimates[0].NewDraws, 1e-9)
		assert.Equal(t, y, must.Get(q.Responses(Query{})))
	}

	q, of := madeUp(t, "log(y) ~ 1", "student")
	a := must.Get(q.Average(t.Context(), Query{KeepDraws: true}))
	assert.True(t, a.NoMean)
	assert.InEpsilon(t, math.Exp(of("Intercept")[0]), a.Estimates[0].Draws[0], 1e-12)

	for left, of := range map[string]string{"log(y/n)": "y/n", "I(y/n)": "I(y/n)", "abs(y)": "abs(y)"} {
		q, _ = madeUp(t, left+" ~ 1", "")
		assert.Equal(t, of, must.Get(q.Average(t.Context(), Query{})).Of)
	}
}

func TestMarginalEffectsAreAveragedOverTheRows(t *testing.T) {
	q, of := madeUp(t, "y | trials(n) ~ I(x/4) + arm + on", "")
	a := must.Get(q.Marginal(t.Context(), Query{KeepDraws: true}))
	assert.Equal(t, "y per trial", a.Of)
	x, on := []float64{0, 1, 2, 3, 4, 5, 6, 11}, []float64{0, 1, 1, 0, 0, 1, 1, 1}
	chance := func(i int, x float64, arm int, on float64) float64 {
		eta := of("Intercept")[i] + of("I(x/4)")[i]*x/4 + []float64{0, of("arm[b]")[i], of("arm[c]")[i]}[arm] + of("on")[i]*on
		return 1 / (1 + math.Exp(-eta))
	}
	effects := map[string]func(i, row int) float64{
		"x slope": func(i, row int) float64 {
			p := chance(i, x[row], row%3, on[row])
			return p * (1 - p) * of("I(x/4)")[i] / 4
		},
		"arm b vs a": func(i, row int) float64 { return chance(i, x[row], 1, on[row]) - chance(i, x[row], 0, on[row]) },
		"arm c vs a": func(i, row int) float64 { return chance(i, x[row], 2, on[row]) - chance(i, x[row], 0, on[row]) },
		"on 1 vs 0":  func(i, row int) float64 { return chance(i, x[row], row%3, 1) - chance(i, x[row], row%3, 0) },
	}
	require.Len(t, a.Estimates, len(effects))
	for _, e := range a.Estimates {
		want := atEachDraw(func(i int) (mean float64) {
			for row := range x {
				mean += effects[e.Predictor+" "+e.Contrast](i, row) / 8
			}
			return mean
		})
		assert.InEpsilonSlice(t, want, e.Draws, 1e-5, e.Predictor)
	}

	a = must.Get(q.Marginal(t.Context(), Query{At: map[string][]string{"X": {"1", "9"}, "on": {"0"}}, By: []string{"arm"}}, "x"))
	require.Len(t, a.Estimates, 3)
	assert.Equal(t, "9 vs 1", a.Estimates[2].Contrast)
	assert.InEpsilon(t, stat.Mean(atEachDraw(func(i int) float64 { return chance(i, 9, 2, 0) - chance(i, 1, 2, 0) }), nil), a.Estimates[2].Mean, 1e-12)
}

func TestAPredictorWithNoSlopeIsComparedBetweenQuartiles(t *testing.T) {
	for term, want := range map[string]string{"sqrt(x)": "5 vs 1", "I(x > 2.5)": "5 vs 1", "log(x + 0.01)": "slope", "abs(x - 2)": "slope"} {
		q, _ := madeUp(t, "y ~ "+term, "")
		assert.Equal(t, want, must.Get(q.Marginal(t.Context(), Query{})).Estimates[0].Contrast, term)
	}
}

func TestConditionalEffectsHoldTheRestAsBrmsDoes(t *testing.T) {
	q, of := madeUp(t, "y ~ x + arm + on + offset(log(n)) + (1 | site)", "poisson")
	assert.Equal(t, []string{"x", "arm", "on"}, must.Get(q.Predictors()))
	a := must.Get(q.Conditional(t.Context(), Query{KeepDraws: true}, "x"))
	assert.Equal(t, []string{"arm = a", "on = 0.625", "n = 6.5"}, a.Held)
	require.Len(t, a.Estimates, 100)
	want := atEachDraw(func(i int) float64 { return 6.5 * math.Exp(of("Intercept")[i]+11*of("x")[i]+0.625*of("on")[i]) })
	assert.InEpsilonSlice(t, want, a.Estimates[99].Draws, 1e-12)

	a = must.Get(q.Conditional(t.Context(), Query{At: map[string][]string{"on": {"0"}}}, "site", "x"))
	assert.Equal(t, []string{"site", "x", "on"}, a.Rows.Names())
	assert.Equal(t, []float64{0.5359, 0.5359, 0.5359, 4, 4, 4, 7.464, 7.464, 7.464}, must.Get(a.Columns[1].Numbers()))
	want = atEachDraw(func(i int) float64 { return 6.5 * math.Exp(of("Intercept")[i]+4*of("x")[i]+of("Intercept|site[2]")[i]) })
	assert.InEpsilon(t, stat.Mean(want, nil), a.Estimates[4].Mean, 1e-12)
}

func TestATrendIsNotTakenForNewGroups(t *testing.T) {
	q, of := madeUp(t, "y ~ site + (1 | site)", "")
	a := must.Get(q.Conditional(t.Context(), Query{}, "site"))
	assert.Empty(t, a.Warnings)
	assert.InEpsilon(t, stat.Mean(of("Intercept"), nil)+3*stat.Mean(of("site"), nil), a.Estimates[99].Mean, 1e-12)
}

func TestPoststratificationWeightsEachCell(t *testing.T) {
	q, of := madeUp(t, "y ~ x + (1 | site)", "")
	census := newTable(t, numbers("x", 1, 5, 1, 2), numbers("site", 1, 2, 9, 9), numbers("people", 30, 10, 1, 3), words("state", "b", "b", "a", "a"))
	query := Query{Rows: census, Weights: "people", By: []string{"state"}, KeepDraws: true}
	a := must.Get(q.Average(t.Context(), query))
	assert.Equal(t, "b", a.Columns[0].Text(1))
	assert.InEpsilonSlice(t, atEachDraw(func(i int) float64 {
		return of("Intercept")[i] + 2*of("x")[i] + 0.75*of("Intercept|site[1]")[i] + 0.25*of("Intercept|site[2]")[i]
	}), a.Estimates[1].Draws, 1e-12)

	// The unseen site has one effect in both of its rows, so their difference has none.
	slope := must.Get(q.Marginal(t.Context(), Query{Rows: census, KeepDraws: true})).Estimates[0]
	assert.InEpsilonSlice(t, of("x"), slope.Draws, 1e-6)

	query.WithoutGroups = true
	query.Rows = newTable(t, census.Columns()[0], census.Columns()[2], census.Columns()[3])
	a = must.Get(q.Average(t.Context(), query))
	assert.InEpsilonSlice(t, atEachDraw(func(i int) float64 { return of("Intercept")[i] + 1.75*of("x")[i] }), a.Estimates[0].Draws, 1e-12)
}

func TestCategoriesHaveProbabilitiesWithoutNoise(t *testing.T) {
	q, of := madeUp(t, "site ~ x", "ordinal")
	a := must.Get(q.Predict(t.Context(), Query{Rows: newTable(t, numbers("x", 2, 1, 2))}))
	require.Len(t, a.Estimates, 9)
	lowest := atEachDraw(func(i int) float64 { return 1 / (1 + math.Exp(2*of("x")[i]-of("cutpoint[1|2]")[i])) })
	assert.InEpsilon(t, stat.Mean(lowest, nil), a.Estimates[0].Mean, 1e-12)
	assert.Equal(t, a.Estimates[0].Mean, a.Estimates[6].Mean)

	q, of = madeUp(t, "arm ~ 1", "categorical")
	a = must.Get(q.Average(t.Context(), Query{KeepDraws: true}))
	odds := []float64{1, math.Exp(of("mub_Intercept")[0]), math.Exp(of("muc_Intercept")[0])}
	for k, e := range a.Estimates {
		assert.InEpsilon(t, odds[k]/floats.Sum(odds), e.Draws[0], 1e-12, e.Category)
	}
}

func TestBlocksOfRowsGiveTheSameExpectedValues(t *testing.T) {
	q, _ := madeUp(t, "y ~ x + (1 | site); sigma ~ on", "")
	whole := must.Get(q.Predict(t.Context(), Query{}))
	defer func(size int) { blockValues = size }(blockValues)
	blockValues = 600
	for row, e := range must.Get(q.Predict(t.Context(), Query{})).Estimates {
		want := whole.Estimates[row]
		assert.InDeltaSlice(t, []float64{want.Mean, want.Low, want.High}, []float64{e.Mean, e.Low, e.High}, 1e-12)
	}
}

func TestBadQuestionsAreRefused(t *testing.T) {
	q, _ := madeUp(t, "y ~ x + arm", "")
	rows := newTable(t, numbers("x", 1, 2), words("arm", "a", "b"), numbers("w", 0, -1), numbers("v", 0, 1), numbers("gap", 1, math.NaN()))
	for message, query := range map[string]Query{
		"a weight cannot be negative":   {Rows: rows, Weights: "w"},
		"v is 0 in every row":           {Rows: rows, Weights: "v", By: []string{"arm"}},
		"the value is missing":          {Rows: rows, Weights: "gap"},
		"only the columns of its":       {By: []string{"state"}},
		`no input "ar"; there are x,`:   {At: map[string][]string{"ar": {"a"}}},
		"not one of the model's levels": {At: map[string][]string{"arm": {"d"}}},
		"an empty value":                {At: map[string][]string{"arm": nil}},
		"cannot hold 94":                {Mass: 94},
	} {
		_, err := q.Average(t.Context(), query)
		assert.ErrorContains(t, err, message)
	}
	_, err := q.Conditional(t.Context(), Query{}, "x", "X")
	assert.ErrorContains(t, err, "named twice")
	_, err = new(Fit).Ask(nil).Marginal(t.Context(), Query{})
	assert.ErrorIs(t, err, errNoFit)
}

func TestOnlyALevelWithNoCoefficientIsABaseline(t *testing.T) {
	for formula, want := range map[string][]Baseline{
		"y ~ arm * x":                      {{"arm", "a"}},
		"y ~ 0 + arm + factor(on)":         {{"on", "0"}},
		"y ~ x:arm":                        nil,
		`y ~ 1; sigma ~ relevel(arm, "c")`: {{"arm", "c"}},
	} {
		assert.Equal(t, want, build(t, trial(t), formula, "").Design.Baselines(), formula)
	}
}

func TestAMeanThatAFewDrawsDecideIsFlagged(t *testing.T) {
	r := build(t, trial(t), "y ~ 1", "poisson")
	for last, warnings := range map[float64]int{1: 0, 12: 1} {
		draws := atEachDraw(func(i int) float64 { return float64(i) / 100 })
		draws[99] = last
		a := must.Get(r.Describe("").Ask(must.Get(trace.FromChains(map[string][][]float64{"Intercept": {draws}}))).Average(t.Context(), Query{}))
		assert.Len(t, a.Warnings, warnings)
		assert.InEpsilon(t, (math.Exp(0.49)+math.Exp(0.5))/2, a.Estimates[0].Median, 1e-12)
	}
}

func TestAHurdleAndASmoothHaveTheirEffects(t *testing.T) {
	q, of := madeUp(t, "I(y - 1) ~ 1", "hurdle_poisson")
	rate := math.Exp(of("Intercept")[0])
	a := must.Get(q.Average(t.Context(), Query{KeepDraws: true}))
	assert.InEpsilon(t, 1+(1-of("hu")[0])*rate/-math.Expm1(-rate), a.Estimates[0].Draws[0], 1e-9)

	q, _ = madeUp(t, "y ~ s(x, k = 4)", "")
	near := must.Get(q.Conditional(t.Context(), Query{At: map[string][]string{"x": {"2.99", "3.01"}}}, "x")).Estimates
	slope := must.Get(q.Marginal(t.Context(), Query{At: map[string][]string{"x": {"3"}}})).Estimates[0]
	assert.InEpsilon(t, (near[1].Mean-near[0].Mean)/0.02, slope.Mean, 1e-3)
}
