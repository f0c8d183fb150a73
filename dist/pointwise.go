package dist

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// pointwise applies a Go function to each element of its arguments, for a formula with
// a loop in it. The function also stores its derivatives.
func pointwise(name string, f func(x, slopes []float64) float64, args ...Expr) Expr {
	shape, err := autodiff.Common(args...)
	if err != nil {
		return refuse(name, err)
	}
	flat, arity := slices.Clone(args), len(args)
	for k, arg := range args {
		flat[k] = arg.Broadcast(shape...).Reshape(-1)
	}
	forward := func(y, x []float64) {
		slopes := make([]float64, arity)
		for i := range y {
			y[i] = f(x[i*arity:][:arity], slopes)
		}
	}
	pullback := func(byX, byY, x []float64) {
		for i, adjoint := range byY {
			if adjoint == 0 { // a discarded element may have NaN derivatives
				continue
			}
			slopes := byX[i*arity:][:arity]
			f(x[i*arity:][:arity], slopes)
			for k := range slopes {
				slopes[k] *= adjoint
			}
		}
	}
	return autodiff.VectorFunc(name, shape.Size(), forward, pullback, autodiff.StackCols(flat...)).Reshape(shape...)
}
