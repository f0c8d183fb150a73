package dist

import (
	"math"
	"math/rand/v2"
)

// BernoulliLogit is 1 with probability 1/(1 + exp(−logit)), and otherwise 0.
func BernoulliLogit[L Arg](logit L) Distribution { return bernoulliLogit.New(lift(logit)) }

var bernoulliLogit = &Family{
	Name:    "BernoulliLogit",
	Params:  []Param{{"logit", Real}},
	Support: func([]Expr) Support { return Support{Lower: zero, Upper: one, Discrete: true} },
	// Flipping the sign, unlike x·logit − softplus(logit), does not cancel in the tails.
	LogDensity: func(x Expr, p []Expr) Expr { return x.Scale(-2).Shift(1).Mul(p[0]).Softplus().Neg() },
	Draw: func(r *rand.Rand, p []float64) float64 {
		if r.Float64()*(1+math.Exp(-p[0])) < 1 {
			return 1
		}
		return 0
	},
}
