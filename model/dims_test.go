package model_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

func labelled(prefix string, n int) []string {
	labels := make([]string, n)
	for i := range labels {
		labels[i] = fmt.Sprint(prefix, i)
	}
	return labels
}

// mix is a marketing-mix study: sales by geo and week, from spend by week and channel
// and a reach by geo and week.
type mix struct {
	geos, weeks, channels int
	reach, spend, sales   []float64
}

func newMix(geos, weeks, channels int) (d mix, truth []float64) {
	r := rand.New(rand.NewPCG(1, 2))
	draw := func(n int, f func() float64) (values []float64) {
		for range n {
			values = append(values, f())
		}
		return values
	}
	d = mix{geos, weeks, channels, draw(geos*weeks, r.ExpFloat64), draw(weeks*channels, r.ExpFloat64), nil}
	truth = draw(channels+geos*channels+geos, r.NormFloat64)
	for i := range geos * weeks {
		d.sales = append(d.sales, d.mean(truth, i/weeks, i%weeks)+0.1*r.NormFloat64())
	}
	return d, truth
}

func (d mix) model() *model.Model {
	m := model.New()
	geo, week := m.Dim("geo", labelled("g", d.geos)), m.Dim("week", labelled("w", d.weeks))
	channel := m.Dim("channel", labelled("c", d.channels))
	reach, spend := m.Array("reach", d.reach, geo, week), m.Array("spend", d.spend, week, channel)

	typical := m.Param("typical", dist.Normal(0, 1), channel)
	effect := m.Param("effect", dist.Normal(typical, 1), geo, channel)
	base := m.Param("base", dist.Normal(0, 2), geo)
	lift := m.Derived("lift", reach.Mul(spend).Log1p().Mul(effect))
	m.Derived("total", lift.SumOver(week), channel, geo)
	m.Observe("sales", dist.Normal(base.Add(lift.SumOver(channel)), 0.1), d.sales, geo, week)
	return m
}

func (d mix) lift(x []float64, g, w, c int) float64 {
	return x[d.channels+g*d.channels+c] * math.Log1p(d.reach[g*d.weeks+w]*d.spend[w*d.channels+c])
}

func (d mix) mean(x []float64, g, w int) float64 {
	mean := x[d.channels+d.geos*d.channels+g]
	for c := range d.channels {
		mean += d.lift(x, g, w, c)
	}
	return mean
}

func (d mix) logDensity(x []float64) (total float64) {
	add := func(x, mu, sigma float64) { total += distuv.Normal{Mu: mu, Sigma: sigma}.LogProb(x) }
	for c := range d.channels {
		add(x[c], 0, 1)
	}
	for g := range d.geos {
		add(x[d.channels+d.geos*d.channels+g], 0, 2)
		for c := range d.channels {
			add(x[d.channels+g*d.channels+c], x[c], 1)
		}
		for w := range d.weeks {
			add(d.sales[g*d.weeks+w], d.mean(x, g, w), 0.1)
		}
	}
	return total
}

func (d mix) requireDensity(t *testing.T, m *model.Model, x []float64) {
	t.Helper()
	posterior, err := target.Of(m, target.Plain)
	require.NoError(t, err)
	gradient := make([]float64, len(x))
	assert.InDelta(t, d.logDensity(x), posterior.NewEvaluator().LogDensityGradient(x, gradient), 1e-8)
	assert.InDeltaSlice(t, fd.Gradient(nil, d.logDensity, x, &fd.Settings{Formula: fd.Central, Step: 1e-3}), gradient, 1e-6)
	definition, err := m.Definition()
	require.NoError(t, err)
	for _, site := range definition.Sites {
		require.NoError(t, ir.Check(ir.Nodes(append(site.Dist.Args(), site.Value)...)...))
	}
}

func TestDimensionsCombineByNameWhateverTheirLengths(t *testing.T) {
	first, _ := newMix(2, 5, 3)
	for _, size := range [][3]int{{2, 5, 3}, {3, 3, 3}, {4, 4, 2}, {1, 1, 1}} {
		d, x := newMix(size[0], size[1], size[2])
		d.requireDensity(t, d.model(), x)
		d.requireDensity(t, first.model().With(
			model.Set("geo", labelled("g", d.geos)), model.Set("week", labelled("w", d.weeks)),
			model.Set("channel", labelled("c", d.channels)), model.Set("reach", d.reach),
			model.Set("spend", autodiff.ConstArray(d.spend, d.weeks, d.channels)), model.Set("sales", d.sales)), x)
	}
}

