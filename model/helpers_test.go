package model_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
)

func random() *rand.Rand { return rand.New(rand.NewPCG(1, 0)) }

func normals(r *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = r.NormFloat64()
	}
	return values
}

func logNormalDensity(x, mu, sigma float64) float64 {
	return distuv.Normal{Mu: mu, Sigma: sigma}.LogProb(x)
}

func regression(xs, ys []float64, options ...model.Option) *model.Model {
	m := model.New()
	x := m.Data("x", xs)
	intercept := m.Param("intercept", dist.Flat())
	slope := m.Param("slope", dist.Normal(0, 10))
	sigma := m.Param("sigma", dist.HalfNormal(2))
	m.Observe("y", dist.Normal(intercept.Add(slope.Mul(x)), sigma), ys, options...)
	return m
}

func compile(t testing.TB, m *model.Model) *target.Posterior {
	t.Helper()
	p, err := target.Of(m, target.Plain)
	require.NoError(t, err)
	return p
}

func logDensity(p *target.Posterior, position ...float64) (float64, []float64) {
	gradient := make([]float64, len(position))
	return p.NewEvaluator().LogDensityGradient(position, gradient), gradient
}

// requireDensity checks a posterior's value and gradient against plain Go.
func requireDensity(t *testing.T, p *target.Posterior, want func(position []float64) float64) {
	t.Helper()
	position := normals(random(), p.Dim())
	value, gradient := logDensity(p, position...)
	require.InEpsilon(t, want(position), value, 1e-12)
	for i, difference := range fd.Gradient(nil, want, position, &fd.Settings{Formula: fd.Central}) {
		require.InDelta(t, difference, gradient[i], 1e-8*(1-value), p.CoordinateName(i))
	}
}
