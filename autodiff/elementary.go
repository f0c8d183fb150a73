package autodiff

import "github.com/kurumi-mcmc/kurumi/internal/graph"

// Exp returns eˣ.
func (x Expr) Exp() Expr { return apply("Exp", graph.Exp, x) }

// Expm1 returns eˣ − 1, accurately near 0.
func (x Expr) Expm1() Expr { return apply("Expm1", graph.Expm1, x) }

// Log returns the natural logarithm.
func (x Expr) Log() Expr { return apply("Log", graph.Log, x) }

// Log1p returns log(1 + x), accurately near 0.
func (x Expr) Log1p() Expr { return apply("Log1p", graph.Log1p, x) }

// Log1mExp returns log(1 − eˣ) for x ≤ 0.
func (x Expr) Log1mExp() Expr { return apply("Log1mExp", graph.Log1mExp, x) }

// Softplus returns log(1 + eˣ), without overflow.
func (x Expr) Softplus() Expr { return apply("Softplus", graph.Softplus, x) }

// Sigmoid returns 1/(1 + e⁻ˣ), the inverse of [Expr.Logit].
func (x Expr) Sigmoid() Expr { return apply("Sigmoid", graph.Sigmoid, x) }

// LogSigmoid returns the log of [Expr.Sigmoid], accurately in both tails.
func (x Expr) LogSigmoid() Expr { return x.Neg().Softplus().Neg() }

// Logit returns log(x/(1 − x)).
func (x Expr) Logit() Expr { return x.Log().Sub(x.Neg().Log1p()) }

// LogAddExp returns log(eˣ + eʸ), without overflow.
func (x Expr) LogAddExp(y Expr) Expr { return apply("LogAddExp", graph.LogAddExp, x, y) }

// Sin returns the sine.
func (x Expr) Sin() Expr { return apply("Sin", graph.Sin, x) }

// Cos returns the cosine.
func (x Expr) Cos() Expr { return apply("Cos", graph.Cos, x) }

// Tan returns the tangent.
func (x Expr) Tan() Expr { return apply("Tan", graph.Tan, x) }

// Asin returns the inverse sine.
func (x Expr) Asin() Expr { return apply("Asin", graph.Asin, x) }

// Acos returns the inverse cosine.
func (x Expr) Acos() Expr { return apply("Acos", graph.Acos, x) }

// Atan returns the inverse tangent.
func (x Expr) Atan() Expr { return apply("Atan", graph.Atan, x) }

// Atan2 returns the angle of the point (x, y), in [−π, π].
func Atan2(y, x Expr) Expr { return apply("Atan2", graph.Atan2, y, x) }

// Sinh returns the hyperbolic sine.
func (x Expr) Sinh() Expr { return apply("Sinh", graph.Sinh, x) }

// Cosh returns the hyperbolic cosine.
func (x Expr) Cosh() Expr { return apply("Cosh", graph.Cosh, x) }

// Tanh returns the hyperbolic tangent.
func (x Expr) Tanh() Expr { return apply("Tanh", graph.Tanh, x) }
