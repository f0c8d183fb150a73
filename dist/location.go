package dist

import "math/rand/v2"

// standard is a distribution at location 0 and scale 1.
type standard struct {
	logDensity func(z ratio) Expr
	logTails   func(z ratio) (below, above Expr)
	mean, sd   float64
	draw       func(r *rand.Rand) float64
}

// A ratio is a deviation over a scale. They are kept apart because the log of the
// ratio is known even where it, or its square, overflows or underflows.
type ratio struct{ deviation, scale Expr }

func (z ratio) value() Expr    { return z.deviation.Div(z.scale) }
func (z ratio) negated() ratio { return ratio{z.deviation.Neg(), z.scale} }
func (z ratio) logAbs() Expr   { return z.deviation.Abs().Log().Sub(z.scale.Log()) }

// ofValue and tailsOfValue adapt formulas that need only the ratio's value.
func ofValue(f func(z Expr) Expr) func(ratio) Expr { return func(z ratio) Expr { return f(z.value()) } }

func tailsOfValue(f func(z Expr) (below, above Expr)) func(ratio) (below, above Expr) {
	return func(z ratio) (Expr, Expr) { return f(z.value()) }
}

// shifted returns the family of location + scale·z.
func (s standard) shifted(name, location, scale string) *Family {
	return &Family{
		Name:       name,
		Params:     []Param{{location, Real}, {scale, logged}},
		LogDensity: func(x Expr, p []Expr) Expr { return s.logDensity(ratio{x.Sub(p[0]), p[1]}).Sub(p[1].Log()) },
		LogTails:   func(x Expr, p []Expr) (Expr, Expr) { return s.logTails(ratio{x.Sub(p[0]), p[1]}) },
		Moments:    func(p []Expr) (Expr, Expr) { return p[0].Add(p[1].Scale(s.mean)), p[1].Scale(s.sd) },
		Draw:       func(r *rand.Rand, p []float64) float64 { return p[0] + p[1]*s.draw(r) },
	}
}

// scaled returns the family of scale·z, for a z that is not negative.
func (s standard) scaled(name, scale string) *Family {
	return &Family{
		Name:       name,
		Params:     []Param{{scale, logged}},
		Support:    nonNegative,
		LogDensity: func(x Expr, p []Expr) Expr { return s.logDensity(ratio{x, p[0]}).Sub(p[0].Log()) },
		LogTails:   func(x Expr, p []Expr) (Expr, Expr) { return s.logTails(ratio{x, p[0]}) },
		Moments:    func(p []Expr) (Expr, Expr) { return p[0].Scale(s.mean), p[0].Scale(s.sd) },
		Draw:       func(r *rand.Rand, p []float64) float64 { return p[0] * s.draw(r) },
	}
}

// symmetric returns both tails from the lower one.
func symmetric(logCDF func(z Expr) Expr) func(z Expr) (below, above Expr) {
	return func(z Expr) (Expr, Expr) { return logCDF(z), logCDF(z.Neg()) }
}
