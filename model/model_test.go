package model_test

import (
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// regressionDensity is the log density of regression, without the Jacobian.
func regressionDensity(xs, ys, weights, p []float64) (prior, likelihood float64) {
	sigma := math.Exp(p[2])
	for i, x := range xs {
		if weights == nil {
			likelihood += logNormalDensity(ys[i], p[0]+p[1]*x, sigma)
		} else if weights[i] > 0 {
			likelihood += weights[i] * logNormalDensity(ys[i], p[0]+p[1]*x, sigma)
		}
	}
	return logNormalDensity(p[1], 0, 10) + logNormalDensity(sigma, 0, 2) + math.Ln2, likelihood
}

func TestRegressionDensity(t *testing.T) {
	for _, rows := range []int{0, 1, 2, 8, 3000} {
		r := random()
		xs, ys := normals(r, rows), normals(r, rows)
		m := regression(xs, ys)
		mode, err := target.Of(m, target.WithoutJacobian)
		require.NoError(t, err)
		for jacobian, p := range []*target.Posterior{mode, compile(t, m)} {
			requireDensity(t, p, func(p []float64) float64 {
				prior, likelihood := regressionDensity(xs, ys, nil, p)
				return prior + likelihood + float64(jacobian)*p[2]
			})
		}
	}
}

func TestRecordKeepsPriorAndLikelihoodApart(t *testing.T) {
	xs, ys, position := normals(random(), 50), make([]float64, 50), []float64{0.3, -1, 0.5}
	p := compile(t, regression(xs, ys))
	values, logPriors := make([]float64, 3), make([]float64, 3)
	total, _ := logDensity(p, position...)
	rest, _ := p.NewEvaluator().Record(position, values, logPriors)

	_, likelihood := regressionDensity(xs, ys, nil, position)
	assert.InEpsilon(t, likelihood, total-rest, 1e-12)
	assert.InDeltaSlice(t, []float64{0.3, -1, math.Exp(0.5)}, values, 1e-15)
	assert.InDeltaSlice(t, []float64{0, logNormalDensity(-1, 0, 10), logNormalDensity(values[2], 0, 2) + math.Ln2}, logPriors, 1e-14)
	priors := p.Priors()
	assert.True(t, math.IsNaN(priors[0].SD[0]))
	assert.Equal(t, trace.Prior{Name: "slope", SD: []float64{10}, Family: "Normal"}, priors[1])
	assert.InDelta(t, 1.20562055, priors[2].SD[0], 1e-8)
}

func stores() *model.Model {
	m := model.New()
	stores := m.Dim("store", []string{"Kyoto", "Nara"})
	store := m.Index("store_of", stores, []int{0, 1, 1})
	x := m.Matrix("x", mat.NewDense(3, 2, []float64{1, 2, 3, 4, 5, 6}))
	spread := m.Param("spread", dist.HalfNormal(1))
	level := m.Param("level", dist.Normal(0, spread), stores)
	weight := m.Param("weight", dist.Normal(0, 2.5), model.Size(2))
	logit := m.Derived("logit", level.Gather(store).Add(x.MatMul(weight)).Add(autodiff.Const(-1)))
	m.Observe("bought", dist.BernoulliLogit(logit), model.Floats([]bool{true, false, true}))
	return m
}

func storesDensity(storeOf []int, x *mat.Dense, bought []int) func([]float64) float64 {
	return func(p []float64) float64 {
		spread, level, weight := math.Exp(p[0]), p[1:len(p)-2], p[len(p)-2:]
		sum := p[0] + logNormalDensity(spread, 0, 1) + math.Ln2 + logNormalDensity(weight[0], 0, 2.5) + logNormalDensity(weight[1], 0, 2.5)
		for _, v := range level {
			sum += logNormalDensity(v, 0, spread)
		}
		for i, store := range storeOf {
			logit := level[store] + x.At(i, 0)*weight[0] + x.At(i, 1)*weight[1] - 1
			sum += float64(bought[i])*logit - math.Log1p(math.Exp(logit))
		}
		return sum
	}
}

func TestRebindingOtherLengthsAtOnce(t *testing.T) {
	m := stores()
	var wg sync.WaitGroup
	for rows := 1; rows < 40; rows += 9 {
		wg.Go(func() {
			r, storeOf, bought := random(), make([]int, rows), make([]int, rows)
			for i := range rows {
				storeOf[i], bought[i] = r.IntN(3), r.IntN(2)
			}
			x := mat.NewDense(rows, 2, normals(r, 2*rows))
			wider := m.With(model.Set("store", []string{"Kyoto", "Nara", "Uji"})) // and then again
			p := compile(t, wider.With(model.Set("x", x), model.Set("store_of", storeOf), model.Set("bought", bought)))
			requireDensity(t, p, storesDensity(storeOf, x, bought))
			assert.Equal(t, "level[Uji]", p.CoordinateName(3))
			assert.Equal(t, rows, p.Variables()[3].Size())
		})
	}
	wg.Wait()
	p := compile(t, m)
	requireDensity(t, p, storesDensity([]int{0, 1, 1}, mat.NewDense(3, 2, []float64{1, 2, 3, 4, 5, 6}), []int{1, 0, 1}))
	assert.Len(t, p.Priors(), 2, "level's prior has a parameter in it")
	assert.Equal(t, trace.Derived, p.Variables()[3].Role)
}

func TestARebindingCanBeExtended(t *testing.T) {
	m := model.New()
	series := m.Data("series", []float64{1, 2, 4})
	rate := m.Param("rate", dist.Flat())
	noise := m.Param("noise", dist.Normal(0, 1), model.SizeOf(series))
	m.ObserveExpr("next", dist.Normal(series.Slice(0, -1).Mul(rate), 1), series.Slice(1, autodiff.End))

	longer := m.With(model.Set("series", []float64{1, 3, 2, 5}))
	longer.AddLogPrior("penalty", noise.Mul(series).Square().Neg())
	requireDensity(t, compile(t, longer), func(p []float64) (sum float64) {
		y := []float64{1, 3, 2, 5}
		for i, noise := range p[1:] {
			if sum += logNormalDensity(noise, 0, 1) - noise*noise*y[i]*y[i]; i > 0 {
				sum += logNormalDensity(y[i], y[i-1]*p[0], 1)
			}
		}
		return sum
	})
	assert.Equal(t, 4, compile(t, m).Dim())
}

func TestTheCallerMayReuseItsSlices(t *testing.T) {
	xs, ys := []float64{1, 2, 4}, []float64{3, 1, 2}
	want, _ := logDensity(compile(t, regression(xs, ys)), 1, 2, 3)
	m := regression(xs, ys)
	binding := model.Set("y", ys)
	clear(xs)
	clear(ys)
	for _, m := range []*model.Model{m, m.With(binding)} {
		got, _ := logDensity(compile(t, m), 1, 2, 3)
		assert.Equal(t, want, got)
	}
}

func TestWeights(t *testing.T) {
	r := random()
	xs, ys, weights := normals(r, 200), normals(r, 200), make([]float64, 200)
	for i := range weights {
		if weights[i] = float64(r.IntN(4)) / 2; weights[i] == 0 {
			ys[i] = math.NaN()
		}
	}
	p := compile(t, regression(xs, ys, model.Weights(weights)))
	requireDensity(t, p, func(p []float64) float64 {
		prior, likelihood := regressionDensity(xs, ys, weights, p)
		return prior + likelihood + p[2]
	})
	assert.Contains(t, p.String(), "for 3 rows", "weighted rows fold too")
}

func TestImputing(t *testing.T) {
	xs, ys := []float64{1, 2, 3, 4}, []float64{2, math.NaN(), 5, math.NaN()}
	m := regression(xs, ys, model.ImputeMissing())
	p := compile(t, m)
	assert.Equal(t, "y_missing[3]", p.CoordinateName(4))
	requireDensity(t, p, func(p []float64) float64 {
		prior, likelihood := regressionDensity(xs, []float64{2, p[3], 5, p[4]}, nil, p)
		return prior + likelihood + p[2]
	})
	assert.Equal(t, 3, compile(t, m.With(model.Set("y", xs))).Dim())

	// An imputed value stays in the support, and can be a predictor.
	m = model.New()
	dose := m.Observe("dose", dist.Uniform([]float64{0, 1}, 3), []float64{1, math.NaN()}, model.ImputeMissing())
	m.Observe("effect", dist.Normal(dose, 1), []float64{0, 0})
	requireDensity(t, compile(t, m), func(p []float64) float64 {
		share := 1 / (1 + math.Exp(-p[0]))
		return math.Log(share*(1-share)/3) + logNormalDensity(0, 1, 1) + logNormalDensity(0, 1+2*share, 1)
	})
}

func TestMatrixParametersAreRowByRow(t *testing.T) {
	m := model.New()
	rows := m.Dim("row", []string{"a", "b"})
	w := m.Param("w", dist.Flat(), rows, model.Size(3))
	m.ObserveMatrix("y", dist.Normal(w, 1), mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6}))
	p := compile(t, m)
	_, gradient := logDensity(p, make([]float64, 6)...)
	assert.Equal(t, []float64{1, 2, 3, 4, 5, 6}, gradient)
	assert.Equal(t, "w[b,0]", p.CoordinateName(3))
	values := make([]float64, 6)
	p.NewEvaluator().Record(gradient, values, make([]float64, 1))
	assert.Equal(t, gradient, values)
}

