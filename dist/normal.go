package dist

import (
	"math"
	"math/rand/v2"
)

var logSqrt2Pi = math.Log(2*math.Pi) / 2

// Normal has density exp(−z²/2) / (sigma·√(2π)), where z = (x − mu)/sigma.
func Normal[M, S Arg](mu M, sigma S) Distribution { return normal.New(lift(mu), lift(sigma)) }

var normal = &Family{
	Name:       "Normal",
	Params:     []Param{{"mu", Real}, {"sigma", Positive}},
	LogDensity: func(x Expr, p []Expr) Expr { return normalLogDensity(x.Sub(p[0]), p[1]) },
	SD:         func(p []Expr) Expr { return p[1] },
	Draw:       func(r *rand.Rand, p []float64) float64 { return p[0] + p[1]*r.NormFloat64() },
}

func normalLogDensity(deviation, sigma Expr) Expr {
	return deviation.Div(sigma).Square().Scale(-0.5).Sub(sigma.Log()).Shift(-logSqrt2Pi)
}

// HalfNormal has twice the density of Normal(0, sigma), for x ≥ 0.
func HalfNormal[S Arg](sigma S) Distribution { return halfNormal.New(lift(sigma)) }

var halfNormal = &Family{
	Name:       "HalfNormal",
	Params:     []Param{{"sigma", Positive}},
	Support:    nonNegative,
	LogDensity: func(x Expr, p []Expr) Expr { return normalLogDensity(x, p[0]).Shift(math.Ln2) },
	SD:         func(p []Expr) Expr { return p[0].Scale(math.Sqrt(1 - 2/math.Pi)) },
	Draw:       func(r *rand.Rand, p []float64) float64 { return p[0] * math.Abs(r.NormFloat64()) },
}
