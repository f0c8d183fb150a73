package mctest_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// standardNormal returns four AR(1) chains with mean 0 and sd 1.
func standardNormal(seed uint64, coefficient float64) [][]float64 {
	rng := rand.New(rand.NewPCG(seed, 0))
	chains := make([][]float64, 4)
	for c := range chains {
		x := rng.NormFloat64()
		for range 1000 {
			x = coefficient*x + math.Sqrt(1-coefficient*coefficient)*rng.NormFloat64()
			chains[c] = append(chains[c], x)
		}
	}
	return chains
}

func TestRightAnswersPassHoweverMany(t *testing.T) {
	var f mctest.Family
	for seed := range uint64(200) {
		f.Chains("x", standardNormal(seed, 0.5), mctest.Reference{SD: 1})
	}
	assert.NoError(t, f.Err())
	assert.Greater(t, f.Worst(), 2.0, "the MCSEs are too generous")
}

func TestWrongAnswersFailUnlessTheReferenceIsAsRough(t *testing.T) {
	tr, err := trace.FromChains(map[string][][]float64{"x": standardNormal(1, 0)})
	require.NoError(t, err)
	compare := func(want mctest.Reference) error {
		var f mctest.Family
		f.Trace(tr, "x", want)
		return f.Err()
	}
	assert.ErrorContains(t, compare(mctest.Reference{Mean: 0.15, SD: 1}), "mean of x")
	assert.ErrorContains(t, compare(mctest.Reference{SD: 1.1}), "sd of x")
	assert.ErrorContains(t, compare(mctest.Reference{SD: math.NaN()}), "sd of x")
	assert.ErrorContains(t, compare(mctest.Reference{SD: 1, MCSESD: math.Inf(1)}), "infinite MCSE")
	assert.NoError(t, compare(mctest.Reference{Mean: 0.15, SD: 1.1, MCSEMean: 0.1, MCSESD: 0.1}))
}

func TestWeakEvidenceFails(t *testing.T) {
	for want, add := range map[string]func(*mctest.Family){
		"nothing was compared":   func(*mctest.Family) {},
		"want at least 200":      func(f *mctest.Family) { f.Mean("x", standardNormal(1, 0.99), 0, 0) },
		"x: all draws are equal": func(f *mctest.Family) { f.Mean("x", [][]float64{{0, 0, 0, 0}}, 0, 0) },
		"the trace is nil":       func(f *mctest.Family) { f.Trace(nil, "x", mctest.Reference{}) },
	} {
		var f mctest.Family
		add(&f)
		assert.ErrorContains(t, f.Err(), want)
	}
}

func TestBoundIsBonferroni(t *testing.T) {
	var f mctest.Family
	f.Estimate("x", 3.5, 1, 0, 0)
	assert.InDelta(t, 3.290527, f.Bound(), 1e-6) // the normal quantile at 1 - 0.0005
	assert.Error(t, f.Err())
	for range 9 {
		f.Estimate("exact", 1, 0, 1, 0)
	}
	assert.InDelta(t, 3.890592, f.Bound(), 1e-6) // and at 1 - 0.00005
	assert.NoError(t, f.Err())
}