func TestAnArrayGoesThroughAStoreAndASummary(t *testing.T) {
	d, truth := newMix(3, 30, 2)
	path := t.TempDir() + "/mix"
	_, err := mcmc.SampleTo(t.Context(), d.model(), path, mcmc.Options{Chains: 2, Draws: 300, Seed: 1})
	require.NoError(t, err)
	tr, err := store.Load(path)
	require.NoError(t, err)
	rows := rowsOf(tr)
	for g := range d.geos {
		for c := range d.channels {
			total := 0.0
			for w := range d.weeks {
				row := rows[fmt.Sprintf("lift[g%d,w%d,c%d]", g, w, c)]
				require.InDelta(t, d.lift(truth, g, w, c), row.Mean, 4*row.SD, row.Name)
				total += row.Mean
			}
			assert.InDelta(t, total, rows[fmt.Sprintf("total[c%d,g%d]", c, g)].Mean, 1e-9)
		}
	}
}

func TestAnArrayIsPredictedOnOtherWeeks(t *testing.T) {
	d, truth := newMix(3, 30, 3)
	m := d.model()
	tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Chains: 2, Draws: 300, Seed: 1})
	require.NoError(t, err)
	fit, err := predict.NewFit(m, tr)
	require.NoError(t, err)
	points, err := fit.LogLikelihood()
	require.NoError(t, err)
	assert.Equal(t, "sales[g2,w29]", points.Variables()[0].ElementName(89))
	_, err = fit.LOO(t.Context())
	require.NoError(t, err)
	_, err = predict.Prior(t.Context(), m, predict.Options{Draws: 5})
	require.NoError(t, err)

	next, _ := newMix(3, 3, 3)
	weeks := model.Set("week", labelled("later", next.weeks))
	other, err := fit.Predict(predict.Options{}, weeks, model.Set("reach", next.reach), model.Set("spend", next.spend))
	require.NoError(t, err)
	future, err := fit.Forecast(predict.Options{}, next.weeks, weeks,
		model.Set("reach", autodiff.ConstArray(next.reach, 3, 3)), model.Set("spend", autodiff.ConstArray(next.spend, 3, 3)))
	require.NoError(t, err)
	for _, prediction := range []*predict.Prediction{other, future} {
		draws, err := prediction.Trace(t.Context())
		require.NoError(t, err)
		rows := rowsOf(draws)
		for g := range next.geos {
			for w := range next.weeks {
				row := rows[fmt.Sprintf("sales[g%d,later%d]", g, w)]
				assert.InDelta(t, next.mean(truth, g, w), row.Mean, 3*row.SD)
				assert.Less(t, row.SD, 0.15)
			}
		}
	}
}

func rowsOf(tr *trace.Trace) map[string]diagnostics.Row {
	rows := map[string]diagnostics.Row{}
	for _, row := range diagnostics.Summarize(tr).Rows {
		rows[row.Name] = row
	}
	return rows
}

func TestAnObservationOfThreeDimensionsIsImputedAndWeighted(t *testing.T) {
	m := model.New()
	a, b, c := m.Dim("a", labelled("a", 2)), m.Dim("b", labelled("b", 2)), m.Dim("c", labelled("c", 2))
	weights := m.Array("weights", []float64{1, 3}, a)
	mu := m.Param("mu", dist.Flat(), c)
	values := []float64{1, 2, math.NaN(), 4, 5, 6, 7, 8}
	m.Observe("y", dist.Normal(mu, 1), values, a, b, c, model.ImputeMissing(), model.Weights(weights))
	nu := m.Param("nu", dist.Flat(), c)
	values[2] = 3
	identity := autodiff.Const([]int{1, 1}).Diag()
	m.Observe("z", dist.MvNormal(nu, identity), values, a, b, c, model.Weights(weights))
	tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Chains: 2, Seed: 1})
	require.NoError(t, err)
	rows := rowsOf(tr)
	for name, want := range map[string]float64{"mu[c0]": 37.0 / 7, "mu[c1]": 6, "y_missing[a0,b1,c0]": 37.0 / 7, "nu[c0]": 5, "nu[c1]": 6} {
		assert.InDelta(t, want, rows[name].Mean, 4*rows[name].MCSEMean, name)
	}
}

