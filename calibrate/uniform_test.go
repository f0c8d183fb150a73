package calibrate

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
)

// An exact p-value is the total chance of the outcomes whose p-values are no larger.
func TestPValuesAreExact(t *testing.T) {
	const bins, total = 4, 14
	var chances, pValues []float64
	for _, counts := range combin.Cartesian([]int{total + 1, total + 1, total + 1}) {
		if counts = append(counts, total-counts[0]-counts[1]-counts[2]); counts[3] < 0 {
			continue
		}
		chance := math.Gamma(total+1) / math.Pow(bins, total)
		for _, count := range counts {
			chance /= math.Gamma(float64(count + 1))
		}
		chances, pValues = append(chances, chance), append(pValues, uniformity(counts))
	}
	for _, p := range pValues {
		want := 0.0
		for i, other := range pValues {
			if other <= p*(1+1e-9) {
				want += chances[i]
			}
		}
		require.InEpsilon(t, want, p, 1e-8)
	}
}

func TestUniformRanksFailAtTheStatedRate(t *testing.T) {
	const trials, level = 600, 0.2
	random, alarms := stream.New(1, 0), 0.0
	for range trials {
		counts := make([]int, 20)
		for range 1000 {
			counts[random.IntN(len(counts))]++
		}
		if uniformity(counts) < level {
			alarms++
		}
	}
	var family mctest.Family
	family.Estimate("false alarms", alarms/trials, math.Sqrt(level*(1-level)/trials), level, 0)
	assert.NoError(t, family.Err())
}

// expected returns the mean counts of 4000 ranks of a truth among standard normal draws.
func expected(cdf func(float64) float64) Quantity {
	q := Quantity{Name: "x", Counts: make([]int, rankDraws+1)}
	upTo := func(r int) int {
		return int(math.Round(4000 * cdf(distuv.UnitNormal.Quantile(float64(r)/(rankDraws+1)))))
	}
	for r := range q.Counts {
		q.Counts[r] = upTo(r+1) - upTo(r)
	}
	q.judge(0.001)
	return q
}

func TestFaultsAreMeasuredAndWorded(t *testing.T) {
	for want, truth := range map[string]distuv.Normal{
		"x is calibrated": {Mu: 0, Sigma: 1},
		"the posteriors of x are biased: too high by about 0.3 sd":            {Mu: -0.3, Sigma: 1},
		"the posteriors of x are biased: too low by over 2 sd":                {Mu: 50, Sigma: 1},
		"the posteriors of x are too wide: about 1.2 times the right width":   {Mu: 0, Sigma: 1 / 1.2},
		"the posteriors of x are too narrow: about 0.9 times the right width": {Mu: 0, Sigma: 1 / 0.89},
	} {
		assert.Equal(t, want, expected(truth.CDF).String())
	}
	assert.Equal(t, Misshapen, expected(distuv.Uniform{Min: -math.Sqrt(3), Max: math.Sqrt(3)}.CDF).Fault)
}

func TestTiesAreBrokenEvenly(t *testing.T) {
	random := stream.New(1, 0).Rand
	tied, rounded := make([]int, 3), make([]int, 3)
	for range 1000 {
		tied[rank([]float64{5, 1, 5, 9, 5}, random)-1]++
		rounded[rank([]float64{math.Nextafter(1, 0), 1, 1}, random)]++
	}
	assert.Greater(t, min(uniformity(tied), uniformity(rounded)), 0.001/2)
}
