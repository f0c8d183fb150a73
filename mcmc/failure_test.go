package mcmc_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

type values = map[string][]float64

func standardNormal(x, gradient []float64) (logDensity float64) {
	for i, v := range x {
		gradient[i] = -v
		logDensity -= v * v / 2
	}
	return logDensity
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, options := range map[string]mcmc.Options{
		"Draws is -1":                  {Draws: -1},
		"Chains is -2":                 {Chains: -2},
		"Workers is -1":                {Workers: -1},
		"Warmup is -5":                 {Warmup: -5},
		"MaxDepth is 21":               {MaxDepth: 21},
		"TargetAccept is 1":            {TargetAccept: 1},
		"TargetAccept is NaN":          {TargetAccept: math.NaN()},
		"TargetESS is NaN":             {TargetESS: math.NaN()},
		"TimeBudget is -1":             {TimeBudget: -1},
		"needs a TargetESS or a Time":  {MaxDraws: 5000},
		"under the 1000 of Draws":      {MaxDraws: 5, TargetESS: 100},
		"StepSize is NaN":              {StepSize: math.NaN()},
		"Thin is -2":                   {Thin: -2},
		`"tau" in Record`:              {Record: []string{"tau"}},
		"InverseMetric has 2 elements": {InverseMetric: []float64{1, 1}},
		"give one or the other":        {InverseMetric: []float64{1, 1, 1}, Metric: mcmc.Dense},
		"TextbookNUTS has a Diagonal":  {Sampler: mcmc.TextbookNUTS, Metric: mcmc.LowRank},
		"no Sampler 7":                 {Sampler: 7},
		"no Metric -1":                 {Metric: -1},
		"needs Sampler: HMC":           {Steps: 3},
		"needs a MaxDepth above 10":    {Steps: 2000, Sampler: mcmc.HMC},
		"1 entries for 4 chains":       {ChainStarts: []values{{}}},
		"2000000000 chains":            {Chains: 2e9},
		`"tau", which is not a param`:  {Start: values{"tau": {1}}},
		`2 values are given for "slop`: {Start: values{"slope": {1, 2}}},
		`"sigma" is outside`:           {Start: values{"sigma": {-1}}},
	} {
		tr, err := mcmc.Sample(t.Context(), line(dist.Flat(), 1), options)
		assert.ErrorContains(t, err, want)
		assert.Zero(t, tr.Len())
	}
}

func TestBadArgumentsAreErrors(t *testing.T) {
	_, err := mcmc.Sample(t.Context(), nil, mcmc.Options{})
	assert.ErrorContains(t, err, "nil")
	_, err = mcmc.Sample(t.Context(), model.New(), mcmc.Options{})
	assert.ErrorContains(t, err, "no parameters")
	var none context.Context
	_, err = mcmc.SampleFunc(none, 1, standardNormal, mcmc.Options{})
	assert.ErrorContains(t, err, "context is nil")
	_, err = mcmc.SampleFunc(t.Context(), 0, standardNormal, mcmc.Options{})
	assert.Error(t, err)
	_, err = mcmc.SampleFunc(t.Context(), 1, nil, mcmc.Options{})
	assert.Error(t, err)
	_, err = mcmc.SampleFunc(t.Context(), 20_000, standardNormal, mcmc.Options{Metric: mcmc.Dense})
	assert.ErrorContains(t, err, "dense metric")
}

func TestBadStartsAreRetried(t *testing.T) {
	gamma := func(x, gradient []float64) float64 { // shape 20; NaN below zero
		gradient[0] = 19/x[0] - 1
		return 19*math.Log(x[0]) - x[0]
	}
	tr, err := mcmc.SampleFunc(t.Context(), 1, gamma, mcmc.Options{Chains: 8})
	require.NoError(t, err)
	var family mctest.Family
	family.Trace(tr, "x[0]", mctest.Reference{Mean: 20, SD: math.Sqrt(20)})
	assert.NoError(t, family.Err())
}

func TestChainsThatFailAlikeAtDifferentPointsGiveOneMessage(t *testing.T) {
	m := model.New()
	m.Param("b", dist.Normal(0, m.Param("a", dist.HalfNormal(1)).Neg()))
	_, err := mcmc.Sample(t.Context(), m, mcmc.Options{})
	require.ErrorContains(t, err, "no finite starting point")
	assert.NotContains(t, err.Error(), "\n")
}

func TestNoFiniteStartNamesTheTermAndWhatFailed(t *testing.T) {
	m := model.New()
	mu := m.Param("mu", dist.Normal(0, 1))
	m.AddLogLikelihood("penalty", mu.Abs().Shift(1).Neg().Log())
	_, err := mcmc.Sample(t.Context(), m, mcmc.Options{})
	assert.ErrorContains(t, err, "no finite starting point")
	assert.ErrorContains(t, err, `"penalty"`)
	assert.NotContains(t, err.Error(), "gradient")

	_, err = mcmc.SampleFunc(t.Context(), 1, func(_, gradient []float64) float64 {
		gradient[0] = math.NaN()
		return 0
	}, mcmc.Options{})
	assert.ErrorContains(t, err, "gradient")
}

