package dist_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/must"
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
