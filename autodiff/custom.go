package autodiff

import (
	"errors"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

var errNilFunc = errors.New("the function is nil")

// Map applies a Go function, whose derivative is given, to each element. Both
// must be pure and safe to call from several goroutines.
func (x Expr) Map(name string, f, derivative func(float64) float64) Expr {
	if f == nil || derivative == nil {
		return failed(name, errNilFunc)
	}
	return apply(ir.Map, &ir.Attrs{Name: name, Go: &ir.Funcs{F: f, Derivative: derivative}}, x)
}

// Func returns a scalar that a Go function computes from the elements of x. The
// function also stores its gradient, which it finds zeroed. It must be pure and
// safe to call from several goroutines, and must not keep its arguments.
func Func(name string, f func(x, gradient []float64) float64, x Expr) Expr {
	if f == nil {
		return failed(name, errNilFunc)
	}
	return apply(ir.Func, &ir.Attrs{Name: name, Go: &ir.Funcs{Scalar: f}}, x.Reshape(-1))
}

// VectorFunc returns a vector of the given length that f computes from the
// elements of x, such as the result of a simulator. pullback gets
// the derivative of the final result by each element of that vector, and stores
// its derivative by each element of x. Both find their first argument zeroed,
// and follow the rules of [Func].
func VectorFunc(name string, length int, f func(y, x []float64), pullback func(byX, byY, x []float64), x Expr) Expr {
	if f == nil || pullback == nil {
		return failed(name, errNilFunc)
	}
	funcs := &ir.Funcs{Vector: f, Pullback: pullback}
	return apply(ir.VectorFunc, &ir.Attrs{Name: name, Ints: []int{length}, Go: funcs}, x.Reshape(-1))
}
