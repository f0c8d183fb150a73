package special

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (
	logTwoPi  = 1.8378770664093454835606594728112353
	logPi     = 1.1447298858494001741434273513530587
	sqrtTwoPi = math.Sqrt2 * math.SqrtPi
)

// Log1mExp returns log(1 - exp(x)) for x <= 0.
func Log1mExp(x float64) float64 {
	if x > -math.Ln2 {
		return vec.ScalarLog(-math.Expm1(x))
	}
	return math.Log1p(-math.Exp(x))
}

// logGrowth returns log(1+t) and its relative shortfall from t, (log(1+t) - t)/t, for t = step/base.
// The shortfall does not cancel as t nears 0, nor underflow as t² would.
func logGrowth(base, step float64) (log, shortfall float64) {
	t := step / base
	if math.Abs(t) > 0.125 {
		log = vec.ScalarLog((base + step) / base)
		return log, log/t - 1
	}
	// log(1+t) = 2 atanh(r).
	inverse := 1 / (2 + t)
	r := t * inverse
	s := r * r
	series := 1.0/3 + s*(1.0/5+s*(1.0/7+s*(1.0/9+s*(1.0/11+s*(1.0/13+s*(1.0/15))))))
	shortfall = 2*s*series*inverse - r
	return t + t*shortfall, shortfall
}

func logGamma(x float64) float64 {
	if x < 0x1p-70 {
		return -vec.ScalarLog(x)
	}
	value, _ := math.Lgamma(x)
	return value
}
