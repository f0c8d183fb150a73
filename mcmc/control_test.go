package mcmc_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func drawsOf(t *testing.T, tr *trace.Trace, name string) [][]float64 {
	t.Helper()
	chains, err := tr.Chains(name)
	require.NoError(t, err)
	return chains
}

func TestEveryControlKeepsThePosterior(t *testing.T) {
	m := model.New()
	rate := m.Param("rate", dist.Gamma(3, 2))
	m.Param("near", dist.Normal(rate, 1))
	var family mctest.Family
	for _, options := range []mcmc.Options{
		{Sampler: mcmc.TextbookNUTS},
		{Sampler: mcmc.TextbookNUTS, Metric: mcmc.Dense, Warmup: 300},
		{AsWritten: true},
		{StepSize: 0.4},
		{InverseMetric: []float64{0.4, 2}},
		{InverseMetric: []float64{0.4, 0.5, 0.5, 2}, StepSize: 0.6, Sampler: mcmc.HMC, Steps: 3},
	} {
		tr := inMemory(t, m, options)
		family.Trace(tr, "rate", mctest.Reference{Mean: 1.5, SD: math.Sqrt(0.75)})
		family.Trace(tr, "near", mctest.Reference{Mean: 1.5, SD: math.Sqrt(1.75)})
		if stats, _ := tr.Stats(0); options.StepSize > 0 {
			assert.Equal(t, options.StepSize, stats[999].StepSize)
		}
	}
	assert.NoError(t, family.Err())
}

// Every account of centred eight schools has textbook NUTS diverge on it.
func TestTheTextbookPresetHasNoSafeguards(t *testing.T) {
	tr, _ := mcmc.Sample(t.Context(), schoolsAsWritten(), mcmc.Options{Sampler: mcmc.TextbookNUTS})
	assert.Greater(t, diagnostics.Divergences(tr), 10)
	for _, work := range tr.Work() {
		assert.Equal(t, 1000, work.WarmupIterations)
	}
	assert.Zero(t, diagnostics.Divergences(inMemory(t, schoolsAsWritten(), mcmc.Options{})))
}

func TestTheLogDensityIsThatOfTheModelAsWritten(t *testing.T) {
	m := schoolsAsWritten()
	p, err := target.Of(m, target.AsWritten)
	require.NoError(t, err)
	tr := inMemory(t, m, mcmc.Options{Draws: 200, KeepWarmup: true})
	evaluator, position, gradient := p.NewEvaluator(), make([]float64, p.Dim()), make([]float64, p.Dim())
	check := func(d trace.Draw) error {
		err := p.Unconstrain(position, values{"mu": d.Values[:1], "tau": d.Values[1:2], "theta": d.Values[2:]})
		require.InDelta(t, evaluator.LogDensityGradient(position, gradient), d.Stats.LogDensity, 1e-6)
		return err
	}
	for chain := range tr.NumChains() {
		require.NoError(t, tr.EachDraw(chain, check))
		require.NoError(t, tr.Warmup().EachDraw(chain, check))
	}
}

func TestThinningKeepsTheLastOfEachRun(t *testing.T) {
	m := line(dist.Flat(), 1)
	all, thinned := inMemory(t, m, mcmc.Options{Draws: 600}), inMemory(t, m, mcmc.Options{Draws: 200, Thin: 3})
	assert.Equal(t, all.Work(), thinned.Work())
	all, err := all.Burn(2)
	require.NoError(t, err)
	all, err = all.Thin(3)
	require.NoError(t, err)
	assert.Equal(t, drawsOf(t, all, "slope"), drawsOf(t, thinned, "slope"))
}

func TestKeepingWarmupChangesNoDraw(t *testing.T) {
	m := schoolsAsWritten()
	plain, kept := inMemory(t, m, mcmc.Options{}), inMemory(t, m, mcmc.Options{KeepWarmup: true})
	tracetest.RequireSame(t, plain, kept)
	assert.Nil(t, plain.Warmup())
	for chain, tau := range drawsOf(t, kept.Warmup(), "tau") {
		assert.Len(t, tau, kept.Work()[chain].WarmupIterations)
		assert.Positive(t, tau[0])
	}
}

func TestOnlyChosenVariablesAreRecorded(t *testing.T) {
	m := model.New()
	mu := m.Param("mu", dist.Normal(0, 1))
	m.Derived("sum", m.Param("z", dist.Normal(mu, 1), model.Size(500)).Sum())
	m.Derived("unwanted", mu.Log())
	some := inMemory(t, m, mcmc.Options{Record: []string{"sum", "mu"}, MemoryLimit: 1 << 20})
	assert.Equal(t, 2, some.Width())
	all, _ := mcmc.Sample(t.Context(), m, mcmc.Options{})
	for _, name := range []string{"mu", "sum"} {
		assert.Equal(t, drawsOf(t, all, name), drawsOf(t, some, name))
	}
}
