package mcmc_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

// A mode is a round normal.
type mode struct{ centre, sd, logMass float64 }

// separateModes has modes so far apart that the density is that of the nearest.
func separateModes(dim int, modes ...mode) *model.Model {
	return model.FromFunc("x", dim, func(x, gradient []float64) float64 {
		best := math.Inf(-1)
		for _, m := range modes {
			level := m.logMass
			for _, v := range x {
				level -= (v-m.centre)*(v-m.centre)/(2*m.sd*m.sd) + math.Log(m.sd)
			}
			if level > best {
				best = level
				for i, v := range x {
					gradient[i] = (m.centre - v) / (m.sd * m.sd)
				}
			}
		}
		return best
	})
}

// withEmptyMode has all its mass around 100, but any start near the origin leads to 0.
func withEmptyMode() *model.Model { return separateModes(2, mode{0, 1, -80}, mode{100, 1, 0}) }

var strandedStarts = []values{{"x": {0, 0}}, {"x": {99, 99}}, {"x": {1, -1}}}

func restarts(t *testing.T, m *model.Model, options mcmc.Options) (counts []int, err error) {
	tr, err := mcmc.Sample(t.Context(), m, options)
	for _, work := range tr.Work() {
		counts = append(counts, work.Restarts)
	}
	return counts, err
}

func TestStrandedChainsAreRestarted(t *testing.T) {
	useCores(t, 3)
	options := mcmc.Options{Chains: 3, ChainStarts: strandedStarts, Workers: 1}
	tr := inMemory(t, withEmptyMode(), options)
	var family mctest.Family
	family.Trace(tr, "x[1]", mctest.Reference{Mean: 100, SD: 1})
	assert.NoError(t, family.Err())
	for options.Workers = 2; options.Workers <= 3; options.Workers++ {
		tracetest.RequireSame(t, tr, inMemory(t, withEmptyMode(), options))
	}
	counts, _ := restarts(t, withEmptyMode(), options)
	assert.Equal(t, []int{1, 0, 1}, counts)

	counts, err := restarts(t, separateModes(2, mode{0, 1, 0}, mode{100, 1, -80}), options)
	require.NoError(t, err)
	assert.Equal(t, []int{0, 1, 0}, counts)
}

func TestAStrandedChainRestartsBeforeItDraws(t *testing.T) {
	options := mcmc.Options{Chains: 3, ChainStarts: strandedStarts, Workers: 1}
	options.Progress = func(p mcmc.Progress) {
		if p.Chain == 0 && p.Restarts == 0 {
			assert.Zero(t, p.Draws)
		}
	}
	inMemory(t, withEmptyMode(), options)
}

func TestATallModeWithNoMassIsLeft(t *testing.T) {
	m := separateModes(10, mode{0, 0.1, -12}, mode{30, 2, 0})
	starts := []values{{"x": slices.Repeat([]float64{0.01}, 10)}, {"x": slices.Repeat([]float64{29}, 10)}}
	counts, err := restarts(t, m, mcmc.Options{Chains: 2, ChainStarts: starts})
	require.NoError(t, err)
	assert.Equal(t, []int{1, 0}, counts)
}

func TestModesThatMayHoldMassAreReported(t *testing.T) {
	const dim = 20
	starts := []values{{"x": slices.Repeat([]float64{0.001}, dim)}, {"x": slices.Repeat([]float64{1e4}, dim)}}
	for name, m := range map[string]*model.Model{
		"equal":                   separateModes(dim, mode{0, 1, 0}, mode{1e4, 1, 0}),
		"one in a thousand":       separateModes(dim, mode{0, 1, 0}, mode{1e4, 1, -7}),
		"as heavy, but far lower": separateModes(dim, mode{0, 0.01, 0}, mode{1e4, 100, 0}), // by 184
	} {
		for seed := range uint64(5) {
			counts, err := restarts(t, m, mcmc.Options{Chains: 2, Draws: 300, Seed: seed, ChainStarts: starts})
			assert.Equal(t, []int{0, 0}, counts, name)
			require.ErrorIs(t, err, mcmc.ErrUnreliable, name)
			assert.Regexp(t, `separate modes in x\[\d+\], .* with chain 0 in one and chain 1 in another`, err.Error(), name)
		}
	}
}

func TestOneModeIsLeftAlone(t *testing.T) {
	ridge := model.New()
	ridge.Observe("y", dist.Normal(ridge.Param("a", dist.Flat()).Add(ridge.Param("b", dist.Flat())), 1), []float64{1})
	funnel := model.New()
	funnel.Param("x", dist.Normal(0, funnel.Param("v", dist.Normal(0, 3)).Scale(0.5).Exp()), model.Size(9))
	for _, m := range []*model.Model{schoolsAsWritten(), funnel, ridge} {
		for seed := range uint64(5) {
			counts, err := restarts(t, m, mcmc.Options{Draws: 100, Seed: seed, MaxDepth: 6, Warmup: 300})
			assert.Equal(t, []int{0, 0, 0, 0}, counts)
			assert.NotContains(t, fmt.Sprint(err), "separate modes")
		}
	}
}

// At a random start the variances span fifty orders of magnitude, and the effects' factor has no digits left.
func TestNoChainStartsWhereItsFactorIsSpoilt(t *testing.T) {
	const rows, groups = 120, 6
	score, group, y := make([]float64, rows), make([]int, rows), make([]float64, rows)
	for n := range rows {
		score[n], group[n] = 30*math.Sin(float64(n)), n%groups
		y[n] = 0.02*score[n] + math.Cos(float64(7*n))
	}
	m := model.New()
	x, spread := m.Data("score", score), m.Param("spread", dist.HalfNormal(1))
	level := m.Param("level", dist.Normal(0, spread), model.Size(groups)).Gather(m.Index("group", model.Size(groups), group))
	mean := level.Add(m.Param("slope", dist.Normal(0, 100)).Mul(x)).Add(m.Param("curve", dist.Normal(0, 100)).Mul(x.Square()))
	mean = mean.Add(m.Param("intercept", dist.Normal(0, 100)))
	m.Observe("y", dist.Normal(mean, m.Param("fan", dist.Normal(0, 100)).Mul(x).Exp()), y)
	for seed := range uint64(10) {
		tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Seed: seed, Draws: 200})
		require.NoError(t, err)
		for _, work := range tr.Work() {
			assert.Less(t, work.WarmupGradients, 5000)
			assert.Zero(t, work.Restarts)
		}
	}
}
