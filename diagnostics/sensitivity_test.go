package diagnostics

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// arvizChecks is testdata/arviz_checks.json, made by arviz_checks.py.
type arvizChecks struct {
	Sensitivities []struct {
		Chains            [][]float64
		Prior, Likelihood float64
	}
	Models []struct {
		Name         string
		LOO, WAIC    [3]float64 // elpd, its standard error, effective parameters
		Pointwise, K []float64
		Compared     [4]float64 // rank, difference, its standard error, weight
		Beta         [][][]float64
		Points       [][]float64
	}
}

func readArviZChecks(t *testing.T) (checks arvizChecks) {
	require.NoError(t, json.Unmarshal(must.Get(os.ReadFile("testdata/arviz_checks.json")), &checks))
	require.NotEmpty(t, checks.Sensitivities)
	return checks
}

// ArviZ takes a difference over powers of 1 ± 0.0001, where Kurumi takes the limit.
func TestSensitivitiesAgreeWithArviZ(t *testing.T) {
	for _, c := range readArviZChecks(t).Sensitivities {
		rec := must.Get(trace.NewRecorder(trace.Layout{
			Variables: []trace.Variable{{Name: "x"}}, Priors: []trace.Prior{{Name: "x", SD: []float64{2}}},
			Chains: len(c.Chains), Draws: len(c.Chains[0]), HasStats: true,
		}))
		for k, chain := range c.Chains {
			for _, x := range chain {
				require.NoError(t, rec.Chain(k).Append([]float64{x}, []float64{-x * x / 8}, trace.Stats{LogLikelihood: -math.Abs(x - 1)}))
			}
		}
		s := Summarize(rec.Trace())
		assert.InEpsilon(t, c.Prior, s.Sensitivities[0].Prior, 1e-3)
		assert.InEpsilon(t, c.Likelihood, s.Sensitivities[0].Likelihood, 1e-3)
		assert.InDelta(t, 1-s.Rows[0].SD*s.Rows[0].SD/4, s.Sensitivities[0].Contraction, 1e-12)
	}
}

// weaklyInformed has standard normal posteriors under Normal(0, 5) priors.
func weaklyInformed(size int) *trace.Trace {
	rec := must.Get(trace.NewRecorder(trace.Layout{
		Variables: []trace.Variable{vector("beta", size)}, Priors: []trace.Prior{{Name: "beta", SD: slices.Repeat([]float64{5}, size)}},
		Chains: 4, Draws: 1000, HasStats: true,
	}))
	rng, values := newRand(1), make([]float64, size)
	for i := range 4000 {
		squares := 0.0
		for j := range values {
			values[j] = 0.3*values[j] + math.Sqrt(0.91)*rng.NormFloat64()
			squares += values[j] * values[j]
		}
		logPrior := -squares/50 - float64(size)*math.Log(5*math.Sqrt(2*math.Pi))
		must.Get(0, rec.Chain(i/1000).Append(values, []float64{logPrior}, trace.Stats{LogLikelihood: -0.48 * squares, Energy: rng.NormFloat64()}))
	}
	return rec.Trace()
}

func TestNoiseAmongManyElementsRaisesNoFinding(t *testing.T) {
	assert.Empty(t, Summarize(weaklyInformed(500)).Findings)
}

func BenchmarkSummarizeWithPriors(b *testing.B) {
	for _, size := range []int{3, 10_000} {
		b.Run(fmt.Sprintf("parameters=%d", size), func(b *testing.B) {
			tr := weaklyInformed(size)
			for b.Loop() {
				Summarize(tr)
			}
		})
	}
}
