package special

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A tail is the probability on one side of a point under a gamma or beta distribution.
// The smaller side is computed and the other taken from it, so that both are accurate.
type tail struct {
	log dual // log probability
	// The kernel is the density times a scale: x (gamma) or x(1-x) (beta). Its ratio to the probability
	// is kept too, because far out both logs are huge and their difference would lose its digits.
	logKernel, logRatio, logScale float64
}

// tailFromKernel returns the tail whose probability is the kernel times a factor.
func tailFromKernel(logKernel, logFactor dual, logScale float64) tail {
	return tail{logKernel.add(logFactor), logKernel.value, -logFactor.value, logScale}
}

// constantTail returns a tail that no small change of the arguments moves.
func constantTail(log float64) tail {
	if math.IsNaN(log) {
		return tail{dual{log, log, log}, log, log, log}
	}
	return tail{dual{value: log}, math.Inf(-1), math.Inf(-1), 0}
}

// otherSide returns the complement of t.
func (t tail) otherSide() tail {
	log := Log1mExp(t.log.value)
	if math.IsInf(log, -1) || math.IsInf(t.log.value, -1) {
		return constantTail(log)
	}
	other := t.log.scale(-vec.ScalarExp(t.log.value - log))
	other.value = log
	return tail{other, t.logKernel, t.logKernel - log, t.logScale}
}

// edgeSlope returns the limit of scale x^(shape-1) as x falls to 0.
func edgeSlope(shape, scale float64) float64 {
	return scale * math.Pow(0, shape-1)
}

// largeShape is the shape from which quadrature replaces series and continued fractions, whose
// length grows with its square root.
const largeShape = 1000

// nodes and weights are a Gauss-Legendre rule on [0, 1].
var nodes, weights = func() (x, w [32]float64) {
	quad.Legendre{}.FixedLocations(x[:], w[:], 0, 1)
	return x, w
}()

// decayLength returns the s > 0 at which exp(-slope s - curvature s²/2) has become negligible.
func decayLength(slope, curvature float64) float64 {
	const drop = 45
	return drop / (slope/2 + math.Hypot(slope/2, math.Sqrt(drop/2)*math.Sqrt(curvature)))
}

// logPowerIntegral returns the log of the integral over s > 0 of
//
//	exp(-slope s) g(rateA s)^(a-1) g(rateB s)^(b-1), where g(t) = (1+t) exp(-t),
//
// which is a tail of a gamma or beta density with large shapes, relative to its inner end. The
// derivatives are those of that density: they act on the powers of 1+t alone.
func logPowerIntegral(slope, a, rateA, b, rateB float64) dual {
	length := decayLength(slope, (a-1)*rateA*rateA+(b-1)*rateB*rateB)
	var sum dual
	for i, node := range &nodes {
		s := node * length
		logA, shortfallA := logGrowth(1, rateA*s)
		logB, shortfallB := logGrowth(1, rateB*s)
		height := math.Exp(s * ((a-1)*rateA*shortfallA + (b-1)*rateB*shortfallB - slope))
		sum = sum.add(dual{1, logA, logB}.scale(weights[i] * height))
	}
	return sum.log().shift(vec.ScalarLog(length))
}
