package conjugate_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/conjugate"
)

func TestLeastSquaresOnEightPoints(t *testing.T) {
	fit, err := conjugate.LeastSquares(serum, progression, conjugate.LeastSquaresOptions{})
	require.NoError(t, err)
	assert.InEpsilonSlice(t, []float64{173.105405, 1020.807952}, fit.Coefficients, 1e-6)
	assert.InEpsilon(t, 27860.3373, fit.ResidualSumOfSquares, 1e-6)
	assert.InEpsilon(t, 68.1424, fit.ResidualSD, 1e-6)
	scatter := 7 * stat.Variance(serum.RawVector().Data, nil)
	assert.InEpsilon(t, 68.1424/math.Sqrt(scatter), fit.StandardErrors[1], 1e-6)
}

func TestLeastSquaresThroughTheOrigin(t *testing.T) {
	fit, err := conjugate.LeastSquares(serum, progression, conjugate.LeastSquaresOptions{NoIntercept: true})
	require.NoError(t, err)
	_, slope := stat.LinearRegression(serum.RawVector().Data, progression, nil, true)
	assert.InEpsilonSlice(t, []float64{slope}, fit.Coefficients, 1e-12)
}

// X'X of these columns is singular to working precision.
func TestUncentredColumnsKeepTheirDigits(t *testing.T) {
	x, y := mat.NewDense(40, 2, nil), make([]float64, 40)
	for i := range y {
		x.SetRow(i, []float64{1e9 + float64(i), 0x1p-60 * float64(i*i)})
		y[i] = 7 + 2*float64(i) + 3*float64(i*i)
	}
	want := []float64{7 - 2e9, 2, 3 * 0x1p60}
	fit, err := conjugate.LeastSquares(x, y, conjugate.LeastSquaresOptions{})
	require.NoError(t, err)
	assert.InEpsilonSlice(t, want, fit.Coefficients, 1e-6)
	p, err := conjugate.Fit(x, y, conjugate.Options{PriorPrecision: 1e-60, NoisePrecision: 1})
	require.NoError(t, err)
	assert.InEpsilonSlice(t, want, p.Mean(), 1e-6)
}

func TestRankDeficiencyNamesTheColumn(t *testing.T) {
	for want, row := range map[string]func(v float64) []float64{
		"column 0":                func(v float64) []float64 { return []float64{0.1, v} },
		"column 1":                func(v float64) []float64 { return []float64{v, 0, v * v} },
		"column 2":                func(v float64) []float64 { return []float64{1e6 + v, 1e6 + v*v, v - v*v, 1 / v} },
		"6 rows cannot determine": func(float64) []float64 { return make([]float64, 6) },
	} {
		x := mat.NewDense(6, len(row(1)), nil)
		for i := range 6 {
			x.SetRow(i, row(math.Sqrt(float64(i+2))))
		}
		_, err := conjugate.LeastSquares(x, progression[:6], conjugate.LeastSquaresOptions{})
		assert.ErrorIs(t, err, conjugate.ErrRankDeficient)
		assert.ErrorContains(t, err, want)
	}
}

func TestExactFitHasNoNoiseEstimate(t *testing.T) {
	fit, err := conjugate.LeastSquares(mat.NewVecDense(2, []float64{1, 2}), []float64{3, 5}, conjugate.LeastSquaresOptions{})
	require.NoError(t, err)
	assert.InEpsilonSlice(t, []float64{1, 2}, fit.Coefficients, 1e-12)
	assert.True(t, math.IsNaN(fit.ResidualSD))
}
