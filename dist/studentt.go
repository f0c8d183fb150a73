package dist

import (
	"math"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// StudentT has density Γ((nu+1)/2) / (Γ(nu/2)·√(nu·π)·sigma) · (1 + z²/nu)^(−(nu+1)/2),
// where z = (x − mu)/sigma.
func StudentT[N, M, S Arg](nu N, mu M, sigma S) Distribution {
	return studentT.New(lift(nu), lift(mu), lift(sigma))
}

var studentT = &Family{
	Name:       "StudentT",
	Params:     []Param{{"nu", Positive | selfGuarding}, {"mu", Real}, {"sigma", logged}},
	LogDensity: func(x Expr, p []Expr) Expr { return standardT(ratio{x.Sub(p[1]), p[2]}, p[0]).Sub(p[2].Log()) },
	LogTails: func(x Expr, p []Expr) (Expr, Expr) {
		z := x.Sub(p[1]).Div(p[2])
		_, outside := foldedTTails(ratio{x.Sub(p[1]), p[2]}, p[0])
		beyond := outside.Shift(-math.Ln2)
		// The formula has no gradient at 0, where it takes the root of z².
		central, slope := z.Abs().Less(lift(1e-9)), logTPeak(p[0]).Exp().Scale(2)
		return symmetric(func(z Expr) Expr {
			return autodiff.Where(central, slope.Mul(z).Shift(-math.Ln2), autodiff.Where(z.Less(zero), beyond, beyond.Log1mExp()))
		})(z)
	},
	Moments: func(p []Expr) (Expr, Expr) {
		return autodiff.Where(p[0].Greater(one), p[1], undefined), p[2].Mul(tVariance(p[0]).Sqrt())
	},
	Draw: func(r *rand.Rand, p []float64) float64 { return p[1] + p[2]*tVariate(r, p[0]) },
}

func logTPeak(nu Expr) Expr {
	return autodiff.LogGammaRatio(nu.Scale(0.5), lift(0.5)).Shift(-logSqrt2Pi)
}

func standardT(z ratio, nu Expr) Expr {
	return logTPeak(nu).Sub(nu.Shift(1).Scale(0.5).Mul(logOnePlusSquare(z, nu)))
}

// logOnePlusSquare returns log(1 + z²/nu).
func logOnePlusSquare(z ratio, nu Expr) Expr {
	return autodiff.IfNotFinite(z.value().Square().Div(nu).Log1p(), func(args ...Expr) Expr {
		return logSquareOver(ratio{args[0], args[1]}, args[2]).Softplus()
	}, z.deviation, z.scale, nu)
}

// logSquareOver returns log(z²/nu).
func logSquareOver(z ratio, nu Expr) Expr { return z.logAbs().Scale(2).Sub(nu.Log()) }

// foldedTTails returns the tails of |T| at |z|.
func foldedTTails(z ratio, nu Expr) (below, above Expr) {
	return logitBetaTails(lift(0.5), nu.Scale(0.5), logSquareOver(z, nu))
}

func tVariance(nu Expr) Expr {
	return autodiff.Where(nu.Greater(lift(2)), nu.Div(nu.Shift(-2)), autodiff.Where(nu.Greater(one), infinity, undefined))
}

func tVariate(r *rand.Rand, nu float64) float64 {
	return r.NormFloat64() * tSpread(r, nu)
}

// tSpread draws √(nu/w), where w is chi-squared.
func tSpread(r *rand.Rand, nu float64) float64 {
	return math.Exp((math.Log(nu/2) - logGammaVariate(r, nu/2)) / 2)
}

// HalfStudentT has twice the density of StudentT(nu, 0, sigma), for x ≥ 0.
func HalfStudentT[N, S Arg](nu N, sigma S) Distribution {
	return halfStudentT.New(lift(nu), lift(sigma))
}

var halfStudentT = &Family{
	Name:       "HalfStudentT",
	Params:     []Param{{"nu", Positive | selfGuarding}, {"sigma", logged}},
	Support:    nonNegative,
	LogDensity: func(x Expr, p []Expr) Expr { return standardT(ratio{x, p[1]}, p[0]).Sub(p[1].Log()).Shift(math.Ln2) },
	LogTails:   func(x Expr, p []Expr) (Expr, Expr) { return foldedTTails(ratio{x, p[1]}, p[0]) },
	Moments: func(p []Expr) (Expr, Expr) {
		nu := p[0]
		mean := autodiff.Where(nu.Greater(one), logTPeak(nu).Exp().Scale(2).Mul(nu).Div(nu.Shift(-1)), infinity)
		return p[1].Mul(mean), p[1].Mul(tVariance(nu).Sub(mean.Square()).Sqrt())
	},
	Draw: func(r *rand.Rand, p []float64) float64 { return p[1] * math.Abs(tVariate(r, p[0])) },
}
