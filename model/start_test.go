package model_test

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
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
	m.AddLogLikelihood("far", m.Param("top", dist.HalfFlat()).Shift(-5000).Log())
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

func TestStartsFallBackOnThePrior(t *testing.T) {
	rates := model.New()
	rate := rates.Param("rate", dist.Normal(170, 5), model.Size(30))
	rates.Observe("y", dist.Poisson(rate), slices.Repeat([]float64{165}, 30))
	values, err := start(t, rates, nil)
	require.NoError(t, err)
	assert.InDeltaSlice(t, slices.Repeat([]float64{170}, 30), values, 25)

	// The slope needs a tiny box while t0 needs its prior.
	years := model.New()
	left := years.Param("t0", dist.Normal(2030, 2)).Sub(years.Data("year", []float64{1990, 2005, 2020}))
	slope := years.Param("slope", dist.Normal(0, 10)).Mul(years.Data("x", []float64{-3e9, 1e9, 2e9}))
	years.Observe("y", dist.PoissonLog(left.Log().Add(slope)), []float64{40, 25, 10})
	values, err = start(t, years, nil)
	require.NoError(t, err)
	assert.InDelta(t, 2030, values[0], 10)
}

// priorStarts returns the values of many starts under each way to compile for a sampler.
func priorStarts(t *testing.T, m *model.Model, given map[string][]float64) (starts [][]float64) {
	for _, mode := range []target.Mode{target.AsWritten, target.Recentred} {
		p, err := target.Of(m, mode)
		require.NoError(t, err)
		r, e := random(), p.NewEvaluator()
		for range 200 {
			position, err := p.PriorStart(r, e, given)
			require.NoError(t, err)
			starts = append(starts, record(p, e, position))
		}
	}
	return starts
}

func TestPriorStartsFollowHierarchiesAndConstraints(t *testing.T) {
	m := model.New()
	mean := m.Param("mean", dist.Normal(500, 1))
	scale := m.Param("scale", dist.LogNormal(-5, 0.1))
	effect := m.Param("effect", dist.Normal(mean, scale), model.Size(2))
	m.Param("child", dist.Bounded(dist.Normal(effect.At(1).Scale(2), 0.01), effect.At(1).Scale(2), math.Inf(1)))
	m.Param("cuts", dist.Ordered(dist.Normal([]float64{101, 100, 99}, 0.1)))
	m.Param("shares", dist.Dirichlet([]float64{9000, 1000}))
	m.Param("pair", dist.MvNormalCholesky(70, autodiff.Const([]float64{1, 0, 1, 0.001}).Reshape(2, 2)))
	m.Param("angle", dist.VonMises(3, 1e4))
	m.Param("flat", dist.Flat())
	for _, given := range []map[string][]float64{nil, {"mean": {-500}}} {
		centre := append(given["mean"], 500)[0]
		for _, v := range priorStarts(t, m, given) {
			require.InDelta(t, centre, v[0], 5)
			require.InDelta(t, -5, math.Log(v[1]), 0.5)
			require.InDeltaSlice(t, []float64{v[0], v[0], 2 * v[3]}, v[2:5], 0.05)
			require.InDeltaSlice(t, []float64{99, 100, 101}, v[5:8], 0.5)
			require.InDelta(t, 0.9, v[8], 0.015)
			require.InDelta(t, 70, v[10], 5)
			require.InDelta(t, v[10], v[11], 0.005)
			require.InDelta(t, 3, v[12], 0.05)
			require.InDelta(t, 0, v[13], 2)
		}
	}
}

func TestPriorStartsTemperVaguePriors(t *testing.T) {
	for name, c := range map[string]struct {
		prior     dist.Distribution
		low, high float64
	}{
		"Gamma":        {dist.Gamma(0.001, 0.001), 1e-8, 1e8},
		"InverseGamma": {dist.InverseGamma(0.001, 0.001), 1e-8, 1e8},
		"Beta":         {dist.Beta(0.001, 0.001), 1e-8, 1 - 1e-8},
		"Dirichlet":    {dist.Dirichlet([]float64{0.001, 0.001, 0.001}), 1e-12, 1},
		"Cauchy":       {dist.Cauchy(0, 1), -50, 50},
		"HalfCauchy":   {dist.HalfCauchy(1), 1e-3, 1e3},
		"Normal":       {dist.Normal(0, 1e6), -200, 200},
		"StudentT":     {dist.StudentT(0.1, 0, 1), -1000, 1000},
	} {
		m := model.New()
		m.Param("x", c.prior, model.Size(3))
		all := slices.Concat(priorStarts(t, m, nil)...)
		assert.GreaterOrEqual(t, slices.Min(all), c.low, name)
		assert.LessOrEqual(t, slices.Max(all), c.high, name)
	}
}

func TestPriorStartsDependOnlyOnTheRandomSource(t *testing.T) {
	p, err := target.Of(hierarchy(func(mu, s, _ model.Expr) dist.Distribution { return dist.Truncated(dist.Normal(mu, s), 3, 9) }, 50), target.Recentred)
	require.NoError(t, err)
	var group sync.WaitGroup
	starts := make([][]float64, 8)
	for i := range starts {
		group.Go(func() { starts[i], _ = p.PriorStart(random(), p.NewEvaluator(), nil) })
	}
	group.Wait()
	require.Len(t, starts[0], 53)
	assert.Equal(t, slices.Repeat(starts[:1], 8), starts)
}
