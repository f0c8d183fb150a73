package dist_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

func fit(t *testing.T, m *model.Model) diagnostics.Summary {
	t.Helper()
	tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: 1})
	require.NoError(t, err)
	return diagnostics.Summarize(tr)
}

// assertPosterior allows four Monte Carlo errors, and the rounding of the reference.
func assertPosterior(t *testing.T, s diagnostics.Summary, name string, mean, sd, rounding float64) {
	t.Helper()
	row := must.Get(s.Row(name))
	assert.InDelta(t, mean, row.Mean, 4*row.MCSEMean+rounding, "mean of %s", name)
	assert.InDelta(t, sd, row.SD, 4*row.MCSESD+rounding, "sd of %s", name)
}

// The posterior is von Mises, about the direction of the sum of the data.
func TestAnAngleAcrossTheSeam(t *testing.T) {
	m := model.New()
	mu := m.Param("mu", dist.VonMises(0, 0.01))
	m.Observe("y", dist.VonMises(mu, 20), []float64{3.05, -3.1, 2.9, -2.95, 3.12, -3.0, 3.0, -3.08})
	assertPosterior(t, fit(t, m), "mu", 3.134, 0.079, 5e-4)
}

// The references are from quadrature.
func TestAHillCurveWithDosesOfZero(t *testing.T) {
	for name, curve := range map[string]func(d, h, k dist.Expr) dist.Expr{
		"ratio":   func(d, h, k dist.Expr) dist.Expr { return autodiff.Const(1).Div(k.Div(d).Pow(h).Shift(1)) },
		"sigmoid": func(d, h, k dist.Expr) dist.Expr { return h.Mul(d.Log().Sub(k.Log())).Sigmoid() },
		"power":   func(d, h, k dist.Expr) dist.Expr { return d.Div(k).Pow(h).Div(d.Div(k).Pow(h).Shift(1)) },
	} {
		t.Run(name, func(t *testing.T) {
			m := model.New()
			h, k := m.Param("h", dist.LogNormal(0, 0.5)), m.Param("k", dist.LogNormal(1, 1))
			mean := curve(m.Data("d", []float64{0, 0, 1, 2, 4, 8, 16, 32}), h, k)
			m.Observe("y", dist.Normal(mean, 0.06), []float64{0.03, -0.05, 0.1, 0.24, 0.47, 0.8, 0.88, 0.99})
			s := fit(t, m)
			assertPosterior(t, s, "h", 1.65, 0.24, 5e-3)
			assertPosterior(t, s, "k", 4.02, 0.38, 5e-3)
		})
	}
}
