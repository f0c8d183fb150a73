package mcmc_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

func sumOfTwo(prior dist.Distribution) *model.Model {
	m := model.New()
	m.Observe("y", dist.Normal(m.Param("a", prior).Add(m.Param("b", prior)), m.Param("sigma", dist.HalfNormal(1))),
		[]float64{0.3, 1.2, -0.4, 0.8, 2.1, 0.9})
	return m
}

func interceptBesideEveryLevel(levels int) *model.Model {
	r, group, y := stream.New(1, 0), make([]int, 40*levels), make([]float64, 40*levels)
	for i := range group {
		group[i], y[i] = i%levels, float64(r.IntN(2))
	}
	m := model.New()
	intercept, level := m.Param("intercept", dist.Flat()), m.Param("level", dist.Flat(), model.Size(levels))
	m.Observe("y", dist.BernoulliLogit(intercept.Add(level.Gather(autodiff.Const(group)))), y)
	return m
}

func countsWithASlope() *model.Model {
	m := model.New()
	trend := m.Param("slope", dist.Normal(0, 1)).Mul(autodiff.Const([]float64{-1, -0.5, 0, 0.5, 1}))
	m.Observe("y", dist.PoissonLog(trend.Add(m.Param("c", dist.Flat())).Add(m.Param("d", dist.Flat()))), []float64{2, 5, 3, 8, 7})
	return m
}

func TestARidgeWithoutEndIsNamed(t *testing.T) {
	for want, m := range map[string]*model.Model{
		"when a and b move together":                 sumOfTwo(dist.Flat()),
		"when intercept, level[0] and level[1] move": interceptBesideEveryLevel(2),
		"when c and d move together":                 countsWithASlope(),
		"level[3] and 26 more move":                  interceptBesideEveryLevel(30),
	} {
		for seed := range uint64(3) {
			_, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed})
			assert.ErrorIs(t, err, mcmc.ErrImproper)
			assert.ErrorContains(t, err, want)
		}
	}
}

// This ridge is 1e12 times as long as it is wide, which may be too much to sample.
func TestAVeryThinRidgeIsNotCalledImproper(t *testing.T) {
	m := model.New()
	sum := m.Param("a", dist.Normal(0, 1e3)).Add(m.Param("b", dist.Normal(0, 1e3)))
	m.Observe("y", dist.Normal(sum, 1e-9), []float64{2e-9})
	_, err := mcmc.Sample(t.Context(), m, mcmc.Options{Draws: 50})
	assert.NotErrorIs(t, err, mcmc.ErrImproper)
}

func TestALongRidgeThatEndsIsProper(t *testing.T) {
	for _, prior := range []dist.Distribution{dist.Normal(0, 1e5), dist.StudentT(5, 0, 1e4)} {
		_, err := mcmc.Sample(t.Context(), sumOfTwo(prior), mcmc.Options{})
		assert.NoError(t, err)
	}
}
