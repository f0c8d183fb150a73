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

func TestLaplaceIsExactForANormalPosterior(t *testing.T) {
	// Far from x = 0 the intercept and slope have a correlation of 1 - 4e-11.
	const centre = 1e5
	m := model.New()
	x := m.Data("x", []float64{centre - 1, centre, centre + 1})
	a, b := m.Param("a", dist.Flat()), m.Param("b", dist.Flat())
	m.Observe("y", dist.Normal(a.Add(b.Mul(x)), 2), []float64{1, 5, 3})
	m.Derived("middle", a.Add(b.Scale(centre)))

	tr, err := optimize.Laplace(t.Context(), m, optimize.Options{Draws: 20_000})
	require.NoError(t, err)
	var family mctest.Family
	family.Trace(tr, "a", mctest.Reference{Mean: 3 - centre, SD: 2 * math.Sqrt(1.0/3+centre*centre/2)})
	family.Trace(tr, "b", mctest.Reference{Mean: 1, SD: math.Sqrt2})
	family.Trace(tr, "middle", mctest.Reference{Mean: 3, SD: 2 / math.Sqrt(3)})
	assert.NoError(t, family.Err())
}

// With the Jacobian, u = log sigma of a HalfNormal(3) has log density u - exp(2u)/18,
// whose mode is log 3 and whose curvature there is 2.
func TestLaplaceIncludesTheJacobian(t *testing.T) {
	m := model.New()
	m.Derived("u", m.Param("sigma", dist.HalfNormal(3)).Log())
	tr, err := optimize.Laplace(t.Context(), m, optimize.Options{Seed: 1})
	require.NoError(t, err)
	assert.Equal(t, []int{4000}, tr.Lengths())
	assert.False(t, tr.HasStats())
	var family mctest.Family
	family.Trace(tr, "u", mctest.Reference{Mean: math.Log(3), SD: math.Sqrt(0.5)})
	assert.NoError(t, family.Err())

	sigmas, err := tr.Values("sigma")
	require.NoError(t, err)
	logPriors, err := tr.LogPrior("sigma")
	require.NoError(t, err)
	assert.InDelta(t, math.Log(2/math.Pi)/2-math.Log(3)-sigmas[0]*sigmas[0]/18, logPriors[0][0], 1e-12)

	again, err := optimize.Laplace(t.Context(), m, optimize.Options{Seed: 1})
	require.NoError(t, err)
	same, err := again.Values("sigma")
	require.NoError(t, err)
	assert.Equal(t, sigmas, same)
}

// A random walk has more coordinates here than the search measures a Hessian for.
func TestLaplaceOfALongRandomWalk(t *testing.T) {
	const n = 200
	m := model.New()
	walk := m.Param("walk", dist.Flat(), model.Size(n))
	m.Observe("start", dist.Normal(walk.At(0), 1), []float64{1})
	m.Observe("steps", dist.Normal(walk.Slice(1, n).Sub(walk.Slice(0, n-1)).Shift(-1), 1), make([]float64, n-1))
	tr, err := optimize.Laplace(t.Context(), m, optimize.Options{Draws: 2000})
	require.NoError(t, err)
	var family mctest.Family
	family.Trace(tr, "walk[0]", mctest.Reference{Mean: 1, SD: 1})
	family.Trace(tr, "walk[99]", mctest.Reference{Mean: 100, SD: 10})
	family.Trace(tr, "walk[199]", mctest.Reference{Mean: n, SD: math.Sqrt(n)})
	assert.NoError(t, family.Err())
}

func TestLaplaceRefusals(t *testing.T) {
	for want, build := range map[string]func(m *model.Model){
		"at most 2000":           func(m *model.Model) { m.Param("x", dist.Normal(0, 1), model.Size(2001)) },
		"level along x":          func(m *model.Model) { m.Param("x", dist.Flat()) },
		"x the density has a":    func(m *model.Model) { m.AddLogPrior("corner", m.Param("x", dist.Flat()).Shift(-1).Abs().Neg()) },
		"needs a smooth peak, b": func(m *model.Model) { m.AddLogPrior("top", m.Param("x", dist.Flat()).Square().Square().Neg()) },
	} {
		m := model.New()
		build(m)
		tr, err := optimize.Laplace(t.Context(), m, optimize.Options{})
		assert.Nil(t, tr, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestLaplaceHonoursTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	m, _ := interrupted(30, cancel)
	_, err := optimize.Laplace(ctx, m, optimize.Options{})
	assert.ErrorIs(t, err, context.Canceled)
}
