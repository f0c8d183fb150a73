package dist

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
)

// orderedMarginals integrates the joint density over a grid by the trapezoid
// rule, one element at a time, and returns each element's density there.
func orderedMarginals(grid []float64, n int, density func(i int, x float64) float64) [][]float64 {
	sweep := func(grid []float64, element func(step int) int) (earlier [][]float64) {
		weights := slices.Repeat([]float64{1}, len(grid))
		for step := range n {
			earlier = append(earlier, slices.Clone(weights))
			sum := 0.0
			for k, x := range grid {
				term := weights[k] * density(element(step), x)
				weights[k] = sum + term/2
				sum += term
			}
			floats.Scale(1/sum, weights)
		}
		return earlier
	}
	falling := slices.Clone(grid)
	slices.Reverse(falling)
	marginals, later := sweep(grid, func(i int) int { return i }), sweep(falling, func(i int) int { return n - 1 - i })
	for i := range marginals {
		for k, x := range grid {
			marginals[i][k] *= density(i, x) * later[n-1-i][len(grid)-1-k]
		}
	}
	return marginals
}

func TestAnOrderTooUnlikelyForFloatsIsAnError(t *testing.T) {
	sampler, err := Ordered(Normal([]float64{1e6, 0}, 1e-3)).NewSampler([]int{2})
	require.NoError(t, err)
	assert.ErrorIs(t, sampler.Draw(rand.New(rand.NewPCG(1, 2)), make([]float64, 2), []float64{1e6, 0, 1e-3}), errRare)
}

func TestOrderedDrawsWithUnequalArguments(t *testing.T) {
	var family mctest.Family
	rising, falling, long := floats.Span(make([]float64, 10), -2, 2), []float64{30, 20, 10, 0}, floats.Span(make([]float64, 30), 1, 3)
	wide := func(i int, x float64) float64 { return distuv.Normal{Mu: rising[i], Sigma: 10}.Prob(x) }
	for name, c := range map[string]struct {
		d            Distribution
		lower, upper float64
		density      func(i int, x float64) float64
	}{
		"wide":          {Ordered(Normal(rising, 10)), -60, 60, wide},
		"bounded":       {Bounded(Ordered(Normal(rising, 10)), 0, inf), 0, 60, wide},
		"bounded first": {Ordered(Bounded(Normal(rising, 10), -1, 3)), -1, 3, wide},
		"falling":       {Ordered(Normal(falling, 1)), 11, 19, func(i int, x float64) float64 { return distuv.Normal{Mu: falling[i], Sigma: 1}.Prob(x) }},
		"long":          {Ordered(Weibull(2, long)), 0, 15, func(i int, x float64) float64 { return distuv.Weibull{K: 2, Lambda: long[i]}.Prob(x) }},
	} {
		d, grid := c.d, floats.Span(make([]float64, 8000), c.lower, c.upper)
		drawn := draws(t, d, d.Shape(), 1000).elements
		gaps, last := make([]float64, 1000), 0.0
		for i, marginal := range orderedMarginals(grid, len(drawn), c.density) {
			mean, variance := stat.PopMeanVariance(grid, marginal)
			squares := make([]float64, len(gaps))
			for k, x := range drawn[i] {
				squares[k] = (x - mean) * (x - mean)
			}
			compareMean(&family, fmt.Sprint(name, " mean ", i), drawn[i], mean)
			compareMean(&family, fmt.Sprint(name, " variance ", i), squares, variance)
			if i > 0 {
				compareMean(&family, fmt.Sprint(name, " gap ", i), floats.SubTo(gaps, drawn[i], drawn[i-1]), mean-last)
				assert.GreaterOrEqual(t, floats.Min(gaps), 0.0)
			}
			last = mean
		}
	}
	assert.NoError(t, family.Err())
}
