package predict_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/gp"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

func sample(m *model.Model) *trace.Trace {
	return must.Get(mcmc.Sample(context.Background(), m, mcmc.Options{Seed: 1}))
}

func fitOf(m *model.Model) *predict.Fit { return must.Get(predict.NewFit(m, sample(m))) }

// roughFit is for tests that need any draws at all.
func roughFit(m *model.Model) *predict.Fit {
	tr, _ := mcmc.Sample(context.Background(), m, mcmc.Options{Chains: 1, Draws: 30, Warmup: 30})
	return must.Get(predict.NewFit(m, tr))
}

func traceOf(p *predict.Prediction, err error) *trace.Trace {
	return must.Get(must.Get(p, err).Trace(context.Background()))
}

func names(s trace.Source) (names []string) {
	for _, v := range s.Variables() {
		names = append(names, v.Name)
	}
	return names
}

func normal(mean, variance float64) mctest.Reference {
	return mctest.Reference{Mean: mean, SD: math.Sqrt(variance)}
}

var (
	lineX = []float64{-2, -1.5, -0.7, 0, 0.2, 0.9, 1.4, 2.1, 2.5, 3}
	lineY = []float64{-2.4, -2.9, 0.3, 0.4, 2.2, 2.1, 4.9, 4.8, 6.7, 6.1}
)

// line has flat priors and unit noise.
func line(x, y []float64, options ...model.Option) *model.Model {
	m := model.New()
	m.Observe("y", dist.Normal(m.Param("a", dist.Flat()).Add(m.Param("b", dist.Flat()).Mul(m.Data("x", x))), 1), y, options...)
	return m
}

// exactLine returns the posterior mean and variance of the line at a point.
func exactLine(x, y []float64, at float64) (mean, variance float64) {
	a, b := stat.LinearRegression(x, y, nil, false)
	centre, spread := stat.PopMeanVariance(x, nil)
	return a + b*at, (1 + (at-centre)*(at-centre)/spread) / float64(len(x))
}

func TestRegressionMatchesTheClosedForm(t *testing.T) {
	var family mctest.Family
	fit := fitOf(line(lineX, lineY))
	for _, x := range [][]float64{nil, {5}, {-4, 0, 9}, lineY} {
		data := []model.Binding{model.Set("x", x)}
		if x == nil {
			x, data = lineX, nil
		}
		tr := traceOf(fit.Predict(predict.Options{Seed: 1}, data...))
		require.Equal(t, []string{"y", "y_mean"}, names(tr))
		for i, at := range x {
			mean, variance := exactLine(lineX, lineY, at)
			family.Trace(tr, tr.Variables()[0].ElementName(i), normal(mean, variance+1))
			family.Trace(tr, tr.Variables()[1].ElementName(i), normal(mean, variance))
		}
	}
	assert.NoError(t, family.Err())
	assert.Empty(t, must.Get(must.Get(fit.Predict(predict.Options{}, model.Set("x", []float64{}))).Intervals(t.Context(), "y", 0.9)))
}

// assertInterval allows five standard errors of an HDI's end, which are about a
// tenth of an sd in 4,000 draws.
func assertInterval(t *testing.T, got predict.Interval, at float64) {
	const z = 1.8808 // for 94%
	mean, variance := exactLine(lineX, lineY, at)
	inner, outer := math.Sqrt(variance), math.Sqrt(variance+1)
	assert.InDeltaSlice(t, []float64{mean, mean - z*inner, mean + z*inner}, []float64{got.Mean, got.MeanLow, got.MeanHigh}, inner/2)
	assert.InDeltaSlice(t, []float64{outer, mean - z*outer, mean + z*outer}, []float64{got.SD, got.Low, got.High}, outer/2)
}

func TestIntervalsInOneBlockOrMany(t *testing.T) {
	fit, x := fitOf(line(lineX, lineY)), floats.Span(make([]float64, 50), -20, 20)
	for _, rows := range []int{50, 7} {
		predict.SetBlockValues(t, 4000*rows)
		intervals := must.Get(must.Get(fit.Predict(predict.Options{}, model.Set("x", x))).Intervals(t.Context(), "y", 0.94))
		require.Len(t, intervals, len(x))
		assert.Equal(t, "y[49]", intervals[49].Name)
		for i, got := range intervals {
			assertInterval(t, got, x[i])
		}
	}
}