func TestImproperPosteriorsAreNamedPromptly(t *testing.T) {
	for name, build := range map[string]func(m *model.Model, loose model.Expr){
		"ignored": func(*model.Model, model.Expr) {},
		"one-sided": func(m *model.Model, loose model.Expr) {
			m.Observe("y", dist.BernoulliLogit(loose), []float64{1})
		},
		"rising": func(m *model.Model, loose model.Expr) { m.AddLogLikelihood("slope", loose.Neg()) },
		"separated": func(m *model.Model, loose model.Expr) {
			m.Observe("y", dist.BernoulliLogit(loose.Mul(m.Data("x", []float64{-2, -1, 1, 3}))), []float64{0, 0, 1, 1})
		},
	} {
		m := model.New()
		m.Param("tame", dist.Normal(0, 1))
		build(m, m.Param("loose", dist.Flat()))
		tr, err := mcmc.Sample(t.Context(), m, mcmc.Options{Chains: 20})
		require.ErrorIs(t, err, mcmc.ErrImproper, name)
		assert.ErrorContains(t, err, "as loose moves off", name)
		for _, work := range tr.Work() {
			assert.Less(t, work.WarmupGradients+work.SamplingGradients, 5000, name)
		}
	}
}

func TestWideProperPosteriorsAreNotCalledImproper(t *testing.T) {
	m := model.New()
	m.Param("wide", dist.Normal(1e12, 1e12))
	m.Param("heavy", dist.HalfCauchy(1e12))
	_, err := mcmc.Sample(t.Context(), m, mcmc.Options{})
	assert.NoError(t, err)
}

// twoModes has equal modes at ±20, which no chain crosses between.
func twoModes(x, gradient []float64) float64 {
	away := x[0] - math.Copysign(20, x[0])
	gradient[0] = -away
	return -away * away / 2
}

func TestGrossFailureComesWithItsDraws(t *testing.T) {
	tr, err := mcmc.SampleFunc(t.Context(), 1, twoModes, mcmc.Options{
		Chains: 3, Start: values{"x": {19}}, ChainStarts: []values{nil, {"x": {-19}}, nil},
	})
	require.ErrorIs(t, err, mcmc.ErrUnreliable)
	assert.ErrorContains(t, err, "x[0]")
	chains, err := tr.Chains("x[0]")
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{20, -20, 20}, []float64{chains[0][999], chains[1][999], chains[2][999]}, 6)

	tr, err = mcmc.SampleFunc(t.Context(), 1, standardNormal, mcmc.Options{Draws: 3})
	assert.ErrorIs(t, err, mcmc.ErrUnreliable)
	assert.Equal(t, 12, tr.Len())
}

func TestOneFailingChainLeavesTheOthers(t *testing.T) {
	broken := errors.New("broken")
	for name, fail := range map[string]func(){"panic: broken": func() { panic(broken) }, "goroutine": runtime.Goexit} {
		density := func(x, gradient []float64) float64 {
			if x[0] == 1234 {
				fail()
			}
			return standardNormal(x, gradient)
		}
		tr, err := mcmc.SampleFunc(t.Context(), 1, density, mcmc.Options{Chains: 3, Workers: 1, ChainStarts: []values{nil, {"x": {1234}}, nil}})
		assert.ErrorContains(t, err, "chain 1: ")
		assert.ErrorContains(t, err, name)
		assert.Equal(t, []int{1000, 0, 1000}, tr.Lengths())
		assert.True(t, tr.Incomplete())

		options := mcmc.Options{Chains: 2, Draws: 1500, TimeBudget: time.Hour, ChainStarts: []values{{"x": {1234}}, nil}}
		s, err := mcmc.SampleTo(t.Context(), model.FromFunc("x", 1, density), storePath(t), options)
		assert.ErrorContains(t, err, name)
		assert.Equal(t, []int{0, 1500}, s.Lengths())
	}

	tr, err := mcmc.SampleFunc(t.Context(), 1, standardNormal, mcmc.Options{Workers: 1, Progress: func(p mcmc.Progress) {
		if p.Draws == 7 {
			panic(broken)
		}
	}})
	assert.ErrorIs(t, err, broken)
	panicked, ok := errors.AsType[*mcmc.PanicError](err)
	require.True(t, ok)
	assert.Contains(t, string(panicked.Stack), "failure_test.go")
	assert.Equal(t, []int{7, 1000, 1000, 1000}, tr.Lengths())
}