func TestEqualShapesPairByPositionInAModelWithoutArrays(t *testing.T) {
	m := model.New()
	from, to := m.Dim("from", labelled("f", 2)), m.Dim("to", labelled("t", 2))
	a, b := m.Param("a", dist.Normal(0, 1), from), m.Param("b", dist.Normal(0, 1), to)
	square := m.Param("square", dist.Normal(0, 1), from, to)
	m.Param("c", dist.Normal(a, 1), to)
	sum := m.Derived("sum", a.Add(b))
	m.Derived("twice", a.Scale(2))
	skew := square.Sub(square.T())
	require.NoError(t, m.Err())

	assert.Equal(t, autodiff.Shape{2}, sum.Shape())
	program, err := autodiff.CompileValues([]model.Expr{skew}, square)
	require.NoError(t, err)
	assert.Equal(t, []float64{0, -1, 1, 0}, program.NewEvaluator().Values([]float64{1, 2, 3, 4}))
	definition, err := m.Definition()
	require.NoError(t, err)
	assert.Empty(t, definition.Sites[len(definition.Sites)-1].Dims[0].Labels)

	// Shapes that differ have only their names to go by.
	assert.Equal(t, []string{"from", "to"}, b.Mul(square).Dims())
	assert.ErrorContains(t, skew.Add(m.Array("data", make([]float64, 4), from, to)).Err(), "by position")
	assert.Equal(t, []string{"from", "to"}, a.On(from).Add(b).Dims())
}

func TestPriorsAndWeightsFollowNames(t *testing.T) {
	m := model.New()
	geo, week, k := m.Dim("geo", labelled("g", 2)), m.Dim("week", labelled("w", 2)), m.Dim("k", labelled("k", 2))
	scale := m.Array("scale", []float64{1, 3}, week)
	cov := m.Array("cov", []float64{2, 1, 1, 2}, k, k)
	level := m.Param("level", dist.Normal(0, scale))
	spread := m.Param("spread", dist.HalfNormal(1))
	m.Param("shares", dist.Dirichlet(scale.Outer(scale).On(week, k)), geo, week, k)
	m.Param("path", dist.MvNormal(0, cov.Mul(spread)), geo, week, k)
	m.Observe("y", dist.Normal(level, 1), []float64{1, 2, 3, 4}, geo, week, model.Weights(scale))
	definition, err := m.Definition()
	require.NoError(t, err)
	assert.Equal(t, "week", definition.Sites[0].Dims[0].Name)
	weights, err := definition.Sites[4].Weights.Eval()
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 3, 1, 3}, weights)

	tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Chains: 2, Seed: 1})
	require.NoError(t, err)
	for _, row := range diagnostics.Summarize(tr).Rows {
		want, known := map[string]float64{
			"level[w0]": 4.0 / 3, "level[w1]": 18 / (6 + 1.0/9), "shares[g1,w0,k1]": 0.75, "path[g1,w1,k0]": 0, "spread": math.Sqrt(2 / math.Pi),
		}[row.Name]
		if known {
			assert.InDelta(t, want, row.Mean, 4*row.MCSEMean, row.Name)
		}
	}
}

func TestMistakesWithDimensions(t *testing.T) {
	for want, declare := range map[string]func(m *model.Model, a, b model.Dim){
		"make a 2×2 matrix, but its value is a vector of 3": func(m *model.Model, a, b model.Dim) { m.Array("x", []float64{1, 2, 3}, a, b) },
		`on the dimensions ["b" "a"], but the value is on ["b"]`: func(m *model.Model, a, b model.Dim) {
			m.Param("p", dist.Normal(m.Array("x", []float64{1, 2}, a), 1), b)
		},
		`its dimensions are ["b"], but it was given a value on ["a"]`: func(m *model.Model, a, b model.Dim) {
			m.Derived("d", m.Array("x", []float64{1, 2}, a), b)
		},
		"row 1 is 3, but there are 3": func(m *model.Model, _, _ model.Dim) { m.Index("g", model.Size(3), []int{0, 3}) },
		"must be one dimension":       func(m *model.Model, _, _ model.Dim) { m.Index("g", model.Size(3, 2), nil) },
		"is nil":                      func(m *model.Model, _, _ model.Dim) { m.Index("g", nil, nil) },
	} {
		m := model.New()
		declare(m, m.Dim("a", labelled("a", 2)), m.Dim("b", labelled("b", 2)))
		assert.ErrorContains(t, m.Err(), want)
	}
}

func TestAnIndexOfPlainGroupsCanBeRebound(t *testing.T) {
	m := model.New()
	m.Derived("picked", autodiff.Const([]int{5, 6, 7}).Gather(m.Index("group", model.Size(3), []int{2, 0})))
	definition, err := m.With(model.Set("group", []int{1, 1, 2})).Definition()
	require.NoError(t, err)
	picked, err := definition.Sites[0].Value.Eval()
	require.NoError(t, err)
	assert.Equal(t, []float64{6, 6, 7}, picked)
}
