package dist

import (
	"math"
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/special"
)

// VonMises has density exp(kappa·cos(x − mu)) / (2π·I₀(kappa)), for angles from
// −π to π. A parameter with this prior moves freely across ±π.
func VonMises[M, K Arg](mu M, kappa K) Distribution { return vonMises.New(lift(mu), lift(kappa)) }

var vonMises = &Family{
	Name:    "VonMises",
	Params:  []Param{{"mu", Real}, {"kappa", NonNegative}},
	Support: func([]Expr) Support { return Support{Lower: lift(-math.Pi), Upper: lift(math.Pi), Structure: Circle} },
	LogDensity: func(x Expr, p []Expr) Expr {
		cosine := x.Sub(p[0]).Cos()
		if x.IsConst() && rank(p[0]) == 0 { // the data's sines and cosines fold away
			cosine = x.Cos().Mul(p[0].Cos()).Add(x.Sin().Mul(p[0].Sin()))
		}
		return ifHuge(p[1], p[1].Mul(cosine).Sub(p[1].LogBesselI0()).Shift(-2*logSqrt2Pi), hugeVonMises, x, p)
	},
	LogTails: func(x Expr, p []Expr) (Expr, Expr) {
		arc := func(from, to Expr) Expr { return pointwise("arc", logArcIntegral, from.Sub(p[0]), to.Sub(p[0]), p[1]) }
		return symmetric(Expr.LogSigmoid)(arc(lift(-math.Pi), x).Sub(arc(x, lift(math.Pi))))
	},
	Draw: func(r *rand.Rand, p []float64) float64 {
		return math.Remainder(p[0]+vonMisesVariate(r, p[1]), 2*math.Pi)
	},
}

func logArcIntegral(x, slopes []float64) float64 {
	logIntegral, by := special.LogArcIntegral(x[0], x[1], x[2])
	copy(slopes, by[:])
	return logIntegral
}

// vonMisesVariate rejects from a wrapped Cauchy (Best and Fisher 1979). It works
// with the tangent of half the angle, which keeps its digits for any kappa.
func vonMisesVariate(r *rand.Rand, kappa float64) float64 {
	// The proposal is proportional to 1/(c + kappa·(1 − cos θ)), and c·exp(1 − c) ≤ 1.
	c := 0.5 + 0.25/(math.Hypot(0.5, kappa)+kappa)
	spread := math.Sqrt(c/2) / math.Sqrt(c/2+kappa)
	for {
		t := spread * cauchyVariate(r)
		if level := c + 2*(kappa*t*t/(1+t*t)); r.Float64() <= level*math.Exp(1-level) {
			return 2 * math.Atan(t)
		}
	}
}
