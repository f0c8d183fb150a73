package autodiff

import "github.com/kurumi-mcmc/kurumi/internal/compiler/ir"

// Exp returns eˣ.
func (x Expr) Exp() Expr { return apply(ir.Exp, nil, x) }

// Expm1 returns eˣ − 1, accurately near 0.
func (x Expr) Expm1() Expr { return apply(ir.Expm1, nil, x) }

// Log returns the natural logarithm.
func (x Expr) Log() Expr { return apply(ir.Log, nil, x) }

// Log1p returns log(1 + x), accurately near 0.
func (x Expr) Log1p() Expr { return apply(ir.Log1p, nil, x) }

// Log1mExp returns log(1 − eˣ) for x ≤ 0.
func (x Expr) Log1mExp() Expr { return apply(ir.Log1mExp, nil, x) }

// Softplus returns log(1 + eˣ), without overflow.
func (x Expr) Softplus() Expr { return apply(ir.Softplus, nil, x) }

// Sigmoid returns 1/(1 + e⁻ˣ), the inverse of [Expr.Logit].
func (x Expr) Sigmoid() Expr { return apply(ir.Sigmoid, nil, x) }

// LogSigmoid returns the log of [Expr.Sigmoid], accurately in both tails.
func (x Expr) LogSigmoid() Expr { return x.Neg().Softplus().Neg() }

// Logit returns log(x/(1 − x)).
func (x Expr) Logit() Expr { return x.Log().Sub(x.Neg().Log1p()) }

// LogAddExp returns log(eˣ + eʸ), without overflow.
func (x Expr) LogAddExp(y Expr) Expr { return apply(ir.LogAddExp, nil, x, y) }

// Sin returns the sine.
func (x Expr) Sin() Expr { return apply(ir.Sin, nil, x) }

// Cos returns the cosine.
func (x Expr) Cos() Expr { return apply(ir.Cos, nil, x) }

// Tan returns the tangent.
func (x Expr) Tan() Expr { return apply(ir.Tan, nil, x) }

// Asin returns the inverse sine.
func (x Expr) Asin() Expr { return apply(ir.Asin, nil, x) }

// Acos returns the inverse cosine.
func (x Expr) Acos() Expr { return apply(ir.Acos, nil, x) }

// Atan returns the inverse tangent.
func (x Expr) Atan() Expr { return apply(ir.Atan, nil, x) }

// Atan2 returns the angle of the point (x, y), in [−π, π].
func Atan2(y, x Expr) Expr { return apply(ir.Atan2, nil, y, x) }

// Sinh returns the hyperbolic sine.
func (x Expr) Sinh() Expr { return apply(ir.Sinh, nil, x) }

// Cosh returns the hyperbolic cosine.
func (x Expr) Cosh() Expr { return apply(ir.Cosh, nil, x) }

// Tanh returns the hyperbolic tangent.
func (x Expr) Tanh() Expr { return apply(ir.Tanh, nil, x) }
