package diagnostics

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// columns is a Pointwise in memory, with a slice for each point.
type columns [][]float64

func (c columns) Variables() []trace.Variable { return []trace.Variable{vector("y", len(c))} }
func (c columns) Len() int                    { return len(c[0]) }

func (c columns) ReadColumns(dst [][]float64, first int) error {
	for j := range dst {
		copy(dst[j], c[first+j])
	}
	return nil
}

// bessel turns a standard error of ArviZ 0.23, whose variance divides by n, into that of R's loo.
func bessel(n int) float64 { return math.Sqrt(float64(n) / float64(n-1)) }

func TestPredictiveAccuracyMatchesArviZ(t *testing.T) {
	models, scores := readArviZChecks(t).Models, map[string]ELPD{}
	for _, c := range models {
		draws := map[string][][]float64{}
		for j, chains := range c.Beta {
			draws[string(rune('a'+j))] = chains
		}
		loo := must.Get(LOO(t.Context(), must.Get(trace.FromChains(draws)), columns(c.Points)))
		c.LOO[1] *= bessel(len(c.Points))
		c.WAIC[1] *= bessel(len(c.Points))
		assert.InDeltaSlice(t, c.LOO[:], []float64{loo.Estimate, loo.SE, loo.Parameters}, 1e-9)
		assert.InDeltaSlice(t, c.Pointwise, loo.Points, 1e-9)
		assert.InDeltaSlice(t, c.K, loo.ParetoK, 1e-9)
		waic := must.Get(WAIC(t.Context(), columns(c.Points)))
		assert.InDeltaSlice(t, c.WAIC[:], []float64{waic.Estimate, waic.SE, waic.Parameters}, 1e-9)
		assert.Contains(t, waic.String(), "The variance of the log likelihood is above 0.4")
		scores[c.Name] = loo
	}
	comparison := must.Get(Compare(scores))
	for _, c := range models {
		m := comparison.Models[int(c.Compared[0])]
		assert.Equal(t, c.Name, m.Name)
		c.Compared[2] *= bessel(len(c.Points))
		assert.InDeltaSlice(t, c.Compared[1:3], []float64{m.Difference, m.DifferenceSE}, 1e-9)
		assert.InDelta(t, c.Compared[3], m.Weight, 1e-3) // ArviZ's optimiser stops at 1e-6 in the objective
	}
	assert.Equal(t, HighParetoK, comparison.Findings[0].Kind)
	assert.Equal(t, "y[0]", comparison.Findings[0].Variables[0])
	assert.Contains(t, string(must.Get(json.Marshal(comparison))), `"elpd_diff":0,`)
	assert.Contains(t, comparison.Findings[len(comparison.Findings)-1].Message, "is b. The data cannot tell it from level")
	assert.Regexp(t, `\nlevel +-28.23 +3.90 +2.44 +0.07 +0.62 +0.29\n`, comparison.String())
	assert.Regexp(t, `\nvery bad +1\n`, scores["a"].String())
}

func TestAClearDifferenceIsCalledOne(t *testing.T) {
	c := must.Get(Compare(map[string]ELPD{"poor": {Estimate: -22, Points: []float64{-10, -12}}, "good": {Estimate: -2, Points: []float64{-1, -1}}}))
	assert.Contains(t, c.Findings[0].Message, "is good. It is clearly better than poor (20.0 behind, se 2.0)")
	assert.Equal(t, 1.0, c.Models[0].Weight)
}

func TestStackingWeightsCannotBeImproved(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng, spread := newRand(rapid.Uint64().Draw(t, "seed")), rapid.SampledFrom([]float64{0, 0.01, 1, 1000}).Draw(t, "spread")
		lengths := slices.Repeat([]int{rapid.IntRange(1, 60).Draw(t, "points")}, rapid.IntRange(2, 6).Draw(t, "models"))
		points := mapped(autoregressive(rng, 0, lengths...), func(_ int, x float64) float64 { return spread*x - 2000 })
		weights := stack(points)
		score := func(towards int, step float64) (total float64) {
			for i := range points[0] {
				terms := make([]float64, len(weights))
				for k, weight := range weights {
					if weight *= 1 - step; k == towards {
						weight += step
					}
					terms[k] = math.Log(weight) + points[k][i]
				}
				total += floats.LogSumExp(terms)
			}
			return total
		}
		require.InDelta(t, 1, floats.Sum(weights), 1e-12)
		for k := range weights {
			require.LessOrEqual(t, score(k, 1e-3), score(k, 0)+1e-7)
		}
	})
}

func TestExtremePointsGiveFiniteScores(t *testing.T) {
	z := autoregressive(newRand(1), 0, 400)[0]
	scaled := func(by float64) []float64 {
		return mapped([][]float64{z}, func(_ int, x float64) float64 { return -by * x * x })[0]
	}
	e := must.Get(LOO(t.Context(), nil, columns{slices.Repeat([]float64{-3}, 400), scaled(1e6), scaled(1e-3)}))
	assert.True(t, vec.AllFinite(e.Points))
	assert.Equal(t, -3.0, e.Points[0])
	assert.Equal(t, []string{"y[1]"}, e.Findings[0].Variables)
	assert.NotEmpty(t, must.Get(json.Marshal(e)))
}

func TestBadScoresAreRefused(t *testing.T) {
	good := columns(autoregressive(newRand(1), 0, 100, 100))
	bad := columns{good[0], append(slices.Clone(good[1][1:]), math.Inf(-1))}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	failure := func(_ any, err error) error { return err }
	loo, waic, short := must.Get(LOO(t.Context(), nil, good)), must.Get(WAIC(t.Context(), good)), must.Get(LOO(t.Context(), nil, good[:1]))
	for want, err := range map[string]error{
		"of y[1]: some draws are NaN": failure(LOO(t.Context(), nil, bad)),
		"too few draws":               failure(WAIC(t.Context(), columns{{1, 2}})),
		"is nil":                      failure(WAIC(t.Context(), nil)),
		"no points":                   failure(WAIC(t.Context(), (*trace.Trace)(nil))),
		"context canceled":            failure(LOO(cancelled, nil, good)),
		"has 4000 draws":              failure(LOO(t.Context(), weaklyInformed(1), good)),
		"at least two":                failure(Compare(map[string]ELPD{"a": loo})),
		"was scored by":               failure(Compare(map[string]ELPD{"a": loo, "b": waic})),
		"the same rows":               failure(Compare(map[string]ELPD{"a": loo, "b": short})),
		"no finite pointwise":         failure(Compare(map[string]ELPD{"a": {}, "b": {}})),
	} {
		assert.ErrorContains(t, err, want)
	}
}

func TestOnePointShowsNoStandardError(t *testing.T) {
	text := ELPD{Method: "WAIC", Estimate: -3, Draws: 100, Points: []float64{-3}}.String()
	assert.Contains(t, text, "no standard error")
	assert.NotContains(t, text, "No problems")
}
