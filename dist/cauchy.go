package dist

import (
	"math"
	"math/rand/v2"
)

// HalfCauchy has density 2 / (π·beta·(1 + (x/beta)²)), for x ≥ 0.
func HalfCauchy[B Arg](beta B) Distribution { return halfCauchy.New(lift(beta)) }

var halfCauchy = &Family{
	Name:    "HalfCauchy",
	Params:  []Param{{"beta", Positive}},
	Support: nonNegative,
	LogDensity: func(x Expr, p []Expr) Expr {
		return x.Div(p[0]).Square().Log1p().Add(p[0].Log()).Neg().Shift(math.Log(2 / math.Pi))
	},
	Draw: func(r *rand.Rand, p []float64) float64 { return p[0] * math.Tan(math.Pi/2*r.Float64()) },
}
