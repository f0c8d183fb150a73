package basis

import (
	"cmp"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

const cubic = 3

// PSpline returns size columns for a penalised cubic spline from lower to upper, the smoothest first.
// Independent Normal(0, tau) weights give the prior of Eilers and Marx (1996): a second-order random
// walk on the coefficients of size + 2 evenly spaced B-splines. The columns are scaled so that tau is
// the curve's root mean square over the range, whatever the size.
//
// A straight line has no penalty and is left out, so add an intercept and a slope. Beyond the range
// the curve goes on straight.
func PSpline(x Expr, lower, upper float64, size int) Expr {
	mistake := checkRange("the size", size, 2, mostColumns)
	if checkKnots([]float64{lower, upper}) != nil {
		mistake = cmp.Or(mistake, errors.New("lower must be below upper, and both finite"))
	}
	if x = column("PSpline", x, mistake); x.Err() != nil {
		return x
	}
	intervals := size + 2 - cubic
	knots := make([]float64, intervals+1+2*cubic)
	for i := range knots {
		knots[i] = float64(i-cubic) / float64(intervals)
	}
	mix := autodiff.ConstMatrix(roughnessModes(size))

	const pointsEach = 8 // in an interval, for the midpoint rule
	half := 0.5 / float64(pointsEach*intervals)
	grid := floats.Span(make([]float64, pointsEach*intervals), half, 1-half)
	variance := coxDeBoor(autodiff.Const(grid), knots, cubic).MatMul(mix).Square().RowSums().Mean()
	return coxDeBoor(inUnits(x, lower, upper-lower), knots, cubic).MatMul(mix.Div(variance.Sqrt()))
}

// roughnessModes returns V·S⁻¹, where U·S·V' is the matrix D of second differences. Coefficients
// V·S⁻¹·w then have ‖D·c‖ = ‖w‖, and the columns are nearly orthogonal, which suits a sampler.
func roughnessModes(size int) *mat.Dense {
	differences := mat.NewDense(size, size+2, nil)
	for i := range size {
		copy(differences.RawRowView(i)[i:], []float64{1, -2, 1})
	}
	var svd mat.SVD
	var v mat.Dense
	svd.Factorize(differences, mat.SVDThin) // its values are distinct, and it converges
	svd.VTo(&v)
	values, modes := svd.Values(nil), mat.NewDense(size+2, size, nil)
	modes.Apply(func(i, j int, _ float64) float64 {
		k := size - 1 - j
		// The sign is fixed, so that stored weights mean the same on every machine.
		return v.At(i, k) / math.Copysign(values[k], v.At(0, k))
	}, modes)
	return modes
}
