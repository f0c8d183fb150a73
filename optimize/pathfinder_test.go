package optimize_test

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/optimize"
)

func pathfinder(t *testing.T, m *model.Model, options optimize.Options) *optimize.Approximation {
	t.Helper()
	a, err := optimize.Pathfinder(t.Context(), m, options)
	require.NoError(t, err)
	return a
}

func TestPathfinderOnACorrelatedNormal(t *testing.T) {
	const centre = 100
	m := model.New()
	x := m.Data("x", []float64{centre - 1, centre, centre + 1})
	m.Observe("y", dist.Normal(m.Param("a", dist.Flat()).Add(m.Param("b", dist.Flat()).Mul(x)), 2), []float64{1, 5, 3})
	a := pathfinder(t, m, optimize.Options{})
	assert.Equal(t, []int{4000}, a.Draws.Lengths())
	var family mctest.Family
	family.Trace(a.Draws, "a", mctest.Reference{Mean: 3 - centre, SD: 2 * math.Sqrt(1.0/3+centre*centre/2)})
	family.Trace(a.Draws, "b", mctest.Reference{Mean: 1, SD: math.Sqrt2})
	assert.NoError(t, family.Err())
}

func TestPathfinderTakesAnyUnits(t *testing.T) {
	var family mctest.Family
	for _, unit := range []float64{1e-8, 1e4, 1e9} {
		m := model.New()
		x := m.Data("x", []float64{99 * unit, 100 * unit, 101 * unit})
		m.Observe("y", dist.Normal(m.Param("a", dist.Flat()).Add(m.Param("b", dist.Flat()).Mul(x)), 2), []float64{1, 5, 3})
		a := pathfinder(t, m, optimize.Options{Draws: 500})
		family.Trace(a.Draws, "a", mctest.Reference{Mean: -97, SD: 2 * math.Sqrt(1.0/3+5000)})
		family.Trace(a.Draws, "b", mctest.Reference{Mean: 1 / unit, SD: math.Sqrt2 / unit})
	}
	assert.NoError(t, family.Err())
}

// The posterior is Gamma(22, 4). Laplace's draws have a mean that is 0.11 sd too high.
func TestPathfinderCorrectsSkew(t *testing.T) {
	m := model.New()
	m.Observe("y", dist.Poisson(m.Param("rate", dist.Gamma(2, 1))), []float64{4, 9, 7})
	var family mctest.Family
	family.Trace(pathfinder(t, m, optimize.Options{}).Draws, "rate", mctest.Reference{Mean: 5.5, SD: math.Sqrt(22) / 4})
	assert.NoError(t, family.Err())
}

func TestPathfinderNonCentresAFunnel(t *testing.T) {
	m := model.New()
	m.Param("x", dist.Normal(0, m.Param("v", dist.Normal(0, 3)).Scale(0.5).Exp()), model.Size(9))
	a := pathfinder(t, m, optimize.Options{})
	var family mctest.Family
	family.Trace(a.Draws, "v", mctest.Reference{SD: 3})
	assert.NoError(t, family.Err())
}

func TestPathfinderFindsSeveralModes(t *testing.T) {
	m := model.New()
	m.Param("x", dist.Mixture([]float64{0.5, 0.5}, dist.Normal(-1, 0.1), dist.Normal(1, 0.1)))
	values := must.Get(pathfinder(t, m, optimize.Options{Paths: 20, Draws: 100}).Draws.Values("x"))
	sides := map[float64]bool{}
	for _, x := range values {
		sides[math.Round(x)] = true
	}
	assert.Equal(t, map[float64]bool{-1: true, 1: true}, sides)
}

func TestPathfinderSaysWhenItFails(t *testing.T) {
	m := model.New()
	m.Param("x", dist.Cauchy(0, 1), model.Size(10))
	a, err := optimize.Pathfinder(t.Context(), m, optimize.Options{Draws: 50})
	require.ErrorIs(t, err, optimize.ErrUnreliable)
	assert.Greater(t, a.ParetoK, 0.7)
	assert.Equal(t, 50, a.Draws.Len())
}

func TestPathfinderGivesNoWeightBeyondAWall(t *testing.T) {
	m := model.FromFunc("x", 1, func(x, gradient []float64) float64 {
		if x[0] > 1 {
			return math.Inf(-1)
		}
		gradient[0] = -x[0]
		return -x[0] * x[0] / 2
	})
	const hazard = 0.24197072451914337 / 0.8413447460685429 // φ(1)/Φ(1)
	var family mctest.Family
	family.Trace(pathfinder(t, m, optimize.Options{}).Draws, "x[0]", mctest.Reference{Mean: -hazard, SD: math.Sqrt(1 - hazard - hazard*hazard)})
	assert.NoError(t, family.Err())
}

func TestPathfinderRepeatsAndRefuses(t *testing.T) {
	m := measured(dist.Normal(0, 1), 1, 2)
	assert.Equal(t, pathfinder(t, m, optimize.Options{Seed: 3, Draws: 9}), pathfinder(t, m, optimize.Options{Seed: 3, Draws: 9}))
	for want, options := range map[string]optimize.Options{
		"Paths is -1":     {Paths: -1},
		"memory":          {Paths: math.MaxInt},
		"not a parameter": {Start: map[string][]float64{"other": {1}}},
	} {
		_, err := optimize.Pathfinder(t.Context(), m, options)
		assert.ErrorContains(t, err, want)
	}
	for _, evaluation := range []int{10, 2000} {
		ctx, cancel := context.WithCancel(t.Context())
		m, _ := interrupted(evaluation, cancel)
		_, err := optimize.Pathfinder(ctx, m, optimize.Options{})
		assert.ErrorIs(t, err, context.Canceled)
	}
}
