package model_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
)

// cusp is the identity, with a derivative that is NaN above 100.
func cusp(x model.Expr) model.Expr {
	return x.Map("cusp", func(v float64) float64 { return v }, func(v float64) float64 { return 1 + 0*math.Sqrt(100-v) })
}

func TestBlame(t *testing.T) {
	type expr = model.Expr
	x := []float64{1, 2, 1, 30, 1}
	for want, declare := range map[string]func(m *model.Model, k expr){
		`observation "y", row 3`: func(m *model.Model, k expr) {
			m.Observe("y", dist.Normal(0, k.Mul(autodiff.Const(x)).Neg().Shift(100)), x)
		},
		`observation "y", row 3 (its gradient for k)`: func(m *model.Model, k expr) {
			m.Observe("y", dist.Normal(cusp(k.Mul(autodiff.Const(x))), 1), x)
		},
		`observation "y", row 1, column 0 (its gradient for k)`: func(m *model.Model, k expr) {
			table := mat.NewDense(2, 2, []float64{1, 2, 30, 1})
			m.ObserveMatrix("y", dist.Normal(cusp(k.Mul(autodiff.ConstMatrix(table))), 1), table)
		},
		`observation "stiff", row 2`: func(m *model.Model, k expr) {
			m.AddLogLikelihood("steep but straight", k.Scale(1e9))
			m.Observe("stiff", dist.Normal(k, []float64{1, 1, 0.01, 1, 1}), x)
		},
		`prior term "hole"`: func(m *model.Model, k expr) {
			m.Observe("y", dist.Normal(k, 0.01), x)
			m.AddLogPrior("hole", k.Shift(-2.5).Square().Shift(-0.5).Log())
		},
		`parameter "k"`: func(*model.Model, expr) {},
	} {
		m := model.New()
		m.Param("other", dist.Normal(0, 1))
		declare(m, m.Param("k", dist.Normal(0, 1)))
		e := compile(t, m).NewEvaluator()
		assert.Equal(t, want, e.Blame([]float64{0, 1}, []float64{0.1, 4}))
		assert.Empty(t, e.Blame([]float64{0, 1}, []float64{0, 1}))
		assert.Empty(t, e.Blame([]float64{0, 1}, []float64{0, math.NaN()}))
		assert.Empty(t, e.Blame(nil, nil))
	}
}

func TestBlameSeesThroughNonCentring(t *testing.T) {
	m := model.New()
	effect := m.Param("effect", dist.Normal(0, m.Param("log scale", dist.Normal(0, 1)).Exp()), model.Size(2))
	m.AddLogLikelihood("limit", effect.Neg().Shift(5).Log())
	p, err := target.Of(m, target.Recentred)
	require.NoError(t, err)
	e := p.NewEvaluator()
	assert.Equal(t, `likelihood term "limit", row 0`, e.Blame([]float64{0, 0, 0}, []float64{0, 10, 100}))
	// Each effect is now a twentieth of its coordinate.
	assert.Equal(t, `likelihood term "limit", row 1`, e.Blame([]float64{-3, 0, 0}, []float64{-3, 10, 200}))
}

func TestNoStartNamesTheRowOfAGradient(t *testing.T) {
	x := make([]float64, 1000)
	x[617], x[800] = 1000, 1000
	m := model.New()
	m.Observe("y", dist.Normal(cusp(m.Param("k", dist.Uniform(0, 1)).Add(m.Data("x", x))), 1), x)
	_, err := start(t, m, nil)
	assert.ErrorContains(t, err, `the gradient of the log density of observation "y" is not finite (NaN for k in row 617)`)
}