var (
	groupOf = []int{0, 0, 1, 1, 2, 2}
	groupY  = []float64{1, 2, 5, 7, -1, 1}
)

// groups has a flat mean, a group sd of 2 and unit noise.
func groups(centred bool) *model.Model {
	m := model.New()
	group, mu := m.Dim("group", []string{"a", "b", "c"}), m.Param("mu", dist.Flat())
	var level Expr
	if centred {
		level = m.Param("level", dist.Normal(mu, 2), group)
	} else {
		level = m.Derived("level", mu.Add(m.Param("z", dist.Normal(0, 1), group).Scale(2)), group)
	}
	m.Observe("y", dist.Normal(level.Gather(m.Index("group_of", group, groupOf)), 1), groupY)
	return m
}

func TestUnseenGroupsComeFromTheHierarchy(t *testing.T) {
	const grand, grandVariance, trust = 2.5, 4.5 / 3, 4 / 4.5
	seen := normal(trust*6+(1-trust)*grand, trust/2+(1-trust)*(1-trust)*grandVariance+1)
	var family mctest.Family
	for _, centred := range []bool{true, false} {
		fit := fitOf(groups(centred))
		for _, labels := range [][]string{{"new", "b"}, {"a", "b", "c", "new"}, {"c", "new", "b"}} {
			b, unseen := slices.Index(labels, "b"), slices.Index(labels, "new")
			tr := traceOf(fit.Predict(predict.Options{}, model.Set("group", labels), model.Set("group_of", []int{b, unseen, unseen})))
			family.Trace(tr, "y[0]", seen)
			family.Trace(tr, "y[1]", normal(grand, grandVariance+4+1))
			family.Trace(tr, "level[new]", normal(grand, grandVariance+4))
			assert.Equal(t, must.Get(tr.Values("y_mean[1]")), must.Get(tr.Values("y_mean[2]")), "rows of one new group share its level")
		}
	}
	assert.NoError(t, family.Err())
}

func TestRowEffectsAreDrawnAfresh(t *testing.T) {
	m := model.New()
	x := m.Data("x", []float64{1, 1})
	m.Observe("y", dist.Normal(x.Add(m.Param("effect", dist.Normal(0, 3), model.SizeOf(x))), 1), []float64{20, 20})
	var family mctest.Family
	for _, x := range [][]float64{{5}, {5, 5}} {
		family.Trace(traceOf(fitOf(m).Predict(predict.Options{}, model.Set("x", x))), "y[0]", normal(5, 10))
	}
	assert.NoError(t, family.Err())
}

func TestOnlyWhatTheDataReachIsPredicted(t *testing.T) {
	m := model.New()
	f := gp.Process{Kernel: gp.Matern12(m.Param("amplitude", dist.Uniform(2, 2.0001)), 1)}.
		Marginal(m, "y", m.Data("x", []float64{0}), autodiff.Const(1), []float64{5})
	m.Derived("next", f.Predict(m.Data("at", []float64{3})).Draw(m, "z"))
	tr := traceOf(fitOf(m).Predict(predict.Options{}, model.Set("at", []float64{1, 2})))
	assert.Equal(t, []string{"z", "next"}, names(tr))
	var family mctest.Family
	family.Trace(tr, "next[0]", normal(4/math.E, 4-3.2/math.E/math.E))
	assert.NoError(t, family.Err())
}

func TestAnUndefinedMeanIsLeftOut(t *testing.T) {
	m := model.New()
	m.Observe("y", dist.Cauchy(m.Param("centre", dist.Normal(0, 1)), 1), lineY)
	p := must.Get(roughFit(m).Predict(predict.Options{}))
	assert.Equal(t, []string{"y"}, names(p))
	assert.True(t, math.IsNaN(must.Get(p.Intervals(t.Context(), "y", 0.5))[0].MeanLow))
}

func TestReplicatesFeedLaterSites(t *testing.T) {
	m := model.New()
	visits := m.Observe("visits", dist.Poisson(m.Param("rate", dist.Gamma(1, 1))), []float64{9, 11, 9})
	m.Observe("sales", dist.Binomial(visits, 0.5), []float64{4, 4, 4})
	m.Derived("total", visits.Sum())
	tr := traceOf(fitOf(m).Predict(predict.Options{}))
	const mean, variance = 7.5, 7.5 / 4 // of Gamma(30, 4)
	var family mctest.Family
	family.Trace(tr, "sales[0]", normal(mean/2, mean/2+variance/4))
	family.Trace(tr, "total", normal(3*mean, 3*mean+9*variance))
	assert.NoError(t, family.Err())
}

