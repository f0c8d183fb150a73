package report

import (
	"context"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/check"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/plot"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

var briefly = mcmc.Options{Chains: 2, Draws: 150}

// survey has a response of each kind. The wild one is y, but for an outlier on line 9.
func survey() *table.Table {
	random := rand.New(rand.NewPCG(3, 4))
	var text strings.Builder
	text.WriteString("x,day,arm,site,y,wild,count,event,grade,time,lost,w,load\n")
	for row := range 60 {
		x := random.Float64() * 4
		y := 1 + 2*x + random.NormFloat64()
		fmt.Fprintf(&text, "%.2f,2024-%02d-15,%s,site %d,%.2f,%.2f,%d,%d,%s,%.3f,%d,%d,%d%%\n", x, 1+row%12, []string{"<b>", "a&b"}[row%2], row/10,
			y, y+30*float64(count(row == 7)), int(random.ExpFloat64()*math.Exp(x)), count(random.Float64()*4 < x),
			[]string{"low", "mid", "top"}[random.IntN(3)], 0.01+random.ExpFloat64(), count(row%5 == 0), 1+row%3, 5*row)
	}
	return must.Get(table.Read(strings.NewReader(text.String()), table.Options{}))
}

// drawn takes draws even if they are too few to trust.
func drawn(t *testing.T, m *model.Model) *trace.Trace {
	tr, err := mcmc.Sample(t.Context(), m, briefly)
	require.NotNil(t, tr, "%v", err)
	return tr
}

func fitted(t *testing.T, text, family string) (*formula.Fit, *trace.Trace) {
	r, err := formula.Build(survey(), text, formula.Options{Family: family})
	require.NoError(t, err)
	return r.Describe("survey.csv"), drawn(t, r.Model)
}

// wordsIn returns the text of the pictures in one section.
func wordsIn(t *testing.T, page, id string) (words []string) {
	_, section, found := strings.Cut(page, `<section id="`+id+`">`)
	require.True(t, found, "no section %s", id)
	section, _, _ = strings.Cut(section, "</section>")
	for _, encoded := range all(` src="data:image/svg[^,]*,([^"]*)"`, section) {
		svg := string(must.Get(base64.StdEncoding.DecodeString(encoded)))
		assert.NotRegexp(t, `NaN|Inf|<b>`, svg)
		words = append(words, all(`>([^<]*)</text>`, svg)...)
	}
	return words
}

func TestARegressionLeadsWithItsData(t *testing.T) {
	fit, tr := fitted(t, "wild ~ x * arm + (1 | site)", "")
	page := written(t, tr, Options{Regression: fit, Interval: 0.8})

	assert.Equal(t, strings.Fields("findings data predictive residuals summary groups priors sampler chains geometry"), all(`<section id="(\w+)"`, page))
	findings, _, _ := strings.Cut(html.UnescapeString(page), `id="data"`)
	summary := must.Get(fit.Review(t.Context(), tr, must.Get(diagnostics.Summarize(tr).WithInterval(tr, 0.8))))
	assert.Contains(t, findings, "An outlier in wild: line 9")
	assert.Contains(t, findings, summary.Verdict())
	assert.Contains(t, findings, fmt.Sprintf("80%% HDI %.2f to %.2f", summary.Fit.R2.HDILow, summary.Fit.R2.HDIHigh))
	loo := must.Get(diagnostics.LOO(t.Context(), tr, must.Get(fit.Ask(tr).LogLikelihood())))
	assert.Contains(t, findings, fmt.Sprintf("−%.1f", -loo.Estimate))

	for _, id := range []string{"data", "predictive", "residuals", "groups"} {
		assert.Contains(t, wordsIn(t, page, id), "line 9", id)
	}
	assert.Subset(t, wordsIn(t, page, "data"), []string{"arm = <b>", "arm = a&b", "80% interval"})
	assert.Subset(t, wordsIn(t, page, "summary"), []string{"x", "0"})
	assert.NotContains(t, wordsIn(t, page, "summary"), "Intercept")
	assert.Contains(t, wordsIn(t, page, "groups"), "site 5")
	assert.NotContains(t, page, "<b>")
}

func TestEachKindOfResponseGetsItsOwnPictures(t *testing.T) {
	for _, c := range []struct{ formula, family, data, check string }{
		{"count ~ x + load", "negbinomial", "of a new row", "simulated median"},
		{"event | weights(w) ~ x + arm", "bernoulli", "observed mean", "simulated median"},
		{"grade ~ day", "categorical", "2024-07", "top"},
		{"time | cens(lost) ~ log(x + 1)", "weibull", "at least (censored)", "observed (Kaplan–Meier)"},
		{"y | se(w) ~ (1 | site)", "", "(population)", "simulated data sets"},
	} {
		t.Run(c.family, func(t *testing.T) {
			fit, tr := fitted(t, c.formula, c.family)
			var g gallery
			s := study{ctx: t.Context(), mass: 0.9, gallery: &g}
			_, _, err := s.ofRegression(fit, tr)
			require.NoError(t, err)
			var page strings.Builder
			for id, section := range map[string][]exhibit{"data": s.Curves, "check": s.Checks, "residuals": s.Residuals} {
				fmt.Fprintf(&page, `<section id="%s">`, id)
				for _, e := range section {
					require.NotEmpty(t, e.Pictures, e.Caption)
					fmt.Fprintf(&page, ` src="%s"`, e.Pictures[0].Wide)
				}
				page.WriteString("</section>")
			}
			assert.Contains(t, wordsIn(t, page.String(), "data"), c.data)
			assert.Contains(t, wordsIn(t, page.String(), "check"), c.check)
			assert.Contains(t, wordsIn(t, page.String(), "residuals"), residualName)
		})
	}
}

// Under weak priors the curve is the least-squares line, and the outer band is about ±1.64 sigma at 90%.
func TestTheCurveIsThePosteriors(t *testing.T) {
	fit, tr := fitted(t, "y ~ x", "")
	r := regression{study: &study{ctx: t.Context(), mass: 0.9}, design: fit.Design, questions: fit.Ask(tr)}
	r.outline = must.Get(r.questions.Outline())
	v := newView(r.outline.Predictors[0], 30)
	summary := diagnostics.Summarize(tr)
	mean := func(name string) float64 { return must.Get(summary.Row(name)).Mean }
	for _, e := range r.series(v, must.Get(r.ask(v, curveDraws)), true)[0].Estimates {
		assert.InDelta(t, mean("Intercept")+mean("x")*e.X, e.Y, 1e-9)
		assert.True(t, e.OuterLow < e.Low && e.Low < e.Y && e.Y < e.High && e.High < e.OuterHigh, "%v", e)
		assert.InEpsilon(t, 2*1.645*mean("sigma"), e.OuterHigh-e.OuterLow, 0.15)
	}
}

func TestLOOOfManyPointsThinsTheDrawsButJudgesByAll(t *testing.T) {
	fit, tr := fitted(t, "wild ~ x", "")
	whole := must.Get(crossValidate(t.Context(), tr, Options{Regression: fit}))
	defer func(usual int) { scoredValues = usual }(scoredValues)
	scoredValues = 60 * 150
	loo := must.Get(crossValidate(t.Context(), tr, Options{Regression: fit}))
	assert.Equal(t, 150, loo.Draws)
	assert.InEpsilon(t, whole.ParetoK[7], slices.Max(loo.ParetoK), 1e-9)
	assert.Contains(t, loo.Findings[0].Message, "line 9")
	assert.InDelta(t, whole.Points[0], loo.Points[0], 0.05)
	scoredValues = 60 * 99
	assert.Contains(t, written(t, tr, Options{Regression: fit}), "LOO is left out")
}

func TestAStoreWithoutItsRowsSaysSo(t *testing.T) {
	fit, tr := fitted(t, "y ~ x", "")
	path := filepath.Join(t.TempDir(), "fit.zarr")
	require.NoError(t, store.Save(path, tr, store.Options{Attributes: must.Get(fit.Attributes())}))
	stored := must.Get(store.Open(path))
	page := written(t, stored, Options{Regression: must.Get(formula.FitOf(stored))})
	assert.Contains(t, page, "The fit to the data was not checked. The cause:")
	assert.Contains(t, page, "Population effects")

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, WriteContext(ended, io.Discard, tr, Options{Regression: fit}), context.Canceled)
	assert.ErrorContains(t, Write(io.Discard, tr, Options{Interval: 94}), "between 0 and 1")
	assert.ErrorContains(t, Write(io.Discard, tr, Options{Regression: fit, Fit: new(predict.Fit)}), "both")
}

