package model_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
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

func record(p *target.Posterior, e *target.Evaluator, position []float64) []float64 {
	size := 0
	for _, v := range p.Variables() {
		size += v.Size()
	}
	values := make([]float64, size)
	e.Record(position, values, make([]float64, len(p.Priors())))
	return values
}

// The density must be the plain one times the Jacobian of the map between the two sets of coordinates.
func TestNonCentringIsAChangeOfVariables(t *testing.T) {
	type expr = model.Expr
	inf := math.Inf(1)
	for name, m := range map[string]*model.Model{
		"Normal":       hierarchy(func(mu, s, _ expr) dist.Distribution { return dist.Normal(mu, s) }, 4),
		"scalar":       hierarchy(func(mu, s, _ expr) dist.Distribution { return dist.Normal(mu, s) }),
		"matrix":       hierarchy(func(mu, s, _ expr) dist.Distribution { return dist.Logistic(mu, s) }, 3, 2),
		"by row":       hierarchy(func(mu, _, l expr) dist.Distribution { return dist.Normal(l.At(1).Add(mu), l.Diagonal()) }, 2),
		"LogNormal":    hierarchy(func(mu, s, _ expr) dist.Distribution { return dist.LogNormal(mu, s) }, 4),
		"StudentT":     hierarchy(func(mu, s, _ expr) dist.Distribution { return dist.StudentT(s.Shift(2), mu, s) }, 4),
		"vector":       hierarchy(func(mu, _, l expr) dist.Distribution { return dist.MvNormalCholesky(mu, l) }, 2),
		"rows":         hierarchy(func(_, _, l expr) dist.Distribution { return dist.MvNormalCholesky(l.At(1), l) }, 3, 2),
		"cov":          hierarchy(func(mu, _, l expr) dist.Distribution { return dist.MvNormal(mu, l.MatMul(l.T())) }, 3, 2),
		"zero sum":     hierarchy(func(_, s, _ expr) dist.Distribution { return dist.ZeroSumNormal(s) }, 4),
		"zero sums":    hierarchy(func(_, s, _ expr) dist.Distribution { return dist.ZeroSumNormal(s) }, 2, 3),
		"Gamma":        hierarchy(func(mu, s, _ expr) dist.Distribution { return dist.Gamma(s.Shift(2), mu.Exp()) }, 4),
		"InverseGamma": hierarchy(func(mu, s, _ expr) dist.Distribution { return dist.InverseGamma(s.Shift(2), mu.Exp()) }, 4),
		"Weibull":      hierarchy(func(mu, s, _ expr) dist.Distribution { return dist.Weibull(s.Shift(2), mu.Exp()) }, 4),
		"Beta":         hierarchy(func(mu, s, _ expr) dist.Distribution { return dist.Beta(s.Shift(1), mu.Exp().Shift(1)) }, 4),
		"Dirichlet":    hierarchy(func(_, _, l expr) dist.Distribution { return dist.Dirichlet(l.Reshape(4).Exp()) }, 4),
		"Dirichlets":   hierarchy(func(_, _, l expr) dist.Distribution { return dist.Dirichlet(l.Reshape(4).Exp()) }, 2, 4),
		"above":        hierarchy(func(mu, s, _ expr) dist.Distribution { return dist.Truncated(dist.Normal(mu, s), -1, inf) }, 4),
		"below":        hierarchy(func(mu, s, _ expr) dist.Distribution { return dist.Bounded(dist.Normal(mu, s), -inf, 1) }, 4),
		"between":      hierarchy(func(mu, s, _ expr) dist.Distribution { return dist.Truncated(dist.Cauchy(mu, s), -1, 2) }, 4),
	} {
		t.Run(name, func(t *testing.T) {
			plain, p := compile(t, m), recentred(t, m)
			e, dim := p.NewEvaluator(), p.Dim()
			given := func(position []float64) map[string][]float64 {
				values := record(p, e, position)
				return map[string][]float64{"top": values[:3], "effect": values[3:]}
			}
			position, gradient, back := normals(random(), dim), make([]float64, dim), make([]float64, dim)
			require.NoError(t, p.Unconstrain(back, given(position)))
			assert.InDeltaSlice(t, position, back, 1e-12)

			toPlain := func(image, position []float64) { require.NoError(t, plain.Unconstrain(image, given(position))) }
			jacobian := mat.NewDense(dim, dim, nil)
			fd.Jacobian(jacobian, toPlain, position, &fd.JacobianSettings{Formula: fd.Central})
			logDet, _ := mat.LogDet(jacobian)
			toPlain(back, position)
			require.Greater(t, floats.Distance(position, back, 2), 0.01, "it is non-centred")
			want, _ := logDensity(plain, back...)
			assert.InDelta(t, want+logDet, e.LogDensityGradient(position, gradient), 1e-7)
			_, centring := e.Record(position, record(p, e, position), make([]float64, len(p.Priors())))
			assert.InDelta(t, want, e.LogDensityGradient(position, gradient)-centring, 1e-10)
		})
	}
}

func TestAsWrittenHasNoCentringAndAnglesInThePlane(t *testing.T) {
	m := model.New()
	m.Param("effect", dist.Normal(0, m.Param("log scale", dist.Flat()).Exp()))
	m.Param("angle", dist.VonMises(0, 1))
	p, err := target.Of(m, target.AsWritten)
	require.NoError(t, err)
	e := p.NewEvaluator()
	assert.InDeltaSlice(t, []float64{1, 0.5, math.Pi / 2}, record(p, e, []float64{1, 0.5, 0, 1}), 1e-15)
}

func TestConstantScalesAreLeftAlone(t *testing.T) {
	p := recentred(t, regression([]float64{1, 2}, []float64{3, 4}))
	assert.InDeltaSlice(t, []float64{2, 3, 1}, record(p, p.NewEvaluator(), []float64{2, 3, 0}), 1e-15)
	marginal := target.NewMarginal(p.NewEvaluator(), true)
	assert.Equal(t, 3, marginal.Dim())
	assert.Empty(t, marginal.Settings())
}

func TestANegativeScaleHasNoDensity(t *testing.T) {
	m := model.New()
	m.Param("effect", dist.Normal(0, m.Param("scale", dist.Normal(0, 1))), model.Size(2))
	p, err := target.Of(m, target.Recentred)
	require.NoError(t, err)
	value, _ := logDensity(p, -1, 0.3, 0.4)
	assert.False(t, value > math.Inf(-1))
}
