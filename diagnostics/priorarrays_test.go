package diagnostics_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

// measured observes each coefficient once, with known noise.
func measured(t *testing.T, prior dist.Distribution, noise float64, y []float64) diagnostics.Summary {
	m := model.New()
	m.Observe("y", dist.Normal(m.Param("beta", prior, model.Size(len(y))), noise), y)
	return summarizeFit(t, m, mcmc.Options{Seed: 1})
}

// The datum lies 5.4 sds from what the prior predicts, however many others agree with it.
func TestOneConflictIsNotLostInItsArray(t *testing.T) {
	for _, size := range []int{1, 3, 20, 100} {
		for _, scale := range []float64{1, 2.5} {
			y := make([]float64, size)
			y[0] = 6 * scale
			f := findingOf(measured(t, dist.Normal(0, scale), scale/2, y), diagnostics.PriorConflict)
			assert.Equal(t, []string{"beta[0]"}, f.Variables, "size %d, scale %v", size, scale)
			assert.Contains(t, f.Message, "would put it higher")
		}
	}
	y := slices.Concat([]float64{2.8, -2.8}, make([]float64, 18))
	assert.Empty(t, measured(t, dist.Normal(0, 1), 0.5, y).Findings)
}

// A wide prior on sigma lets all of y pass for noise, with no conflict to show it.
func TestUnitCoefficientsThatLearntNothingAreNamed(t *testing.T) {
	m := model.New()
	beta := m.Param("beta", dist.Normal(0, 1), model.Size(3))
	mean := beta.Gather(m.Data("group", []float64{0, 1, 2, 0, 1, 2, 0, 1}))
	m.Observe("y", dist.Normal(mean, m.Param("sigma", dist.HalfNormal(1000))), []float64{311, 122, 243, 248, 91, 281, 142, 295})
	assert.Len(t, findingOf(summarizeFit(t, m, mcmc.Options{Seed: 1}), diagnostics.Uncontracted).Variables, 3)
}
