package reliability_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

func TestImproperPosteriorsAreNamedForEverySeed(t *testing.T) {
	random := stream.New(1, 0)
	const rows = 60
	x, noisy, separated, alternate := mat.NewDense(rows, 3, nil), make([]float64, rows), make([]bool, rows), make([]int, rows)
	for i := range rows {
		x.SetRow(i, []float64{1, random.NormFloat64(), random.NormFloat64()})
		noisy[i], separated[i], alternate[i] = 3+random.NormFloat64(), x.At(i, 1)+x.At(i, 2) > 0.3, i%3
	}
	for name, declare := range map[string]func(m *model.Model){
		"sum": func(m *model.Model) {
			m.Observe("y", dist.Normal(m.Param("loose_a", dist.Flat()).Add(m.Param("loose_b", dist.Flat())), 1), noisy)
		},
		"sum with unknown noise": func(m *model.Model) {
			sigma := m.Param("sigma", dist.HalfNormal(1))
			m.Observe("y", dist.Normal(m.Param("loose", dist.Flat(), model.Size(2)).Sum(), sigma), noisy)
		},
		"intercept beside every level": func(m *model.Model) {
			groups := m.Dim("group", []string{"a", "b", "c"})
			level := m.Param("loose_level", dist.Flat(), groups).Gather(m.Index("group_of", groups, alternate))
			m.Observe("y", dist.BernoulliLogit(m.Param("loose_intercept", dist.Flat()).Add(level)), model.Floats(separated))
		},
		"separated by two columns": func(m *model.Model) {
			beta := m.Param("loose", dist.Flat(), model.Size(3))
			m.Observe("y", dist.BernoulliLogit(m.Matrix("x", x).MatMul(beta)), model.Floats(separated))
		},
		"separated but for ties": func(m *model.Model) {
			slope := m.Param("loose", dist.Flat()).Mul(m.Data("x", []float64{0, 0, 0, 0, 0, 0, 1, 1, 1}))
			m.Observe("y", dist.BernoulliLogit(m.Param("intercept", dist.Flat()).Add(slope)), []float64{0, 1, 0, 1, 1, 0, 1, 1, 1})
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := build(declare)
			for seed := range seeds(1) {
				_, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed})
				assert.ErrorContains(t, err, "loose", "seed %d", seed)
				assert.ErrorIs(t, err, mcmc.ErrImproper, "seed %d", seed)
			}
		})
	}
}

func TestTwoModesAreNeverHidden(t *testing.T) {
	m := build(prior(dist.Mixture([]float64{0.3, 0.7}, dist.Normal(-20, 1), dist.Normal(20, 1))))
	starts := []map[string][]float64{{"x": {-20}}, {"x": {20}}, {"x": {20}}, {"x": {20}}}
	for seed := range seeds(3) {
		_, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed, ChainStarts: starts})
		assert.ErrorIs(t, err, mcmc.ErrUnreliable, "seed %d", seed)
		assert.ErrorContains(t, err, "modes", "seed %d", seed)
	}
}

func TestFixedEntriesOfAFactorRaiseNoAlarm(t *testing.T) {
	m := model.New()
	factor := m.Param("factor", dist.LKJCholesky(2), model.Size(3, 3))
	m.Derived("correlation", factor.MatMul(factor.T())) // whose diagonal is 1 only to rounding
	for seed := range seeds(3) {
		tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed})
		require.NoError(t, err)
		for _, finding := range diagnostics.Summarize(tr).Findings {
			assert.NotRegexp(t, `\[0,0\]|factor\[0,|factor\[1,2\]|correlation\[(1,1|2,2)\]`, finding.Variables, "seed %d: %v", seed, finding)
		}
	}
}
