package autodiff

import (
	"errors"

	"github.com/kurumi-mcmc/kurumi/internal/graph"
)

var errNilFunc = errors.New("the function is nil")

// userCost is the guess, in nanoseconds per element, at a Go function's time.
const userCost = 10

// Map applies a Go function, whose derivative is given, to each element. Both
// must be pure and safe to call from several goroutines.
func (x Expr) Map(name string, f, derivative func(float64) float64) Expr {
	if f == nil || derivative == nil {
		return failed(name, errNilFunc)
	}
	return apply(name, graph.Custom(name, f, derivative), x)
}

// Func returns a scalar that a Go function computes from the elements of x. The
// function also stores its gradient, which it finds zeroed. It must be pure and
// safe to call from several goroutines, and must not keep its arguments.
func Func(name string, f func(x, gradient []float64) float64, x Expr) Expr {
	if f == nil {
		return failed(name, errNilFunc)
	}
	return unary(name, x.Reshape(-1), 1, 1, toScalar, func(c *compiler, x *graph.Node, _ Shape) *graph.Node {
		value, _ := c.WithGradient(graph.Routine{
			Name: name, Cost: userCost * float64(x.Len),
			Bind: func(out []float64, args [][]float64) func() {
				own := graph.Buffer(len(args[0]))
				return func() {
					clear(out)
					copy(own, args[0])
					out[0] = f(own, out[1:])
				}
			},
		}, x)
		return value
	})
}

// VectorFunc returns a vector of the given length that f computes from the
// elements of x, such as the solution of a differential equation. pullback gets
// the derivative of the final result by each element of that vector, and stores
// its derivative by each element of x. Both find their first argument zeroed,
// and follow the rules of [Func].
func VectorFunc(name string, length int, f func(y, x []float64), pullback func(byX, byY, x []float64), x Expr) Expr {
	if f == nil || pullback == nil {
		return failed(name, errNilFunc)
	}
	routine := func(call func(out []float64, args [][]float64)) *graph.Routine {
		return &graph.Routine{Name: name, Cost: userCost * float64(length), Bind: func(out []float64, args [][]float64) func() {
			own := make([][]float64, len(args))
			return func() {
				clear(out)
				for i, arg := range args {
					own[i] = append(own[i][:0], arg...)
				}
				call(out, own)
			}
		}}
	}
	forward := routine(func(out []float64, args [][]float64) { f(out, args[0]) })
	reverse := routine(func(out []float64, args [][]float64) { pullback(out, args[0], args[1]) })
	forward.Pullback = func(g *graph.Graph, y, adjoint *graph.Node) []*graph.Node {
		return []*graph.Node{g.Call(reverse, y.Args[0].Len, adjoint, y.Args[0])}
	}
	return unary(name, x.Reshape(-1), 1, 1, func(Shape) Shape { return Shape{length} },
		func(c *compiler, x *graph.Node, _ Shape) *graph.Node { return c.Call(forward, length, x) })
}
