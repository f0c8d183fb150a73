package gp_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/gp"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const amplitude, length, slope, noise = 1.4, 0.9, 0.5, 0.3

type dataset struct{ x, y, next []float64 }

var datasets = []dataset{
	{[]float64{0, 0.7, 0.7, 2, 3.1}, []float64{0.2, 1.4, 1.1, 0.3, 2.5}, []float64{0.5, 2.4, 5}},
	{[]float64{-1, 0, 1, 2, 3, 4, 6}, []float64{1, 0, -1, 2, 2, 3, 1}, []float64{0, 0.1, 3.5, 8}},
	{[]float64{1}, []float64{2}, []float64{1.5}},
}

func (d dataset) in(m *model.Model) *model.Model {
	return m.With(model.Set("x", d.x), model.Set("y", d.y), model.Set("next", d.next))
}

// joint is gonum's distribution of the process at d.x, with added variance, and then at d.next.
func (d dataset) joint(t *testing.T, added float64) *distmv.Normal {
	all := slices.Concat(d.x, d.next)
	points := mat.NewDense(len(all), 1, all)
	k := gram(squaredExponential, amplitude, []float64{length}, points, points)
	for i := range d.x {
		k.Set(i, i, k.At(i, i)+added)
	}
	normal, ok := distmv.NewNormal(floats.ScaleTo(make([]float64, len(all)), slope, all), mat.NewSymDense(len(all), k.RawMatrix().Data), nil)
	require.True(t, ok)
	return normal
}

func (d dataset) given(t *testing.T, added float64, values []float64) (mean []float64, covariance *mat.SymDense) {
	normal, ok := d.joint(t, added).ConditionNormal(count(len(d.x)), values, nil)
	require.True(t, ok)
	covariance = &mat.SymDense{}
	normal.CovarianceMatrix(covariance)
	return normal.Mean(nil), covariance
}

func count(n int) (all []int) {
	for i := range n {
		all = append(all, i)
	}
	return all
}

func process(length Expr, jitter float64) gp.Process {
	return gp.Process{Kernel: gp.SquaredExponential(amplitude, length), Mean: func(x Expr) Expr { return x.Scale(slope) }, Jitter: jitter}
}

func recordAll(m *model.Model, p gp.Prediction) {
	m.Derived("mean", p.Mean)
	m.Derived("variance", p.Variance)
	m.Derived("covariance", p.Covariance)
}

// evaluate returns a model's log density and recorded values at a position.
func evaluate(t *testing.T, m *model.Model, position []float64) (float64, map[string][]float64) {
	posterior, err := target.Of(m, target.Plain)
	require.NoError(t, err)
	e, gradient, row := posterior.NewEvaluator(), make([]float64, posterior.Dim()), []float64{}
	logDensity := e.LogDensityGradient(position, gradient)
	require.False(t, floats.HasNaN(gradient))
	for _, v := range posterior.Variables() {
		row = append(row, make([]float64, v.Size())...)
	}
	e.Record(position, row, make([]float64, len(posterior.Priors())))
	values := map[string][]float64{}
	for _, v := range posterior.Variables() {
		values[v.Name], row = row[:v.Size()], row[v.Size():]
	}
	return logDensity, values
}

func assertPrediction(t *testing.T, got map[string][]float64, mean []float64, covariance *mat.SymDense) {
	assert.InDeltaSlice(t, mean, got["mean"], 1e-9)
	assert.InDeltaSlice(t, mat.DenseCopyOf(covariance).RawMatrix().Data, got["covariance"], 1e-9)
	for i := range mean {
		assert.InDelta(t, covariance.At(i, i), got["variance"][i], 1e-9)
	}
}

func TestMarginalMatchesClosedForms(t *testing.T) {
	const jitter = 0.01
	m := model.New()
	f := process(m.Param("length", dist.Flat()), jitter).Marginal(m, "y", m.Data("x", datasets[0].x), autodiff.Const(noise), datasets[0].y)
	recordAll(m, f.Predict(m.Data("next", datasets[0].next)))
	for _, d := range datasets {
		logDensity, got := evaluate(t, d.in(m), []float64{length})
		marginal, ok := d.joint(t, noise*noise+jitter).MarginalNormal(count(len(d.x)), nil)
		require.True(t, ok)
		assert.InDelta(t, marginal.LogProb(d.y), logDensity, 1e-10)
		mean, covariance := d.given(t, noise*noise+jitter, d.y)
		assertPrediction(t, got, mean, covariance)
	}
}

