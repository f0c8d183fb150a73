package vec

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestQuantileInterpolatesBetweenOrderStatistics(t *testing.T) {
	for p, want := range map[float64]float64{0: 1, 0.125: 1.5, 0.375: 2, 0.625: 3, 0.75: 4, 1: 12} {
		assert.Equal(t, want, Quantile([]float64{1, 2, 2, 4, 12}, p), p)
	}
	inf := math.Inf(1)
	for p, want := range map[float64]float64{0.125: -inf, 0.375: -inf, 0.5: 7, 0.625: inf, 0.875: inf} {
		assert.Equal(t, want, Quantile([]float64{-inf, -inf, 7, inf, inf}, p), p)
	}
	assert.Equal(t, 3.0, Quantile([]float64{3}, 0.9))
	assert.True(t, math.IsNaN(Quantile(nil, 0.5)))
	assert.True(t, math.IsNaN(Quantile([]float64{math.NaN(), 1, 2}, 1)))
}

func TestMeanVarianceKeepsTheDigitsOfASmallSpread(t *testing.T) {
	mean, variance := MeanVariance([]float64{1e9 + 1, 1e9 + 3, 1e9 + 5, 1e9 + 7})
	assert.Equal(t, 1e9+4, mean)
	assert.Equal(t, 5.0, variance)
}
