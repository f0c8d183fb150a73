package model_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

func groupedByCity(priorSD float64) *model.Model {
	m := model.New()
	cities := m.Dim("city", []string{"Kyoto", "Lima"})
	city, x := m.Index("city_of", cities, []int{0, 1, 1}), m.Matrix("x", mat.NewDense(3, 2, []float64{1, 2, 3, 4, 5, 6}))
	mean := m.Param("level", dist.Normal(0, priorSD), cities).Gather(city).Add(x.MatMul(m.Param("b", dist.Normal(0, 1), model.Size(2))))
	y := m.Observe("y", dist.Normal(mean, 1), []float64{1, math.NaN(), 3}, model.ImputeMissing())
	m.Derived("residual", y.Sub(mean))
	return m
}

func TestFingerprintChangesOnlyWhereTheModelDoes(t *testing.T) {
	base := groupedByCity(1)
	want, _ := must.Get(base.Definition()).Fingerprint()
	for changed, m := range map[string]*model.Model{
		`[]`:                  groupedByCity(1).With(model.Set("city_of", []int{0, 1, 1})),
		`[prior of "level"]`:  groupedByCity(2),
		`[index "city_of"]`:   base.With(model.Set("city_of", []int{0, 1, 0})),
		`[dimension "city"]`:  base.With(model.Set("city", []string{"Kyoto", "Oslo"})),
		`[data "x"]`:          base.With(model.Set("x", mat.NewDense(3, 2, nil))),
		`[observed data "y"]`: base.With(model.Set("y", []float64{1, math.NaN(), math.Nextafter(3, 4)})),
	} {
		got, _ := must.Get(m.Definition()).Fingerprint()
		require.Len(t, got, len(want))
		var parts []string
		for i := range got {
			if got[i] != want[i] {
				parts = append(parts, got[i].Part)
			}
		}
		assert.Equal(t, changed, fmt.Sprint(parts))
	}
}

func TestInputsFollowRebinding(t *testing.T) {
	observed, constant, err := must.Get(groupedByCity(1).With(model.Set("city_of", []int{1, 0, 0})).Definition()).Data()
	require.NoError(t, err)
	assert.Equal(t, "[{y [{ 3 [] false}] [1 NaN 3] false}]", fmt.Sprint(observed))
	assert.Equal(t, "[{city_of [{ 3 [] false}] [1 0 0] true} {x [{ 3 [] false} { 2 [] false}] [1 2 3 4 5 6] false}]", fmt.Sprint(constant))
}

func TestAnArrayIsStoredWithItsLabels(t *testing.T) {
	m := model.New()
	k := m.Dim("k", []string{"a", "b"})
	m.Param("x", dist.MvNormal(0, m.Array("cov", []float64{2, 1, 1, 2}, k, k)))
	_, constant, err := must.Get(m.Definition()).Data()
	require.NoError(t, err)
	assert.Equal(t, "[{cov [{k 2 [a b] false} {k 2 [a b] false}] [2 1 1 2] false}]", fmt.Sprint(constant))
	assert.NoError(t, mcmc.Prepare(m, t.TempDir()+"/fit", mcmc.Options{}))
}

func TestFingerprintSeesInsideCombinators(t *testing.T) {
	type law = dist.Distribution
	halves, other := []float64{0.5, 0.5}, dist.Normal(0, 2)
	for name, combine := range map[string]func(law) law{
		"truncated": func(d law) law { return dist.Truncated(d, 0, 5) },
		"censored":  func(d law) law { return dist.Censored(d, 0, 5) },
		"bounded":   func(d law) law { return dist.Bounded(d, 0, 5) },
		"inflated":  func(d law) law { return dist.ZeroInflated(0.5, d) },
		"ordered":   dist.Ordered,
		"nested":    func(d law) law { return dist.Mixture(halves, other, dist.Truncated(d, 0, 5)) },
		"walk":      func(d law) law { return dist.GaussianRandomWalk(0, 1, d) },
		"AR":        func(d law) law { return dist.AR(0, []float64{0.5}, 1, d) },
		"hidden": func(d law) law {
			return dist.HiddenMarkov(halves, autodiff.ConstArray([]float64{0.9, 0.1, 0.1, 0.9}, 2, 2), other, d)
		},
	} {
		digests := func(inner law) any {
			m := model.New()
			m.Param("mu", other)
			m.Observe("y", combine(inner), []float64{0.5, 1, 2})
			sums, _ := must.Get(m.Definition()).Fingerprint()
			return sums
		}
		assert.Equal(t, digests(dist.Normal(0, 1)), digests(dist.Normal(0, 1)), name)
		assert.NotEqual(t, digests(dist.Normal(0, 1)), digests(dist.Cauchy(0, 1)), name)
	}
}
