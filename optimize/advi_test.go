package optimize_test

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/optimize"
)

// precise leaves the search less error than the draws have.
var precise = optimize.Options{Tolerance: 1e-4, MaxIterations: 1_000_000, Draws: 1000}

// The best mean field of a normal has its means, and the sd of each parameter with the other fixed.
func TestADVIOnACorrelatedNormal(t *testing.T) {
	const centre, unit = 100, 1e4
	m := model.New()
	x := m.Data("x", []float64{unit * (centre - 1), unit * centre, unit * (centre + 1)})
	m.Observe("y", dist.Normal(m.Param("a", dist.Flat()).Add(m.Param("b", dist.Flat()).Mul(x)), 2), []float64{1, 5, 3})
	var family mctest.Family

	full, err := optimize.ADVI(t.Context(), m, optimize.ADVIOptions{Options: precise, FullRank: true})
	require.NoError(t, err)
	family.Trace(full.Draws, "a", mctest.Reference{Mean: 3 - centre, SD: 2 * math.Sqrt(1.0/3+centre*centre/2)})
	family.Trace(full.Draws, "b", mctest.Reference{Mean: 1 / unit, SD: math.Sqrt2 / unit})
	assert.InEpsilonSlice(t, []float64{3 - centre, 1 / unit}, full.Centre, 1e-3)
	// The bound is tight. The residuals are -1, 2 and -1, and det X'X is 6·unit².
	assert.InDelta(t, -6.0/8-math.Log(8*math.Pi*6*unit*unit)/2, full.ELBO, 0.01)

	field, err := optimize.ADVI(t.Context(), m, optimize.ADVIOptions{Options: precise})
	require.ErrorIs(t, err, optimize.ErrUnreliable)
	family.Trace(field.Draws, "a", mctest.Reference{Mean: 3 - centre, SD: 2 / math.Sqrt(3)})
	family.Trace(field.Draws, "b", mctest.Reference{Mean: 1 / unit, SD: 2 / unit / math.Sqrt(3*centre*centre+2)})
	assert.NoError(t, family.Err())
}

// The best normal for the log of a Gamma(k, 1) has variance 1/k, and a mean that is 1/2k below the mode.
// Each u is such a log, and x mixes them, so the correlations at the optimum are not those at the start.
func TestADVILeavesTheMode(t *testing.T) {
	shapes := []float64{1, 8}
	for _, fullRank := range []bool{false, true} {
		m, shear := model.New(), 0.0
		if fullRank {
			shear = 2
		}
		first := m.Param("x", dist.Flat())
		second := m.Param("y", dist.Flat()).Sub(first.Scale(shear))
		m.AddLogLikelihood("logs", first.Scale(shapes[0]).Sub(first.Exp()).Add(second.Scale(shapes[1])).Sub(second.Exp()))
		v, _ := optimize.ADVI(t.Context(), m, optimize.ADVIOptions{Options: precise, FullRank: fullRank})
		require.NotNil(t, v)
		var family mctest.Family
		family.Trace(v.Draws, "x", mctest.Reference{Mean: -0.5, SD: 1})
		family.Trace(v.Draws, "y", mctest.Reference{Mean: math.Log(8) - 1.0/16 - shear/2, SD: math.Sqrt(1.0/8 + shear*shear)})
		assert.NoError(t, family.Err(), "full rank: %v", fullRank)
	}
}

func TestADVIStops(t *testing.T) {
	m := model.New()
	m.Param("rate", dist.Gamma(1, 1))
	v, err := optimize.ADVI(t.Context(), m, optimize.ADVIOptions{Options: optimize.Options{MaxIterations: 5, Draws: 7}})
	require.ErrorIs(t, err, optimize.ErrNotConverged)
	assert.Equal(t, 7, v.Draws.Len())

	_, err = optimize.ADVI(t.Context(), m, optimize.ADVIOptions{Pairs: -1})
	require.ErrorContains(t, err, "Pairs")

	ctx, cancel := context.WithCancel(t.Context())
	_, err = optimize.ADVI(ctx, m, optimize.ADVIOptions{OnRound: func(int, float64, float64) { cancel() }})
	assert.ErrorIs(t, err, context.Canceled)
}
