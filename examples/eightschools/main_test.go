package main

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
)

// conditional returns the posterior mean and variance of a quantity, given mu and tau.
type conditional func(mu, tau float64) (mean, variance float64)

// exact integrates over mu and tau, with the schools' effects integrated out by hand.
func exact(given conditional) mctest.Reference {
	integral := func(f func(mean, variance float64) float64) float64 {
		return quad.Fixed(func(angle float64) float64 {
			tau := 5 * math.Tan(angle) // a uniform angle makes tau HalfCauchy(5)
			return quad.Fixed(func(mu float64) float64 {
				density := distuv.Normal{Sigma: 5}.Prob(mu)
				for i, y := range estimates {
					density *= distuv.Normal{Mu: mu, Sigma: math.Hypot(tau, standardErrors[i])}.Prob(y)
				}
				return density * f(given(mu, tau))
			}, -30, 30, 60, nil, 0)
		}, 0, math.Pi/2, 60, nil, 0)
	}
	mass := integral(func(_, _ float64) float64 { return 1 })
	mean := integral(func(mean, _ float64) float64 { return mean }) / mass
	square := integral(func(mean, variance float64) float64 { return mean*mean + variance }) / mass
	return mctest.Reference{Mean: mean, SD: math.Sqrt(square - mean*mean)}
}

func TestAgreesWithQuadrature(t *testing.T) {
	tr, err := mcmc.Sample(t.Context(), eightSchools(), mcmc.Options{Draws: 4000})
	require.NoError(t, err)
	var family mctest.Family
	family.Trace(tr, "mu", exact(func(mu, _ float64) (float64, float64) { return mu, 0 }))
	family.Trace(tr, "tau", exact(func(_, tau float64) (float64, float64) { return tau, 0 }))
	for i, name := range names {
		family.Trace(tr, "effect["+name+"]", exact(func(mu, tau float64) (float64, float64) {
			noise := standardErrors[i] * standardErrors[i]
			trust := tau * tau / (tau*tau + noise)
			return mu + trust*(estimates[i]-mu), trust * noise
		}))
	}
	assert.NoError(t, family.Err())
}

func TestPrintsEverySchool(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	assert.Contains(t, out.String(), "effect[H]")
	assert.Regexp(t, `\nA +28 ± 15 +\d\.\d ± \d\.\d\n`, out.String())
}
