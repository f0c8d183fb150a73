package predict_test

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/gp"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

type Expr = autodiff.Expr

func simulate(t *testing.T, m *model.Model, count int) *trace.Trace {
	t.Helper()
	tr, err := predict.Prior(t.Context(), m, predict.Options{Draws: count, Seed: 1})
	require.NoError(t, err)
	return tr
}

func draws(t require.TestingT, tr *trace.Trace, name string) [][]float64 {
	values, err := tr.Draws(name)
	require.NoError(t, err)
	return values
}

func hierarchy() *model.Model {
	m := model.New()
	groups := m.Dim("group", []string{"a", "b"})
	group := m.Index("group_of", groups, []int{0, 0, 1})
	level := m.Param("level", dist.Normal(m.Param("mean", dist.Normal(5, 2)), m.Param("spread", dist.HalfNormal(3))), groups)
	y := m.Observe("y", dist.Normal(level.Gather(group), 1), []float64{100, 200, 300})
	m.Derived("within", y.At(0).Sub(y.At(1)))
	m.Derived("between", y.At(0).Sub(y.At(-1)))
	return m
}

func TestMomentsMatchClosedForms(t *testing.T) {
	var family mctest.Family
	check := func(m *model.Model, meansAndVariances map[string][2]float64) {
		tr := simulate(t, m, 8000)
		for name, want := range meansAndVariances {
			family.Trace(tr, name, mctest.Reference{Mean: want[0], SD: math.Sqrt(want[1])})
		}
	}
	check(hierarchy(), map[string][2]float64{
		"mean": {5, 4}, "level[b]": {5, 13}, "y[2]": {5, 14}, "within": {0, 2}, "between": {0, 20},
	})

	m := model.New() // multivariate, with a row for each observation
	mu := m.Param("mu", dist.Normal([]float64{1, -1}, 1))
	pairs := m.ObserveMatrix("y", dist.MvNormal(mu, autodiff.ConstMatrix(mat.NewDense(2, 2, []float64{2, 1, 1, 3}))), mat.NewDense(3, 2, nil))
	m.Derived("sum", pairs.At(2).Sum())
	m.Param("factor", dist.LKJCholesky(2), model.Size(2, 2))
	check(m, map[string][2]float64{"y[2,0]": {1, 3}, "y[0,1]": {-1, 4}, "sum": {0, 9}, "factor[1,0]": {0, 0.2}})

	m = model.New() // combined distributions
	mixture := dist.Mixture(m.Param("share", dist.Dirichlet([]float64{1, 3})), dist.Normal(-2, 1), dist.Normal(2, 1))
	m.Derived("labels", mixture.LabelProbabilities(m.Observe("y", mixture, []float64{0})))
	zeros := dist.ZeroInflated(m.Param("psi", dist.Beta(1, 1)), dist.Poisson(4))
	m.Derived("extra", zeros.LabelProbabilities(m.Observe("count", zeros, []float64{0})))
	m.Param("cut", dist.Ordered(dist.Uniform(0, 1)), model.Size(2))
	m.Param("positive", dist.Truncated(dist.Exponential(1), 2, math.Inf(1)))
	check(m, map[string][2]float64{"y[0]": {1, 4}, "count[0]": {2, 6}, "cut[0]": {1.0 / 3, 1.0 / 18}, "positive": {3, 1}})
	tr := simulate(t, m, 8000)
	for name, want := range map[string]float64{"labels[0,0]": 0.25, "extra[0,0]": 0.5} {
		chains, err := tr.Chains(name)
		require.NoError(t, err)
		family.Mean(name, chains, want, 0)
	}

	m = model.New() // one observation's responses are the trials of the next
	visits := m.Observe("visits", dist.Poisson(10), []float64{1000})
	m.Observe("sales", dist.Binomial(visits, 0.3), []float64{0})
	check(m, map[string][2]float64{"sales[0]": {3, 3}})

	m = model.New() // series
	m.Observe("ar", dist.AR(1, []float64{0.5}, 1, dist.Normal(0, 2)), []float64{9, 9, 9})
	drift := m.Param("drift", dist.Normal(1, 1))
	m.Derived("walk", autodiff.Scan(func(s Expr, in ...Expr) Expr { return s.Add(drift.Mul(in[0])) }, autodiff.Const(0), m.Data("gap", []float64{1, 2})))
	check(m, map[string][2]float64{"ar[2]": {1.5, 1.5}, "walk[1]": {3, 9}})

	m = model.New() // a prediction from simulated responses is a draw from the prior
	f := gp.Process{Kernel: gp.Matern12(2, 1)}.Marginal(m, "y", m.Data("x", []float64{0}), autodiff.Const(1), []float64{50})
	next := m.Derived("next", f.Predict(autodiff.Const(1)).Draw(m, "z"))
	m.Derived("change", next.Sub(f.Values))
	check(m, map[string][2]float64{"y[0]": {0, 5}, "next[0]": {0, 4}, "change[0]": {0, 9 - 8/math.E}})

	assert.NoError(t, family.Err())
}

