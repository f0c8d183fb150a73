package dist

import (
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// ExGaussian is the sum of a Normal(mu, sigma) and an exponential whose mean is nu. Its
// density is exp(k²/2 − k·z)·Φ(z − k) / nu, where z = (x − mu)/sigma and k = sigma/nu.
func ExGaussian[M, S, N Arg](mu M, sigma S, nu N) Distribution {
	return exGaussian.New(lift(mu), lift(sigma), lift(nu))
}

var exGaussian = &Family{
	Name:   "ExGaussian",
	Params: []Param{{"mu", Real}, {"sigma", Positive}, {"nu", logged}},
	LogDensity: func(x Expr, p []Expr) Expr {
		return logDelayed(x.Sub(p[0]).Div(p[1]), p[1].Div(p[2])).Sub(p[2].Log()).Add(p[1].Greater(zero).Log())
	},
	LogTails: func(x Expr, p []Expr) (Expr, Expr) {
		z, k := x.Sub(p[0]).Div(p[1]), p[1].Div(p[2])
		delayed, normalBelow := logDelayed(z, k), z.LogNormalCDF()
		logShare := autodiff.Where(z.Less(zero), logScaledNormalCDF(z.Sub(k)).Sub(logScaledNormalCDF(z)), delayed.Sub(normalBelow))
		// For a small k that difference cancels, and is k times the slope at its middle.
		middle := z.Sub(k.Scale(0.5))
		slope := middle.Add(logScaledNormalCDF(middle).Shift(logSqrt2Pi).Neg().Exp())
		logShare = autodiff.Where(k.Less(lift(1e-4)).Mul(z.Greater(farNormalTail)), k.Mul(slope).Neg(), logShare)
		return normalBelow.Add(logShare.Log1mExp()), z.Neg().LogNormalCDF().LogAddExp(delayed)
	},
	Moments: func(p []Expr) (Expr, Expr) { return p[0].Add(p[2]), p[1].Square().Add(p[2].Square()).Sqrt() },
	Draw:    func(r *rand.Rand, p []float64) float64 { return normal.Draw(r, p) + p[2]*r.ExpFloat64() },
}

// logDelayed is the log probability that the normal part is below x and the sum above it.
func logDelayed(z, k Expr) Expr {
	t := z.Sub(k)
	near := t.LogNormalCDF().Add(k.Mul(k.Scale(0.5).Sub(z)))
	return autodiff.Where(t.Less(farNormalTail), farScaledNormalCDF(t).Sub(z.Square().Scale(0.5)), near)
}

// Below farNormalTail, t²/2 cancels against log Φ(t).
var farNormalTail = lift(-30)

// logScaledNormalCDF is log Φ(t) + t²/2.
func logScaledNormalCDF(t Expr) Expr {
	return autodiff.Where(t.Less(farNormalTail), farScaledNormalCDF(t), t.LogNormalCDF().Add(t.Square().Scale(0.5)))
}

// farScaledNormalCDF is the same by its asymptotic series, −log(|t|·√(2π)) − 1/t² + 5/(2t⁴) − ….
func farScaledNormalCDF(t Expr) Expr {
	size := t.Min(farNormalTail).Neg()
	u, series := one.Div(size).Square(), zero
	for _, coefficient := range []float64{55205.0 / 6, -4081.0 / 5, 353.0 / 4, -37.0 / 3, 5.0 / 2, -1} {
		series = series.Shift(coefficient).Mul(u)
	}
	return series.Sub(size.Log()).Shift(-logSqrt2Pi)
}
