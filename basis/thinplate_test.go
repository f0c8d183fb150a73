package basis

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"
)

// Unit weights give curves of one size, with no line in them, that bend equally and independently.
func TestThinPlateIsScaledAndPenalisesCurvature(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		origin, unit := rapid.Float64Range(-1e4, 1e4).Draw(t, "origin"), rapid.Float64Range(0.01, 100).Draw(t, "unit")
		steps := rapid.SliceOfNDistinct(rapid.IntRange(0, 60), 3, 20, rapid.ID).Draw(t, "steps")
		var x []float64
		for _, step := range append(steps, steps[0]) {
			x = append(x, origin+unit*float64(step))
		}
		size := rapid.IntRange(1, 6).Draw(t, "size")
		spline, err := NewThinPlate(x, size)
		require.NoError(t, err)
		columns, err := spline.Columns(x)
		require.NoError(t, err)
		require.Len(t, columns, min(size, len(steps)-2))
		total := 0.0
		for _, column := range columns {
			total += floats.Dot(column, column)
			assert.InDelta(t, 0, stat.Mean(column, nil), 1e-9)
			assert.InDelta(t, 0, stat.Covariance(column, x, nil)/unit, 1e-7)
		}
		assert.InEpsilon(t, len(x), total, 1e-9)

		// The grid passes both ends, where the curves must add no curvature.
		grid := floats.Span(make([]float64, 64*20+1), origin-2*unit, origin+62*unit)
		bends, err := spline.Columns(grid)
		require.NoError(t, err)
		for j, curve := range bends {
			bends[j] = make([]float64, len(grid)-2)
			for i := range bends[j] {
				bends[j][i] = curve[i] - 2*curve[i+1] + curve[i+2]
			}
		}
		for j := range bends {
			for k := range j + 1 {
				want := 1 - math.Min(float64(j-k), 1)
				assert.InDelta(t, want, floats.Dot(bends[j], bends[k])/floats.Dot(bends[0], bends[0]), 0.01)
			}
		}
	})
}

func TestThinPlateRefusesWhatCannotBend(t *testing.T) {
	for _, x := range [][]float64{nil, {1, 2, 2}, {1, 2, math.NaN()}, {-1e308, 0, 1e308}, {0, 1e-300, 1}} {
		_, err := NewThinPlate(x, 3)
		assert.Error(t, err, x)
	}
	_, err := ThinPlate{Knots: []float64{1, 2, 3}, Curves: [][]float64{{1, 2}}}.Columns([]float64{1})
	assert.Error(t, err)
}