func TestVariablesAreThoseOfAFitThenTheObservations(t *testing.T) {
	m := hierarchy().With(model.Set("group", []string{"a", "b", "c"}), model.Set("group_of", []int{2, 1}), model.Set("y", []int{0, 0}))
	posterior, err := target.Of(m, target.Plain)
	require.NoError(t, err)
	tr := simulate(t, m, 0)
	assert.Equal(t, append(posterior.Variables(), trace.Variable{Name: "y", Role: trace.Simulated, Dims: []trace.Dim{{Size: 2}}}), tr.Variables())
	assert.Equal(t, []int{1000}, tr.Lengths())
	assert.False(t, tr.HasStats())
}

func TestMissingAndWeightedRowsAreDrawn(t *testing.T) {
	m, nan := model.New(), math.NaN()
	means := autodiff.ConstMatrix(mat.NewDense(2, 3, []float64{0, 100, 200, 300, 400, 500}))
	weights := autodiff.ConstMatrix(mat.NewDense(2, 3, []float64{0, 1, 1, 2, 0.5, 1}))
	y := m.ObserveMatrix("y", dist.Normal(means, 1), mat.NewDense(2, 3, []float64{nan, 0, nan, nan, 0, 0}), model.ImputeMissing(), model.Weights(weights))
	m.Derived("copy", y)
	tr := simulate(t, m, 20)
	for i, y := range draws(t, tr, "y") {
		assert.InDeltaSlice(t, []float64{0, 100, 200, 300, 400, 500}, y, 6)
		assert.Equal(t, y[2:4], draws(t, tr, "y_missing")[i])
		assert.Equal(t, y, draws(t, tr, "copy")[i])
	}
}

func TestDataThatAreObservedFollowTheSimulation(t *testing.T) {
	m := model.New()
	y := m.Data("y", []float64{1000, 1000})
	m.Derived("early", y)
	m.ObserveExpr("response", dist.Normal(m.Param("mu", dist.Normal(0, 1)).Expand(y), 1), y)
	m.AddLogPrior("constant", autodiff.Const(3))
	tr := simulate(t, m, 5)
	assert.Equal(t, draws(t, tr, "response"), draws(t, tr, "early"))
}

func TestDrawsDependOnlyOnTheSeed(t *testing.T) {
	m := hierarchy()
	rapid.Check(t, func(r *rapid.T) {
		seed, n := rapid.Uint64().Draw(r, "seed"), rapid.IntRange(1, 5).Draw(r, "draws")
		run := func(m *model.Model, count int, seed uint64) [][]float64 {
			tr, err := predict.Prior(t.Context(), m, predict.Options{Draws: count, Seed: seed})
			require.NoError(r, err)
			return draws(r, tr, "y")[:n]
		}
		assert.Equal(r, run(m, n, seed), run(hierarchy(), n+3, seed))
		assert.NotEqual(r, run(m, n, seed), run(m, n, seed+1))
	})
}

