package autodiff

import "github.com/kurumi-mcmc/kurumi/internal/compiler/ir"

// Add returns x + y.
func (x Expr) Add(y Expr) Expr { return apply(ir.Add, nil, x, y) }

// Sub returns x − y.
func (x Expr) Sub(y Expr) Expr { return apply(ir.Sub, nil, x, y) }

// Mul returns x·y, element by element. [Expr.MatMul] is the matrix product.
func (x Expr) Mul(y Expr) Expr { return apply(ir.Mul, nil, x, y) }

// MulOrZero returns x·y, but 0 wherever x is 0, even if y is infinite or NaN.
// It is how to write x·log y.
func (x Expr) MulOrZero(y Expr) Expr { return apply(ir.MulOrZero, nil, x, y) }

// Div returns x/y.
func (x Expr) Div(y Expr) Expr { return apply(ir.Div, nil, x, y) }

// Neg returns −x.
func (x Expr) Neg() Expr { return apply(ir.Neg, nil, x) }

// Scale returns factor·x.
func (x Expr) Scale(factor float64) Expr { return x.Mul(Const(factor)) }

// Shift returns x + offset.
func (x Expr) Shift(offset float64) Expr { return x.Add(Const(offset)) }

// Square returns x².
func (x Expr) Square() Expr { return x.Mul(x) }

// Pow returns x to the power y.
func (x Expr) Pow(y Expr) Expr { return apply(ir.Pow, nil, x, y) }

// Max returns the larger of x and y, element by element.
func (x Expr) Max(y Expr) Expr { return apply(ir.Max, nil, x, y) }

// Min returns the smaller of x and y, element by element.
func (x Expr) Min(y Expr) Expr { return apply(ir.Min, nil, x, y) }

// Abs returns |x|.
func (x Expr) Abs() Expr { return apply(ir.Abs, nil, x) }

// Floor returns the largest whole number that is at most x.
func (x Expr) Floor() Expr { return apply(ir.Floor, nil, x) }

// Sqrt returns √x.
func (x Expr) Sqrt() Expr { return apply(ir.Sqrt, nil, x) }

// Less returns 1 where x < y, and 0 elsewhere.
func (x Expr) Less(y Expr) Expr { return apply(ir.Less, nil, x, y) }

// LessEq returns 1 where x ≤ y, and 0 elsewhere.
func (x Expr) LessEq(y Expr) Expr { return apply(ir.LessEq, nil, x, y) }

// Greater returns 1 where x > y, and 0 elsewhere.
func (x Expr) Greater(y Expr) Expr { return apply(ir.Less, called("Greater"), y, x) }

// GreaterEq returns 1 where x ≥ y, and 0 elsewhere.
func (x Expr) GreaterEq(y Expr) Expr { return apply(ir.LessEq, called("GreaterEq"), y, x) }

// Eq returns 1 where x = y, and 0 elsewhere.
func (x Expr) Eq(y Expr) Expr { return apply(ir.Eq, nil, x, y) }

// Where returns yes where the condition is not 0, and no elsewhere. The branch
// not taken has no effect on the value or the gradient, even if it is NaN.
func Where(condition, yes, no Expr) Expr { return apply(ir.Where, nil, condition, yes, no) }

// OneMinus returns 1 − x.
func (x Expr) OneMinus() Expr { return x.Neg().Shift(1) }

// Reciprocal returns 1/x.
func (x Expr) Reciprocal() Expr { return Div(1, x) }

// Add returns x + y, where each is an expression, a number or a slice.
func Add[X, Y Operand](x X, y Y) Expr { return Const(x).Add(Const(y)) }

// Sub returns x − y, for the operands of [Add].
func Sub[X, Y Operand](x X, y Y) Expr { return Const(x).Sub(Const(y)) }

// Mul returns x·y, for the operands of [Add].
func Mul[X, Y Operand](x X, y Y) Expr { return Const(x).Mul(Const(y)) }

// Div returns x/y, for the operands of [Add].
func Div[X, Y Operand](x X, y Y) Expr { return Const(x).Div(Const(y)) }

// Pow returns x to the power y, for the operands of [Add].
func Pow[X, Y Operand](x X, y Y) Expr { return Const(x).Pow(Const(y)) }
