package model_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

func start(t *testing.T, m *model.Model, given map[string][]float64) ([]float64, error) {
	p := compile(t, m)
	position, err := p.Start(random(), p.NewEvaluator(), given)
	if err != nil {
		return nil, err
	}
	values := make([]float64, p.Dim())
	p.NewEvaluator().Record(position, values, make([]float64, len(p.Priors())))
	return values, nil
}

func TestStartLooksFartherOut(t *testing.T) {
	m := model.New()
	m.Observe("y", dist.Uniform(0, m.Param("top", dist.HalfCauchy(1))), []float64{12, 5000})
	values, err := start(t, m, nil)
	require.NoError(t, err)
	assert.Greater(t, values[0], 5000.0)
}

func TestGivenStarts(t *testing.T) {
	m := model.New()
	top := m.Param("top", dist.Uniform(0, 1))
	m.Param("share", dist.Uniform(0, top), model.Size(2))

	values, err := start(t, m, map[string][]float64{"share": {0.1, 0.85}})
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{0.1, 0.85}, values[1:], 1e-12)
	for want, given := range map[string]map[string][]float64{
		`"top" is outside`:                {"top": {1}},
		`"share" is outside`:              {"top": {0.5}, "share": {0.1, math.NaN()}},
		`1 values are given for "share"`:  {"share": {0.1}},
		`"tip", which is not a parameter`: {"tip": {0.1}},
	} {
		_, err := start(t, m, given)
		assert.ErrorContains(t, err, want)
	}
}

func TestNoStartNamesTheTerm(t *testing.T) {
	m := model.New()
	x := m.Param("x", dist.Normal(0, 1))
	m.Observe("y", dist.Normal(0, x.Square().Shift(1).Neg()), []float64{1, 2})
	_, err := start(t, m, nil)
	assert.ErrorContains(t, err, `the value of the log density of observation "y" is not finite`)
	assert.ErrorContains(t, err, "sigma must be positive")

	m = model.New()
	x = m.Param("x", dist.Normal(0, 1))
	m.AddLogPrior("fine", x.Sin())
	m.AddLogPrior("cusp", x.Map("cusp", math.Abs, func(float64) float64 { return math.NaN() }))
	_, err = start(t, m, nil)
	assert.ErrorContains(t, err, `the gradient of the log density of prior term "cusp" is not finite (NaN for x)`)
}

func TestStartLooksCloserIn(t *testing.T) {
	m := model.New()
	logRate := m.Param("slope", dist.Flat()).Mul(m.Data("x", []float64{-3e12, 1e12, 2e12}))
	m.Observe("y", dist.PoissonLog(logRate), []float64{0, 2, 5})
	values, err := start(t, m, nil)
	require.NoError(t, err)
	assert.Less(t, math.Abs(values[0]), 1e-9)
}