func TestLatentMatchesClosedForms(t *testing.T) {
	const jitter = 0.01
	m := model.New()
	f := process(m.Param("length", dist.Flat()), jitter).Latent(m, "z", m.Data("x", datasets[0].x))
	m.Observe("y", dist.Normal(m.Derived("f", f.Values), noise), datasets[0].y)
	recordAll(m, f.Predict(m.Data("next", datasets[0].next)))
	for _, d := range datasets {
		z := d.y // any numbers will do
		logDensity, got := evaluate(t, d.in(m), append([]float64{length}, z...))
		marginal, ok := d.joint(t, jitter).MarginalNormal(count(len(d.x)), nil)
		require.True(t, ok)
		values, want := marginal.TransformNormal(nil, z), 0.0
		assert.InDeltaSlice(t, values, got["f"], 1e-10)
		for i, v := range values {
			want += distuv.UnitNormal.LogProb(z[i]) + distuv.Normal{Mu: v, Sigma: noise}.LogProb(d.y[i])
		}
		assert.InDelta(t, want, logDensity, 1e-9)
		mean, covariance := d.given(t, jitter, values)
		assertPrediction(t, got, mean, covariance)
	}
}

func TestJointDrawsOfBothFormsAreWithinMonteCarloError(t *testing.T) {
	d, p := datasets[0], process(autodiff.Const(length), 0)
	mean, covariance := d.given(t, noise*noise, d.y)
	var family mctest.Family
	for _, form := range []string{"latent", "marginal"} {
		m := model.New()
		var f gp.Conditional
		if x := m.Data("x", d.x); form == "latent" {
			f = p.Latent(m, "z", x)
			m.Observe("y", dist.Normal(f.Values, noise), d.y)
		} else {
			f = p.Marginal(m, "y", x, autodiff.Const(noise), d.y)
		}
		draw := m.Derived("draw", f.Predict(m.Data("next", d.next)).Draw(m, "z_next"))
		m.Derived("gap", draw.At(0).Sub(draw.At(1)))
		tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: 1})
		require.NoError(t, err)
		for i := range mean {
			family.Trace(tr, fmt.Sprintf("draw[%d]", i), mctest.Reference{Mean: mean[i], SD: math.Sqrt(covariance.At(i, i))})
		}
		gap := covariance.At(0, 0) + covariance.At(1, 1) - 2*covariance.At(0, 1)
		family.Trace(tr, "gap", mctest.Reference{Mean: mean[0] - mean[1], SD: math.Sqrt(gap)})
	}
	assert.NoError(t, family.Err())
}

func TestPartsSumToTheWhole(t *testing.T) {
	d, trend, season := datasets[1], gp.Matern52(1, 3), gp.Periodic(2, 1, 2.5)
	f := gp.Process{Kernel: trend.Add(season)}.Marginal(model.New(), "y", autodiff.Const(d.x), autodiff.Const(noise), d.y)
	next := autodiff.Const(d.next)
	assert.InDeltaSlice(t, eval(t, f.Predict(next).Mean), eval(t, f.PredictPart(trend, next).Mean.Add(f.PredictPart(season, next).Mean)), 1e-12)
}

func TestDefaultJitterSuitsAnyScale(t *testing.T) {
	xs := floats.Span(make([]float64, 150), 0, 1)
	xs[1] = xs[0]
	for _, scale := range []float64{1e-8, 1, 1e8} {
		m := model.New()
		x := m.Data("x", xs)
		f := gp.Process{Kernel: gp.SquaredExponential(scale, m.Param("length", dist.HalfFlat()))}.Latent(m, "z", x)
		m.Observe("y", dist.Normal(m.Derived("f", f.Values), scale), make([]float64, len(xs)))
		m.Derived("again", f.Predict(x).Draw(m, "z_again"))
		logDensity, got := evaluate(t, m, slices.Repeat([]float64{1}, 1+2*len(xs)))
		assert.False(t, math.IsNaN(logDensity))
		assert.InDeltaSlice(t, got["f"], got["again"], 1e-3*scale) // 150 jitters, each of sd 1e-5
	}
}