func TestAnyModelIsShownWithItsData(t *testing.T) {
	numbers := func(name string) []float64 { return must.Get(must.Get(survey().Column(name)).Numbers()) }
	m := model.New()
	line := m.Param("a", dist.Normal(0, 10)).Add(m.Param("b", dist.Normal(0, 10)).Mul(m.Data("dose", numbers("x"))))
	m.Observe("y", dist.Normal(line, m.Param("sigma", dist.HalfNormal(5))), numbers("wild"))
	tr := drawn(t, m)
	page := written(t, tr, Options{Fit: must.Get(predict.NewFit(m, tr))})
	assert.Subset(t, wordsIn(t, page, "data"), []string{"dose", "y[7]", "expected value", "of a new row"})
	assert.Contains(t, wordsIn(t, page, "predictive"), "simulated data sets")
	assert.Contains(t, wordsIn(t, page, "residuals"), "y[7]")
	assert.Equal(t, []string{"R²", "LOO elpd", "Effective parameters", "Highest Pareto k"}, all(`<dt>([^<]*)`, page))
}

func TestAModelOfSeveralPredictorsGetsLocalMeans(t *testing.T) {
	numbers := func(name string) []float64 { return must.Get(must.Get(survey().Column(name)).Numbers()) }
	m := model.New()
	term := func(name string) autodiff.Expr {
		return m.Param("b_"+name, dist.Normal(0, 10)).Mul(m.Data(name, numbers(name)))
	}
	m.Observe("y", dist.Normal(term("x").Add(term("w")), 1), numbers("y"))
	tr := drawn(t, m)
	page := written(t, tr, Options{Fit: must.Get(predict.NewFit(m, tr))})
	assert.Subset(t, wordsIn(t, page, "data"), []string{"x", "w", "local mean of the fitted values"})
}