func TestPredictionsAreRepeatableAndStorable(t *testing.T) {
	m, path := groups(true), filepath.Join(t.TempDir(), "fit.zarr")
	tr := sample(m)
	require.NoError(t, store.Save(path, tr, store.Options{}))
	stored := must.Get(store.Open(path))
	fit, options := must.Get(predict.NewFit(m, stored)), predict.Options{Seed: 3, Draws: 400}
	p, want := must.Get(fit.Predict(options)), draws(t, traceOf(must.Get(predict.NewFit(m, tr)).Predict(options)), "y")
	assert.Len(t, want, 400)
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() { assert.Equal(t, want, must.Get(traceOf(p, nil).Draws("y"))) })
	}
	wg.Wait()
	assert.NotEqual(t, want, draws(t, traceOf(fit.Predict(predict.Options{Draws: 400})), "y"))

	require.NoError(t, stored.SaveGroup(store.PosteriorPredictive, p))
	assert.Equal(t, want, draws(t, must.Get(must.Get(stored.OpenGroup(store.PosteriorPredictive)).Load()), "y"))
	require.NoError(t, stored.SaveGroup(store.LogLikelihood, must.Get(fit.LogLikelihood())))
	saved := must.Get(must.Get(stored.OpenGroup(store.LogLikelihood)).Load())
	assert.Equal(t, must.Get(fit.LOO(t.Context())), must.Get(diagnostics.LOO(t.Context(), tr, saved)))
}

func TestDrawsMustBelongToTheModel(t *testing.T) {
	tr := sample(line(lineX, lineY))
	wider, other := model.New(), model.New()
	wider.Param("a", dist.Normal(0, 1))
	wider.Param("b", dist.Flat())
	other.Param("a", dist.Flat())
	extra := line(lineX, lineY)
	extra.Param("c", dist.Normal(0, 1))
	for want, m := range map[string]*model.Model{
		"the model gives it": line(lineY, lineY), `another prior for "a"`: wider, `no parameter "b"`: other, `they have no "c"`: extra,
	} {
		_, err := predict.NewFit(m, tr)
		assert.ErrorIs(t, err, predict.ErrMismatch)
		assert.ErrorContains(t, err, want)
	}
	_, err := predict.NewFit(groups(true).With(model.Set("group", []string{"c", "b", "a"})), sample(groups(true)))
	assert.ErrorContains(t, err, "other labels")

	fit := must.Get(predict.NewFitWithoutData(line([]float64{0}, []float64{0}), tr))
	assertInterval(t, must.Get(must.Get(fit.Predict(predict.Options{}, model.Set("x", []float64{4}))).Intervals(t.Context(), "y", 0.94))[0], 4)
	_, err = fit.LOO(t.Context())
	assert.ErrorContains(t, err, "needs the fitted data")
}

