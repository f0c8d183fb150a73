package model_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// hierarchy has three unconstrained top-level parameters, and then the effects.
func hierarchy(prior func(mean, scale, factor model.Expr) dist.Distribution, size ...int) *model.Model {
	m := model.New()
	top := m.Param("top", dist.Normal(0, 1), model.Size(3))
	scale := top.At(1).Exp()
	factor := autodiff.Concat(scale, autodiff.Const(0), top.At(2), scale.Square()).Reshape(2, 2)
	effect := m.Param("effect", prior(top.At(0), scale, factor), model.Size(size...))
	m.AddLogLikelihood("data", effect.Shift(-1).Square().Neg())
	return m
}

func record(p *model.Posterior, e *model.Evaluator, position []float64) []float64 {
	size := 0
	for _, v := range p.Variables() {
		size += v.Size()
	}
	values := make([]float64, size)
	e.Record(position, values, make([]float64, len(p.Priors())))
	return values
}

// Whatever the degree of centring, the density must be the plain one times the
// Jacobian of the map between the two sets of coordinates.
func TestCentringIsAChangeOfVariables(t *testing.T) {
	type expr = model.Expr
	for name, m := range map[string]*model.Model{
		"Normal":    hierarchy(func(mu, s, _ expr) dist.Distribution { return dist.Normal(mu, s) }, 4),
		"scalar":    hierarchy(func(mu, s, _ expr) dist.Distribution { return dist.Normal(mu, s) }),
		"matrix":    hierarchy(func(mu, s, _ expr) dist.Distribution { return dist.Logistic(mu, s) }, 3, 2),
		"by row":    hierarchy(func(mu, _, l expr) dist.Distribution { return dist.Normal(l.At(1).Add(mu), l.Diagonal()) }, 2),
		"LogNormal": hierarchy(func(mu, s, _ expr) dist.Distribution { return dist.LogNormal(mu, s) }, 4),
		"StudentT":  hierarchy(func(mu, s, _ expr) dist.Distribution { return dist.StudentT(s.Shift(2), mu, s) }, 4),
		"vector":    hierarchy(func(mu, _, l expr) dist.Distribution { return dist.MvNormalCholesky(mu, l) }, 2),
		"rows":      hierarchy(func(_, _, l expr) dist.Distribution { return dist.MvNormalCholesky(l.At(1), l) }, 3, 2),
		"cov":       hierarchy(func(mu, _, l expr) dist.Distribution { return dist.MvNormal(mu, l.MatMul(l.T())) }, 3, 2),
	} {
		t.Run(name, func(t *testing.T) {
			plain, r := compile(t, m), random()
			p, err := m.CompileRecentred()
			require.NoError(t, err)
			e, dim := p.NewEvaluator(), p.Dim()
			given := func(position []float64) map[string][]float64 {
				values := record(p, e, position)
				return map[string][]float64{"top": values[:3], "effect": values[3:]}
			}
			position, gradient, back := normals(r, dim), make([]float64, dim), make([]float64, dim)
			require.NoError(t, p.Unconstrain(back, given(position)))
			assert.InDeltaSlice(t, position, back, 1e-12)

			settings := e.Settings()
			require.Len(t, settings, 3*(dim-3))
			for i := range settings {
				settings[i] = r.Float64()
			}
			require.NoError(t, e.Restore(settings))
			toPlain := func(image, position []float64) { require.NoError(t, plain.Unconstrain(image, given(position))) }
			jacobian := mat.NewDense(dim, dim, nil)
			fd.Jacobian(jacobian, toPlain, position, &fd.JacobianSettings{Formula: fd.Central})
			logDet, _ := mat.LogDet(jacobian)
			toPlain(back, position)
			want, _ := logDensity(plain, back...)
			assert.InDelta(t, want+logDet, e.LogDensityGradient(position, gradient), 1e-7)
			_, centring := e.Record(position, make([]float64, dim), make([]float64, len(p.Priors())))
			assert.InDelta(t, want, e.LogDensityGradient(position, gradient)-centring, 1e-10)

			// Reshaping moves the coordinates of draws, but not their values.
			positions, gradients := normals(r, 10*dim), make([]float64, 10*dim)
			for i := 0; i < len(positions); i += dim {
				e.LogDensityGradient(positions[i:][:dim], gradients[i:][:dim])
			}
			before := record(p, e, positions[:dim])
			require.True(t, e.Reshape(positions, gradients))
			assert.InEpsilonSlice(t, before, record(p, e, positions[:dim]), 1e-10)
		})
	}
}