func TestRefusals(t *testing.T) {
	ys := []float64{1, 2, 3}
	for want, build := range map[string]func(m *model.Model, mu Expr){
		`parameter "slope": Flat is improper`: func(m *model.Model, _ Expr) { m.Param("slope", dist.Flat()) },
		`observation "y": Flat is improper`: func(m *model.Model, mu Expr) {
			m.Observe("y", dist.AR(0, mu, 1, dist.Flat()), ys)
		},
		`parameter "b": Bounded has no normaliser`:          func(m *model.Model, mu Expr) { m.Param("b", dist.Bounded(dist.Normal(mu, 1), 0, 1)) },
		`prior term "penalty": an added log-density term`:   func(m *model.Model, mu Expr) { m.AddLogPrior("penalty", mu) },
		`likelihood term "more": an added log-density term`: func(m *model.Model, mu Expr) { m.AddLogLikelihood("more", mu) },
		`observation "next": its responses are computed from other data`: func(m *model.Model, mu Expr) {
			y := m.Data("y", ys)
			m.ObserveExpr("next", dist.Normal(mu.Mul(y.Slice(0, -1)), 1), y.Slice(1, autodiff.End))
		},
		`observation "gaps": its responses are computed from other data`: func(m *model.Model, mu Expr) {
			y := autodiff.Const([]float64{1, 2, math.NaN()})
			m.ObserveExpr("gaps", dist.Normal(mu.Mul(y.Slice(0, -1)), 1), y.Slice(1, autodiff.End), model.ImputeMissing())
		},
		`observation "all": its distribution reads the responses "all"`: func(m *model.Model, mu Expr) {
			y := m.Data("y", ys)
			m.ObserveExpr("all", dist.Normal(autodiff.Concat(mu, y.Slice(0, -1)), 1), y)
		},
		`parameter "level": its distribution reads the responses "all"`: func(m *model.Model, _ Expr) {
			y := m.Data("y", ys)
			m.ObserveExpr("all", dist.Normal(m.Param("level", dist.Normal(y.Mean(), 1)), 1), y)
		},
		`observation "twice": its responses are also those of "once"`: func(m *model.Model, mu Expr) {
			y := m.Data("y", ys)
			m.ObserveExpr("once", dist.Normal(mu, 1), y)
			m.ObserveExpr("twice", dist.Normal(mu, 2), y)
		},
		`derived value "picked": it cannot follow simulated responses`: func(m *model.Model, _ Expr) {
			m.Derived("picked", autodiff.Const(ys).Gather(m.Observe("k", dist.Bernoulli(0.5), []float64{1})))
		},
		`the name "mu" is already in use`: func(m *model.Model, _ Expr) { m.Data("mu", ys) },
	} {
		m := model.New()
		build(m, m.Param("mu", dist.Normal(0, 1)))
		tr, err := predict.Prior(t.Context(), m, predict.Options{})
		assert.ErrorContains(t, err, want)
		assert.Nil(t, tr)
	}
}

func TestBadCalls(t *testing.T) {
	_, err := predict.Prior(t.Context(), nil, predict.Options{})
	assert.ErrorContains(t, err, "the model is nil")
	_, err = predict.Prior(t.Context(), model.New(), predict.Options{})
	assert.ErrorContains(t, err, "nothing to simulate")
	_, err = predict.Prior(t.Context(), hierarchy(), predict.Options{Draws: -1})
	assert.ErrorContains(t, err, "Draws is -1")
}

func TestLaterFailuresKeepEarlierDraws(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, c := range []struct {
		want  string
		fault func() float64
	}{
		{`draw 3: observation "y": Normal: sigma`, func() float64 { return -1 }},
		{"panic: broken", func() float64 { panic("broken") }},
		{"context canceled", func() float64 { cancel(); return 1 }},
	} {
		m, calls := model.New(), 0
		sigma := m.Param("x", dist.Normal(0, 1)).Map("faulty", func(float64) float64 {
			if calls++; calls > 3 {
				return c.fault()
			}
			return 1
		}, math.Abs)
		m.Observe("y", dist.Normal(0, sigma), []float64{0})
		tr, err := predict.Prior(ctx, m, predict.Options{})
		assert.ErrorContains(t, err, c.want)
		assert.GreaterOrEqual(t, tr.Len(), 3)
		assert.True(t, tr.Incomplete())
	}
}

func BenchmarkPrior(b *testing.B) {
	chain := model.New()
	for i, x := 0, autodiff.Const(0); i < 1000; i++ {
		x = chain.Param(fmt.Sprint("x", i), dist.Normal(x, 1))
	}
	for name, m := range map[string]*model.Model{"hierarchy": hierarchy(), "1000 sites": chain} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := predict.Prior(b.Context(), m, predict.Options{})
				require.NoError(b, err)
			}
		})
	}
}