func TestPredictionsThatWouldBeWrongAreRefused(t *testing.T) {
	unseen := []model.Binding{model.Set("group", []string{"b", "new"}), model.Set("group_of", []int{1})}
	rows := func(x ...float64) []model.Binding { return []model.Binding{model.Set("x", x)} }
	type parts struct {
		*model.Model
		x, b, of Expr
		group    model.Dim
	}
	level := func(p parts, d dist.Distribution) Expr { return p.Param("level", d, p.group) }
	unit := dist.Normal(0, 1)
	for name, c := range map[string]struct {
		mean func(p parts) Expr
		data []model.Binding
		want string
	}{
		"centred":                  {func(p parts) Expr { return p.b.Mul(p.x.Sub(p.x.Mean())) }, rows(7), "pools over rows"},
		"centred, as long":         {func(p parts) Expr { return p.b.Mul(p.x.Sub(p.x.Mean())) }, rows(4, 5, 6), "pools over rows"},
		"centred, of fixed length": {func(p parts) Expr { return p.Param("z", unit, model.Size(3)).Mul(p.x.Sub(p.x.Mean())) }, rows(4, 5, 6), "pools over rows"},
		"scaled":                   {func(p parts) Expr { return p.b.Mul(p.x.Div(p.x.Largest())) }, rows(1), "pools over rows"},
		"softmax":                  {func(p parts) Expr { return p.b.Mul(p.x).Softmax() }, rows(1), "pools over rows"},
		"walk":                     {func(p parts) Expr { return p.Param("z", unit, model.SizeOf(p.x)).CumSum() }, rows(1, 2, 3), "use Forecast"},
		"series":                   {func(p parts) Expr { return p.Param("z", dist.GaussianRandomWalk(0, 1, unit), model.SizeOf(p.x)) }, rows(1), "use Forecast"},
		"latent process":           {func(p parts) Expr { return gp.Process{Kernel: gp.Matern32(1, 5)}.Latent(p.Model, "z", p.x).Values }, rows(4), "use Forecast"},
		"data left out":            {func(p parts) Expr { return p.x.Add(p.Data("offset", []float64{1, 2, 3})) }, rows(1), `no new data were given for ["group_of" "offset"]`},
		"unused data":              {func(p parts) Expr { return p.b }, rows(1), "nothing to predict"},
		"unknown data":             {func(p parts) Expr { return p.b }, []model.Binding{model.Set("z", []int{1})}, "no data of that name"},
		"flat groups":              {func(p parts) Expr { return level(p, dist.Flat()).Gather(p.of) }, unseen, "Flat is improper"},
		"groups sum to 0":          {func(p parts) Expr { return level(p, dist.ZeroSumNormal(1)).Gather(p.of) }, unseen, "ties its elements"},
		"recentred groups":         {func(p parts) Expr { z := level(p, unit); return z.Sub(z.Mean()).Gather(p.of) }, unseen, "pools over rows"},
		"penalised groups":         {func(p parts) Expr { z := level(p, unit); p.AddLogPrior("tie", z.Square().Neg()); return z.Gather(p.of) }, unseen, "part of the prior"},
		"unlabelled groups":        {func(p parts) Expr { return p.Param("z", dist.Normal(p.Data("u", []float64{1, 2}), 1)).Gather(p.of) }, []model.Binding{model.Set("u", []int{1, 2, 3})}, "with a Dim"},
	} {
		p := parts{Model: model.New()}
		p.x, p.b, p.group = p.Data("x", []float64{1, 2, 3}), p.Param("b", unit), p.Dim("group", []string{"a", "b"})
		p.of = p.Index("group_of", p.group, []int{0, 1, 1})
		p.Observe("y", dist.Normal(c.mean(p), 1), []float64{1, 0, 2})
		_, err := roughFit(p.Model).Predict(predict.Options{}, c.data...)
		assert.ErrorContains(t, err, c.want, name)
	}

	m := model.New()
	gp.Process{Kernel: gp.Matern32(m.Param("a", dist.HalfNormal(1)), 5)}.Marginal(m, "y", m.Data("x", lineX), autodiff.Const(1), lineY)
	_, err := roughFit(m).Predict(predict.Options{}, rows(1)...)
	assert.ErrorContains(t, err, "one joint draw")
}

func TestBadCallsOnAFit(t *testing.T) {
	fit := roughFit(line(lineX, lineY))
	p := must.Get(fit.Predict(predict.Options{}))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	failure := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"the model is nil":     failure(predict.NewFit(nil, nil)),
		"no draws":             failure(predict.NewFit(groups(true), (*trace.Trace)(nil))),
		"not come from NewFit": failure(new(predict.Fit).Predict(predict.Options{})),
		"not come from a Fit":  failure(new(predict.Prediction).Trace(t.Context())),
		"Draws is -1":          failure(fit.Predict(predict.Options{Draws: -1})),
		"must be finite":       failure(fit.Predict(predict.Options{}, model.Set("x", []float64{math.NaN()}))),
		"cannot be set to":     failure(fit.Predict(predict.Options{}, model.Set("x", mat.NewDense(1, 1, nil)))),
		"set twice":            failure(fit.Predict(predict.Options{}, model.Set("x", lineX), model.Set("x", lineX))),
		`"z"`:                  failure(p.Intervals(t.Context(), "z", 0.9)),
		"mass 94":              failure(p.Intervals(t.Context(), "y", 94)),
		"context canceled":     failure(p.Trace(cancelled)),
		"no chain 1":           p.EachDraw(1, nil),
	} {
		assert.ErrorContains(t, err, want)
	}
}

