package dist

import (
	"math"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

var logSqrt2Pi = math.Log(2*math.Pi) / 2

// Normal has density exp(−z²/2) / (sigma·√(2π)), where z = (x − mu)/sigma.
func Normal[M, S Arg](mu M, sigma S) Distribution { return normal.New(lift(mu), lift(sigma)) }

var normal = standard{
	logDensity: ofValue(standardNormal),
	logTails:   tailsOfValue(symmetric(Expr.LogNormalCDF)),
	sd:         1,
	draw:       (*rand.Rand).NormFloat64,
}.shifted("Normal", "mu", "sigma")

func standardNormal(z Expr) Expr { return z.Square().Scale(-0.5).Shift(-logSqrt2Pi) }

func normalLogDensity(deviation, sigma Expr) Expr {
	return standardNormal(deviation.Div(sigma)).Sub(sigma.Log())
}

// HalfNormal has twice the density of Normal(0, sigma), for x ≥ 0.
func HalfNormal[S Arg](sigma S) Distribution { return halfNormal.New(lift(sigma)) }

var halfNormal = standard{
	logDensity: func(z ratio) Expr { return standardNormal(z.value()).Shift(math.Ln2) },
	logTails: func(z ratio) (Expr, Expr) {
		below := linearNearZero(z.logAbs().Shift(math.Ln2-logSqrt2Pi), z.value().Scale(1/math.Sqrt2).Erf().Log())
		return below, z.value().Neg().LogNormalCDF().Shift(math.Ln2)
	},
	mean: math.Sqrt(2 / math.Pi),
	sd:   math.Sqrt(1 - 2/math.Pi),
	draw: func(r *rand.Rand) float64 { return math.Abs(r.NormFloat64()) },
}.scaled("HalfNormal", "sigma")

// LogNormal is the exp of a Normal(mu, sigma). Its density is that normal's at
// log x, divided by x, for x > 0.
func LogNormal[M, S Arg](mu M, sigma S) Distribution { return logNormal.New(lift(mu), lift(sigma)) }

var logNormal = &Family{
	Name:    "LogNormal",
	Params:  normal.Params,
	Support: nonNegative,
	LogDensity: func(x Expr, p []Expr) Expr {
		return vanishingAtZero(x, normal.LogDensity(x.Log(), p).Sub(x.Log()))
	},
	LogTails: func(x Expr, p []Expr) (Expr, Expr) { return normal.LogTails(x.Log(), p) },
	Moments: func(p []Expr) (Expr, Expr) {
		mean := p[0].Add(p[1].Square().Scale(0.5)).Exp()
		return mean, mean.Mul(p[1].Square().Expm1().Sqrt())
	},
	Draw: func(r *rand.Rand, p []float64) float64 { return math.Exp(normal.Draw(r, p)) },
}

// vanishingAtZero gives data at 0 the limit of a formula that is ∞ − ∞ there.
func vanishingAtZero(x, logDensity Expr) Expr {
	if !x.IsConst() {
		return logDensity
	}
	return autodiff.Where(x.Eq(zero), minusInfinity, logDensity)
}

// SkewNormal has density 2·φ(z)·Φ(alpha·z) / sigma, where z = (x − mu)/sigma, and
// φ and Φ are the standard normal's density and distribution function.
func SkewNormal[M, S, A Arg](mu M, sigma S, alpha A) Distribution {
	return skewNormal.New(lift(mu), lift(sigma), lift(alpha))
}

var skewNormal = &Family{
	Name:   "SkewNormal",
	Params: []Param{{"mu", Real}, {"sigma", logged}, {"alpha", Real}},
	LogDensity: func(x Expr, p []Expr) Expr {
		return normal.LogDensity(x, p).Add(x.Sub(p[0]).Div(p[1]).Mul(p[2]).LogNormalCDF()).Shift(math.Ln2)
	},
	LogTails: func(x Expr, p []Expr) (Expr, Expr) {
		z := x.Sub(p[0]).Div(p[1])
		return autodiff.LogSkewNormalCDF(z, p[2]), autodiff.LogSkewNormalCDF(z.Neg(), p[2].Neg())
	},
	Moments: func(p []Expr) (Expr, Expr) {
		shift := p[2].Div(p[2].Square().Shift(1).Sqrt()).Scale(math.Sqrt(2 / math.Pi))
		return p[0].Add(p[1].Mul(shift)), p[1].Mul(shift.Square().OneMinus().Sqrt())
	},
	Draw: func(r *rand.Rand, p []float64) float64 {
		z := r.NormFloat64()
		if r.NormFloat64() > p[2]*z {
			z = -z
		}
		return p[0] + p[1]*z
	},
}
