package autodiff

import "github.com/kurumi-mcmc/kurumi/internal/graph"

// apply is an elementwise function of arguments of one shape, or scalars.
func apply(name string, fn *graph.Function, args ...Expr) Expr {
	return derive(name, func(args []Expr) (form, error) {
		shape, err := Common(args...)
		return form{dims: shape, lower: func(c *compiler, args []*graph.Node) *graph.Node { return c.Apply(fn, args...) }}, err
	}, args...)
}

var minusOne = Const(-1)

// Add returns x + y.
func (x Expr) Add(y Expr) Expr { return apply("Add", graph.Add, x, y) }

// Sub returns x − y.
func (x Expr) Sub(y Expr) Expr {
	return apply("Sub", graph.Add, x, apply("Sub", graph.Mul, minusOne, y))
}

// Mul returns x·y, element by element. [Expr.MatMul] is the matrix product.
func (x Expr) Mul(y Expr) Expr { return apply("Mul", graph.Mul, x, y) }

// MulOrZero returns x·y, but 0 wherever x is 0, even if y is infinite or NaN.
// It is how to write x·log y.
func (x Expr) MulOrZero(y Expr) Expr { return apply("MulOrZero", graph.MulZero, x, y) }

// Div returns x/y.
func (x Expr) Div(y Expr) Expr { return apply("Div", graph.Div, x, y) }

// Neg returns −x.
func (x Expr) Neg() Expr { return minusOne.Mul(x) }

// Scale returns factor·x.
func (x Expr) Scale(factor float64) Expr { return x.Mul(Const(factor)) }

// Shift returns x + offset.
func (x Expr) Shift(offset float64) Expr { return x.Add(Const(offset)) }

// Square returns x².
func (x Expr) Square() Expr { return x.Mul(x) }

// Pow returns x to the power y.
func (x Expr) Pow(y Expr) Expr { return apply("Pow", graph.Pow, x, y) }

// Max returns the larger of x and y, element by element.
func (x Expr) Max(y Expr) Expr { return apply("Max", graph.Max, x, y) }

// Min returns the smaller of x and y, element by element.
func (x Expr) Min(y Expr) Expr { return apply("Min", graph.Min, x, y) }

// Abs returns |x|.
func (x Expr) Abs() Expr { return apply("Abs", graph.Abs, x) }

// Floor returns the largest whole number that is at most x.
func (x Expr) Floor() Expr { return apply("Floor", graph.Floor, x) }

// Sqrt returns √x.
func (x Expr) Sqrt() Expr { return apply("Sqrt", graph.Sqrt, x) }

// Less returns 1 where x < y, and 0 elsewhere.
func (x Expr) Less(y Expr) Expr { return apply("Less", graph.Less, x, y) }

// LessEq returns 1 where x ≤ y, and 0 elsewhere.
func (x Expr) LessEq(y Expr) Expr { return apply("LessEq", graph.LessEqual, x, y) }

// Greater returns 1 where x > y, and 0 elsewhere.
func (x Expr) Greater(y Expr) Expr { return apply("Greater", graph.Less, y, x) }

// GreaterEq returns 1 where x ≥ y, and 0 elsewhere.
func (x Expr) GreaterEq(y Expr) Expr { return apply("GreaterEq", graph.LessEqual, y, x) }

// Eq returns 1 where x = y, and 0 elsewhere.
func (x Expr) Eq(y Expr) Expr { return apply("Eq", graph.Equal, x, y) }

// Where returns yes where the condition is not 0, and no elsewhere. The branch
// not taken has no effect on the value or the gradient, even if it is NaN.
func Where(condition, yes, no Expr) Expr { return apply("Where", graph.Select, condition, yes, no) }
