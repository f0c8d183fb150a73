package basis

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// BSpline returns the B-splines of a degree, which is 3 for cubics. The knots increase, and
// include both ends. There are len(knots) + degree − 1 columns, and each row sums to 1, so they
// include an intercept. Beyond the ends each goes on as a straight line.
func BSpline(x Expr, knots []float64, degree int) Expr {
	x = column("BSpline", x, cmp.Or(checkKnots(knots), checkRange("the degree", degree, 0, highestDegree)))
	if x.Err() != nil {
		return x
	}
	lower, width := knots[0], knots[len(knots)-1]-knots[0]
	all := make([]float64, degree)
	for _, knot := range knots {
		all = append(all, (knot-lower)/width)
	}
	return coxDeBoor(inUnits(x, lower, width), append(all, slices.Repeat([]float64{1}, degree)...), degree)
}

// inUnits divides as the knots were divided, so that a value on a knot stays on it.
func inUnits(x Expr, lower, width float64) Expr { return autodiff.Div(x.Shift(-lower), width) }

// coxDeBoor returns the B-splines on [0, 1], given knots t of which degree lie at or beyond each
// end. The spline B of degree p − 1 on t[i] to t[i+p] gives the share w = (u − t[i])/(t[i+p] − t[i])
// of itself to spline i of degree p, and the rest to spline i − 1. So each step is two products,
//
//	next = (u·B)·slope + B·offset,   next′ = p·B·slope
func coxDeBoor(u Expr, t []float64, degree int) Expr {
	inside := u.Max(autodiff.Const(0)).Min(autodiff.Const(1))
	starts := autodiff.Const(t[degree : len(t)-degree-1])
	ends := autodiff.Const(append(slices.Clone(t[degree+1:len(t)-degree-1]), math.Inf(1)))
	each := inside.ExpandCols(starts)
	b := each.GreaterEq(starts.ExpandRows(u)).Mul(each.Less(ends.ExpandRows(u)))
	for p := 1; p <= degree; p++ {
		count := len(t) - 2*degree + p - 2
		slope, offset := mat.NewDense(count, count+1, nil), mat.NewDense(count, count+1, nil)
		for j := range count {
			from, to := t[degree-p+1+j], t[degree+1+j]
			slope.Set(j, j, -1/(to-from))
			slope.Set(j, j+1, 1/(to-from))
			offset.Set(j, j, to/(to-from))
			offset.Set(j, j+1, -from/(to-from))
		}
		at := inside
		if p == degree { // this adds the tangent beyond the ends
			at = inside.Add(u.Sub(inside).Scale(float64(p)))
		}
		b = at.ExpandCols(b).Mul(b).MatMul(autodiff.ConstMatrix(slope)).Add(b.MatMul(autodiff.ConstMatrix(offset)))
	}
	return b
}