func TestCentringFollowsThePrecisionOfTheDataInAnyUnits(t *testing.T) {
	for _, unit := range []float64{1e-8, 1, 1e8} {
		m := model.New()
		scale := m.Param("log scale", dist.Normal(0, 1)).Exp().Scale(unit)
		effect := m.Param("effect", dist.Normal(0, scale), model.Size(3))
		m.Observe("y", dist.Normal(effect, []float64{1e-3 * unit, unit / 2, 1e3 * unit}), []float64{unit, 0, -unit})
		p, err := m.CompileRecentred()
		require.NoError(t, err)

		e, positions, gradients := p.NewEvaluator(), normals(random(), 20), make([]float64, 20)
		for i := 0; i < len(positions); i += 4 {
			positions[i] = 0
			e.LogDensityGradient(positions[i:][:4], gradients[i:][:4])
		}
		require.True(t, e.Reshape(positions, gradients))
		assert.InEpsilonSlice(t, []float64{1e3 / unit, 2 / unit, 1e-3 / unit}, e.Settings()[:3], 1e-4)
		assert.Error(t, e.Restore(slices.Repeat([]float64{math.NaN()}, 9)))
	}
}

func TestAsWrittenHasNoCentringAndAnglesInThePlane(t *testing.T) {
	m := model.New()
	m.Param("effect", dist.Normal(0, m.Param("log scale", dist.Flat()).Exp()))
	m.Param("angle", dist.VonMises(0, 1))
	p, err := m.CompileAsWritten()
	require.NoError(t, err)
	e := p.NewEvaluator()
	assert.Empty(t, e.Settings())
	assert.InDeltaSlice(t, []float64{1, 0.5, math.Pi / 2}, record(p, e, []float64{1, 0.5, 0, 1}), 1e-15)
}

func TestConstantScalesAreLeftAlone(t *testing.T) {
	p, err := regression([]float64{1, 2}, []float64{3, 4}).CompileRecentred()
	require.NoError(t, err)
	assert.Empty(t, p.NewEvaluator().Settings())
	assert.False(t, p.NewEvaluator().Reshape(make([]float64, 30), make([]float64, 30)))
}

func TestANegativeScaleHasNoDensity(t *testing.T) {
	m := model.New()
	m.Param("effect", dist.Normal(0, m.Param("scale", dist.Normal(0, 1))), model.Size(2))
	p, err := m.CompileRecentred()
	require.NoError(t, err)
	value, _ := logDensity(p, -1, 0.3, 0.4)
	assert.False(t, value > math.Inf(-1))
}

// Deep in the neck the data cannot be felt, and what is left of their pull is rounding error.
func TestNoCentringIsChosenFromRoundingError(t *testing.T) {
	m := model.New()
	scale := m.Param("log scale", dist.Normal(-300, 1)).Exp()
	effect := m.Param("effect", dist.Normal(m.Param("mean", dist.Flat()), scale), model.Size(2))
	m.Observe("y", dist.Normal(effect, 1), []float64{1, 2})
	p, err := m.CompileRecentred()
	require.NoError(t, err)
	e, positions, gradients := p.NewEvaluator(), normals(random(), 40), make([]float64, 40)
	for i := 0; i < len(positions); i += 4 {
		positions[i] -= 300
		e.LogDensityGradient(positions[i:][:4], gradients[i:][:4])
	}
	e.Reshape(positions, gradients)
	assert.Equal(t, make([]float64, 6), e.Settings())
}