func TestGradientAndRecordAllocateNothing(t *testing.T) {
	p := compile(t, stores())
	e, position, gradient := p.NewEvaluator(), make([]float64, 5), make([]float64, 5)
	values, logPriors := make([]float64, 8), make([]float64, 2)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		e.LogDensityGradient(position, gradient)
		e.Record(position, values, logPriors)
	}))
}

func TestPriorAndLikelihoodSumToTheWhole(t *testing.T) {
	m := regression([]float64{1, 2, 3}, []float64{2, math.NaN(), 7}, model.ImputeMissing())
	level := m.Param("level", dist.Normal(0, m.Param("spread", dist.HalfNormal(1))), model.Size(2))
	m.AddLogPrior("penalty", level.Sum().Square().Neg())
	m.AddLogLikelihood("loss", level.Shift(-1).Square().Neg())
	for _, mode := range []target.Mode{target.Plain, target.Recentred} {
		whole, err := target.Of(m, mode)
		require.NoError(t, err)
		prior, likelihood, err := whole.CompileApart()
		require.NoError(t, err)
		position := normals(random(), whole.Dim())
		want, wantGradient := logDensity(whole, position...)
		byPrior, byLikelihood := make([]float64, whole.Dim()), make([]float64, whole.Dim())
		logPrior := prior.NewEvaluator().Gradient(position, byPrior)
		logLikelihood := likelihood.NewEvaluator().Gradient(position, byLikelihood)
		assert.InDelta(t, want, logPrior+logLikelihood, 1e-12)
		for i := range position {
			assert.InDelta(t, wantGradient[i], byPrior[i]+byLikelihood[i], 1e-12)
		}
		assert.Zero(t, byPrior[0], "the intercept's prior is flat")
		assert.InDelta(t, -position[1]/100, byPrior[1], 1e-12)
	}
}