func TestManyRowsGiveFewPointsAndKeepTheFlagged(t *testing.T) {
	var of subject
	of.Rows = 100_000
	for row := range 5000 {
		of.Points = append(of.Points, check.Point{Row: row, Residual: math.Sin(float64(row)), Flagged: row == 4321})
	}
	points, remark := of.shown(maxPanels)
	assert.Len(t, points, sectionPoints/maxPanels)
	assert.Contains(t, points, of.Points[4321])
	assert.Contains(t, remark, "500 of 100,000 rows")
}

func TestBinsKeepTiesTogetherAndFollowWeights(t *testing.T) {
	rows := []bin{{2, 1, 3}, {1, 0, 1}, {math.NaN(), 9, 1}, {1, 1, 1}, {3, 0, 1}, {1, 1, 2}}
	assert.Equal(t, []bin{{1, 0.75, 4}, {2.25, 0.75, 4}}, binned(rows, 2))
	assert.Equal(t, plot.Sqrt, spreadingScale([]float64{0, 0, 1, 3, 200}))
	assert.Equal(t, plot.Linear, spreadingScale([]float64{-1, 0, 1, 3, 200}))
}

func TestThinningSpacesTheDrawsEvenly(t *testing.T) {
	tr := must.Get(trace.FromChains(map[string][][]float64{"a": {{0, 1, 2, 3, 4, 5}, {6, 7, 8, 9, 10, 11}}}))
	assert.Equal(t, []float64{0, 3, 6, 9}, must.Get(must.Get(thinned(tr, 4)).Values("a")))
}