// regression simulates rows of so many columns.
func regression(rows, columns int) *model.Model {
	r := rand.New(rand.NewPCG(1, 2))
	x, y := mat.NewDense(rows, columns, nil), make([]float64, rows)
	x.Apply(func(int, int, float64) float64 { return r.NormFloat64() }, x)
	for i := range y {
		y[i] = floats.Sum(x.RawRowView(i)) + r.NormFloat64()
	}
	m := model.New()
	mean := m.Matrix("x", x).MatMul(m.Param("beta", dist.Normal(0, 5), model.Size(columns))).Add(m.Param("intercept", dist.Normal(0, 5)))
	m.Observe("y", dist.Normal(mean, m.Param("sigma", dist.HalfNormal(5))), y)
	return m
}

// Each turn goes from a new row to its intervals. A cold one also opens the store.
func BenchmarkPredictRow(b *testing.B) {
	m, path := regression(1000, 5), filepath.Join(b.TempDir(), "fit.zarr")
	require.NoError(b, store.Save(path, sample(m), store.Options{}))
	open := func() *predict.Fit { return must.Get(predict.NewFit(m, must.Get(store.Open(path)))) }
	fit := open()
	for _, c := range []struct {
		name string
		fit  func() *predict.Fit
	}{{"open", func() *predict.Fit { return fit }}, {"cold", open}} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				row := model.Set("x", mat.NewDense(1, 5, []float64{1, 2, 3, 4, 5}))
				must.Get(must.Get(c.fit().Predict(predict.Options{}, row)).Intervals(b.Context(), "y", 0.94))
			}
		})
	}
}

// groupFit has an intercept and a slope for each group, which are correlated and not centred.
func groupFit(groups int, options mcmc.Options) (*predict.Fit, *trace.Trace) {
	m, index := model.New(), make([]float64, groups)
	for i := range index {
		index[i] = float64(i)
	}
	z := m.Param("z", dist.Normal(0, 1), model.Size(groups, 2))
	effects := z.MatMul(autodiff.ConstArray([]float64{1, 0.5, 0, 1}, 2, 2)).Mul(m.Param("spread", dist.LogNormal(0, 0.1)))
	own := effects.Gather(m.Data("group", index))
	m.Observe("y", dist.Normal(own.Col(0).Add(own.Col(1).Mul(m.Data("x", make([]float64, groups)))), 1), make([]float64, groups))
	tr, _ := mcmc.Sample(context.Background(), m, options)
	return must.Get(predict.NewFit(m, tr)), tr
}

func TestOneRowReadsItsOwnGroupAmongMany(t *testing.T) {
	fit, tr := groupFit(400, mcmc.Options{Chains: 2, Warmup: 20, Draws: 10})
	got := must.Get(traceOf(fit.Predict(predict.Options{}, model.Set("group", []float64{277}), model.Set("x", []float64{3}))).Draws("y_mean"))
	spread := must.Get(tr.Values("spread"))
	for d, z := range must.Get(tr.Draws("z")) {
		assert.InDelta(t, spread[d]*(z[554]+3*(0.5*z[554]+z[555])), got[d][0], 1e-12)
	}
}

func BenchmarkPredictRowAmongGroups(b *testing.B) {
	for _, groups := range []int{10, 3000} {
		fit, _ := groupFit(groups, mcmc.Options{})
		b.Run(fmt.Sprint(groups), func(b *testing.B) {
			for b.Loop() {
				p := must.Get(fit.Predict(predict.Options{}, model.Set("group", []float64{7}), model.Set("x", []float64{3})))
				must.Get(p.Intervals(b.Context(), "y", 0.94))
			}
		})
	}
}

// The time includes computing the log likelihood. bench/peers/measure_loo.py is ArviZ's side.
func BenchmarkLOO(b *testing.B) {
	fit := fitOf(regression(100_000, 5))
	for b.Loop() {
		must.Get(fit.LOO(b.Context()))
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
}

func TestDrawsOfAHierarchyDoNotSuitAFixedPrior(t *testing.T) {
	build := func(pooled bool) *model.Model {
		m := model.New()
		spread, prior := m.Param("spread", dist.HalfNormal(1)), dist.Normal(0, 10)
		if pooled {
			prior = dist.Normal(0, spread)
		}
		m.Observe("y", dist.Normal(m.Param("level", prior, model.Size(len(lineY))), 1), lineY)
		return m
	}
	_, err := predict.NewFit(build(false), sample(build(true)))
	assert.ErrorIs(t, err, predict.ErrMismatch)
}
