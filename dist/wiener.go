package dist

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Wiener is the response time of a drift-diffusion model: tau plus the time until a Brownian motion
// that starts at beta·alpha first reaches alpha or 0. Responses at 0 are given as negative times.
// The drift of each trial is Normal(delta, sd), and sd may be 0. It cannot be drawn from.
func Wiener[A, T, B, D, S Arg](alpha A, tau T, beta B, delta D, sd S) Distribution {
	return wiener.New(lift(alpha), lift(tau), lift(beta), lift(delta), lift(sd))
}

var wiener = &Family{
	Name:   "Wiener",
	Params: []Param{{"alpha", logged}, {"tau", NonNegative}, {"beta", Probability}, {"delta", Real}, {"sd", NonNegative}},
	LogDensity: func(x Expr, p []Expr) Expr {
		alpha, t, variance := p[0], x.Abs().Sub(p[1]), p[4].Square()
		atZero := x.Less(zero)
		share, away := choose(atZero, p[2], p[2].OneMinus()), choose(atZero, p[3], p[3].Neg())
		distance, spread := alpha.Mul(share), variance.Mul(t)
		exponent := variance.Mul(distance.Square()).Sub(away.Mul(distance.Scale(2).Add(away.Mul(t))))
		drift := exponent.Div(spread.Shift(1)).Sub(spread.Log1p()).Scale(0.5)
		density := logExitDensity(t.Div(alpha.Square()), share).Add(drift).Sub(alpha.Log().Scale(2))
		return autodiff.Where(t.Greater(zero), density, minusInfinity)
	},
}

// logExitDensity is the log density of leaving (0, 1) through 0 at time u, from w and without drift.
// On its side of u = 0.3, five terms of either of Feller's series leave an error of about 1e-11.
func logExitDensity(u, w Expr) Expr {
	images, modes := zero, zero
	for k := 1.0; k <= 5; k++ {
		image := w.Shift(2 * (k - 3))
		images = images.Add(image.Mul(w.Square().Sub(image.Square()).Div(u).Scale(0.5).Exp()))
		modes = modes.Add(w.Scale(k * math.Pi).Sin().Scale(k).Mul(u.Scale((1 - k*k) * math.Pi * math.Pi / 2).Exp()))
	}
	early := u.Less(lift(0.3))
	firstImage := w.Square().Div(u).Scale(-0.5).Sub(u.Log().Scale(1.5)).Shift(-logSqrt2Pi)
	firstMode := u.Scale(-math.Pi * math.Pi / 2).Shift(math.Log(math.Pi))
	return autodiff.Where(early, images, modes).Max(zero).Log().Add(autodiff.Where(early, firstImage, firstMode))
}
