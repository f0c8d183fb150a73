package diagnostics_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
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
	assert.Zero(t, findingOf(measured(t, dist.Normal(0, 1), 0.5, y), diagnostics.PriorConflict))
}

// A wide prior on sigma lets all of y pass for noise, with no conflict to show it.
func TestUnitCoefficientsThatLearntNothingAreNamed(t *testing.T) {
	m := model.New()
	beta := m.Param("beta", dist.Normal(0, 1), model.Size(3))
	mean := beta.Gather(m.Data("group", []float64{0, 1, 2, 0, 1, 2, 0, 1}))
	m.Observe("y", dist.Normal(mean, m.Param("sigma", dist.HalfNormal(1000))), []float64{311, 122, 243, 248, 91, 281, 142, 295})
	assert.Len(t, findingOf(summarizeFit(t, m, mcmc.Options{Seed: 1}), diagnostics.Uncontracted).Variables, 3)
}

func TestAConflictIsFoundAboutAnyLocation(t *testing.T) {
	y := slices.Repeat([]float64{50}, 100)
	y[7] = 44
	f := findingOf(measured(t, dist.Normal(50, 1), 0.5, y), diagnostics.PriorConflict)
	assert.Equal(t, []string{"beta[7]"}, f.Variables)
	assert.Contains(t, f.Message, "would put it lower")
}

// With one variable, all the priors together are its own.
func TestUnitPriorsOfCoefficientsAreScaledLikeAnyOther(t *testing.T) {
	for _, prior := range []dist.Distribution{dist.Normal(0, 1), dist.Normal(0, 1.0001), dist.Uniform(-math.Sqrt(3), math.Sqrt(3))} {
		s := measured(t, prior, 1, []float64{1.5, -1, 2})
		for _, element := range s.Sensitivities {
			assert.InDelta(t, element.OwnPrior, element.Prior, 1e-9)
		}
		assert.Equal(t, prior.Name() == "Normal", findingOf(s, diagnostics.InformativePrior).Kind != "")
	}
}

// firstRelease hides what the stores of the first release do not say of their priors.
type firstRelease struct{ *trace.Trace }

func (r firstRelease) Priors() (priors []trace.Prior) {
	for _, p := range r.Trace.Priors() {
		priors = append(priors, trace.Prior{Name: p.Name, SD: p.SD})
	}
	return priors
}

func TestPriorsWithoutTheirFamiliesAreStillChecked(t *testing.T) {
	outlier := model.New()
	outlier.Observe("y", dist.Normal(outlier.Param("beta", dist.Normal(0, 2), model.Size(50)), 1), append(make([]float64, 49), 12))
	for _, m := range []*model.Model{outlier, hierarchy(false, 30, 3, 0.7, dist.HalfNormal(2.5))(rand.New(rand.NewPCG(1, 1)))} {
		tr := must.Get(mcmc.Sample(t.Context(), m, mcmc.Options{}))
		path := filepath.Join(t.TempDir(), "fit")
		require.NoError(t, store.Save(path, firstRelease{tr}, store.Options{}))
		old := must.Get(store.Load(path))
		require.Empty(t, old.Priors()[0].Family)
		assert.Equal(t, diagnostics.Summarize(tr).Findings, diagnostics.Summarize(old).Findings)
	}
}
