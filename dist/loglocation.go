package dist

import (
	"math"
	"math/rand/v2"
)

// Frechet has P(X ≤ x) = exp(−(x/beta)^−alpha), for x > 0. alpha is the shape and beta is the scale.
func Frechet[A, B Arg](alpha A, beta B) Distribution { return frechet.New(lift(alpha), lift(beta)) }

var frechet = gumbel.exponentiated("Frechet", func(t Expr) Expr { return t.OneMinus().Lgamma() })

// LogLogistic has P(X ≤ x) = 1/(1 + (x/beta)^−alpha), for x > 0. alpha is the shape, and beta is the scale and the median.
func LogLogistic[A, B Arg](alpha A, beta B) Distribution {
	return logLogistic.New(lift(alpha), lift(beta))
}

var logLogistic = logistic.exponentiated("LogLogistic", func(t Expr) Expr { return t.Shift(1).Lgamma().Add(t.OneMinus().Lgamma()) })

// exponentiated returns the family of beta·exp(z/alpha), where z is the standard
// member of a location-scale family. logMoment is log E[exp(t·z)], up to t = 1.
func (f *Family) exponentiated(name string, logMoment func(t Expr) Expr) *Family {
	unit := []Expr{zero, one}
	return &Family{
		Name:    name,
		Params:  weibull.Params,
		Support: nonNegative,
		LogDensity: func(x Expr, p []Expr) Expr {
			return vanishingAtZero(x, f.LogDensity(weibullExponent(x, p), unit).Add(p[0].Log()).Sub(x.Log()))
		},
		LogTails: func(x Expr, p []Expr) (Expr, Expr) { return f.LogTails(weibullExponent(x, p), unit) },
		Moments: func(p []Expr) (Expr, Expr) {
			of := func(order float64) Expr {
				return choose(p[0].Greater(lift(order)), logMoment(lift(order).Div(p[0])), infinity)
			}
			return momentsFromLogs(p[1], of(1), of(2))
		},
		Draw: func(r *rand.Rand, p []float64) float64 { return p[1] * math.Exp(f.Draw(r, []float64{0, 1})/p[0]) },
	}
}

// momentsFromLogs returns the mean and sd of scale·z, from the logs of E[z] and E[z²].
func momentsFromLogs(scale, first, second Expr) (mean, sd Expr) {
	mean = scale.Mul(first.Exp())
	return mean, mean.Mul(second.Sub(first.Scale(2)).Expm1().Sqrt())
}
