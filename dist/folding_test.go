package dist_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
)

// One response is far from 0, and one predictor repeats another.
func TestTheRowsOfAMultivariateRegressionAreFolded(t *testing.T) {
	const rows, predictors, responses = 777, 4, 3
	r := rand.New(rand.NewPCG(1, 0))
	x, y := mat.NewDense(rows, predictors, nil), mat.NewDense(rows, responses, nil)
	for i := range rows {
		z := r.NormFloat64()
		x.SetRow(i, []float64{1, z, r.NormFloat64(), z})
		y.SetRow(i, []float64{1e4 + r.NormFloat64(), z + r.NormFloat64(), r.NormFloat64()})
	}
	want := func(point []float64) (total float64) {
		var mean mat.Dense
		var covariance mat.SymDense
		mean.Mul(x, mat.NewDense(predictors, responses, point[:predictors*responses]))
		covariance.SymOuterK(1, mat.NewDense(responses, responses, point[predictors*responses:]))
		for i := range rows {
			normal, ok := distmv.NewNormal(mean.RawRowView(i), &covariance, nil)
			require.True(t, ok)
			total += normal.LogProb(y.RawRowView(i))
		}
		return total
	}

	slopes, root := autodiff.Input("slopes", predictors, responses), autodiff.Input("root", responses, responses)
	mean := autodiff.ConstArray(x.RawMatrix().Data, rows, predictors).MatMul(slopes)
	density := dist.MvNormal(mean, root.MatMul(root.T())).LogDensity(autodiff.ConstArray(y.RawMatrix().Data, rows, responses))
	program, err := autodiff.Compile(density.Sum(), slopes, root)
	require.NoError(t, err)
	assert.NotContains(t, program.String(), "777 rows")

	point := []float64{1e4, 0.1, 0.2, 0.3, 0.4, -0.2, 0.1, 0, 0.3, -0.1, 0.5, 0.2, 1.2, 0.1, 0, 0.3, 0.9, -0.2, 0, 0.4, 1.1}
	gradient := make([]float64, len(point))
	value := program.NewEvaluator().Gradient(point, gradient)
	assert.InEpsilon(t, want(point), value, 1e-11)
	assert.InDeltaSlice(t, fd.Gradient(nil, want, point, &fd.Settings{Formula: fd.Central, Step: 1e-4}), gradient, 1e-7*math.Abs(value))
}