func TestLabelsAndImputing(t *testing.T) {
	m := model.New()
	x, site := m.Data("x", []float64{0, 1, 2}), m.Dim("site", []string{"a", "b", "c"})
	p := gp.Process{Kernel: gp.Matern12(1, 1)}
	p.Latent(m, "z", x, site)
	p.Marginal(m, "y", x, autodiff.Const([]float64{1, 2, 3}), []float64{1, math.NaN(), 2}, site, model.ImputeMissing())
	posterior, err := target.Of(m, target.Plain)
	require.NoError(t, err)
	for _, name := range []string{"z[c]", "y_missing[b]"} {
		_, err := trace.Column(posterior.Variables(), name)
		assert.NoError(t, err)
	}
}

func countModel(n int) *model.Model {
	m := model.New()
	kernel := gp.SquaredExponential(m.Param("alpha", dist.HalfNormal(2)), m.Param("rho", dist.Gamma(25, 4)))
	f := gp.Process{Kernel: kernel, Jitter: 1e-10}.Latent(m, "z", m.Data("x", floats.Span(make([]float64, n), -10, 10)))
	m.Observe("k", dist.PoissonLog(f.Values), slices.Repeat([]float64{3}, n))
	return m
}

func TestDistancesAreFoldedAway(t *testing.T) {
	posterior, err := target.Of(countModel(40), target.Plain)
	require.NoError(t, err)
	_, loop, _ := strings.Cut(posterior.String(), "for 1600 rows:\n")
	assert.Regexp(t, `^.* = scale s\d+, data\[1600\]\n.* = exp .*\n.*\n\S`, loop)
}

func TestProcessMistakes(t *testing.T) {
	x, ys, one := autodiff.Const([]float64{1, 2, 3}), []float64{1, 2, 3}, autodiff.Const(1)
	k := gp.Matern32(1, 1)
	for want, build := range map[string]func(m *model.Model){
		"a kernel was used before":   func(m *model.Model) { gp.Process{}.Latent(m, "z", x) },
		"Jitter must be finite":      func(m *model.Model) { gp.Process{Kernel: k, Jitter: -1}.Latent(m, "z", x) },
		"the noise is a vector of 2": func(m *model.Model) { gp.Process{Kernel: k}.Marginal(m, "y", x, x.Slice(0, 2), ys) },
		"the noise must be finite":   func(m *model.Model) { gp.Process{Kernel: k}.Marginal(m, "y", x, one.Neg(), ys) },
		`observation "y"`:            func(m *model.Model) { gp.Process{Kernel: k}.Marginal(m, "y", x, one, ys[:2]) },
		"the model is nil":           func(m *model.Model) { m.Derived("f", gp.Process{Kernel: k}.Latent(nil, "z", x).Values) },
		"used before it was given":   func(m *model.Model) { gp.Conditional{}.Predict(x).Draw(m, "z") },
		"the mean is a vector of 2, but": func(m *model.Model) {
			gp.Process{Kernel: k, Mean: func(x Expr) Expr { return x.Slice(0, 2) }}.Latent(m, "z", x)
		},
	} {
		m := model.New()
		build(m)
		assert.ErrorContains(t, m.Err(), want)
	}
}

func BenchmarkLatentGradient(b *testing.B) {
	for _, n := range []int{11, 100} {
		posterior, err := target.Of(countModel(n), target.Plain)
		require.NoError(b, err)
		e, position, gradient := posterior.NewEvaluator(), make([]float64, n+2), make([]float64, n+2)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				e.LogDensityGradient(position, gradient)
			}
		})
	}
}

func BenchmarkMarginalGradient(b *testing.B) {
	for _, n := range []int{4, 30, 300, 1024, 2000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			m, x := model.New(), floats.Span(make([]float64, n), 0, 20)
			kernel := gp.Matern32(m.Param("amplitude", dist.HalfNormal(2)), m.Param("length", dist.Gamma(4, 4)))
			gp.Process{Kernel: kernel}.Marginal(m, "y", m.Data("x", x), m.Param("noise", dist.HalfNormal(1)), x)
			posterior, err := target.Of(m, target.Plain)
			require.NoError(b, err)
			e, position, gradient := posterior.NewEvaluator(), make([]float64, 3), make([]float64, 3)
			e.LogDensityGradient(position, gradient)
			for b.Loop() {
				e.LogDensityGradient(position, gradient)
			}
		})
	}
}
