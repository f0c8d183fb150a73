package dist

import (
	"math"
	"math/rand/v2"
)

// Flat is the improper prior with density 1 on all real numbers.
func Flat() Distribution { return flat.New() }

var flat = &Family{Name: "Flat", LogDensity: func(Expr, []Expr) Expr { return zero }}

// Uniform has density 1/(upper − lower) between its bounds.
func Uniform[L, U Arg](lower L, upper U) Distribution { return uniform.New(lift(lower), lift(upper)) }

var uniform = &Family{
	Name:       "Uniform",
	Params:     []Param{{"lower", Real}, {"upper", Real}},
	Support:    func(p []Expr) Support { return Support{Lower: p[0], Upper: p[1]} },
	LogDensity: func(_ Expr, p []Expr) Expr { return p[1].Sub(p[0]).Log().Neg() },
	SD:         func(p []Expr) Expr { return p[1].Sub(p[0]).Scale(1 / math.Sqrt(12)) },
	Draw:       func(r *rand.Rand, p []float64) float64 { return p[0] + (p[1]-p[0])*r.Float64() },
}
