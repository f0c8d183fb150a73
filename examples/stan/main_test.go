package main

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
)

// exact integrates a quantity's mean and variance over the fleet's rate. Given that, a
// machine's rate is Gamma(3 + failures, 3/fleet + years).
func exact(given func(fleet float64) (mean, variance float64)) mctest.Reference {
	integral := func(f func(mean, variance float64) float64) float64 {
		return quad.Fixed(func(logFleet float64) float64 {
			fleet, density := math.Exp(logFleet), distuv.UnitNormal.Prob(logFleet)
			for i, t := range years {
				density *= math.Exp(-3*logFleet) / math.Pow(3/fleet+t, 3+float64(failures[i]))
			}
			return density * f(given(fleet))
		}, -4, 4, 100, nil, 0)
	}
	mass := integral(func(_, _ float64) float64 { return 1 })
	mean := integral(func(mean, _ float64) float64 { return mean }) / mass
	square := integral(func(mean, variance float64) float64 { return mean*mean + variance }) / mass
	return mctest.Reference{Mean: mean, SD: math.Sqrt(square - mean*mean)}
}

func TestAgreesWithQuadrature(t *testing.T) {
	tr, err := fit(t.Context())
	require.NoError(t, err)
	var family mctest.Family
	family.Trace(tr, "fleet", exact(func(fleet float64) (float64, float64) { return fleet, 0 }))
	for i := range years {
		rate := func(fleet float64) (mean, variance float64) {
			d := distuv.Gamma{Alpha: 3 + float64(failures[i]), Beta: 3/fleet + years[i]}
			return d.Mean(), d.Variance()
		}
		family.Trace(tr, fmt.Sprintf("rate[%d]", i+1), exact(rate))
		family.Trace(tr, fmt.Sprintf("next_year[%d]", i+1), exact(func(fleet float64) (float64, float64) {
			mean, variance := rate(fleet)
			return mean, mean + variance
		}))
	}
	assert.NoError(t, family.Err())
}

func TestPrintsEveryMachine(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	assert.Regexp(t, `\n3 +6\.0 +2\.\d +\d+%\n`, out.String())
	assert.Equal(t, 1+len(years), strings.Count(out.String(), "\n"))
}
