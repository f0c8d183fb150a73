package dist

import (
	"math"
	"testing"
)

// A limit beyond a bound that moves censors every value, with probability 1.
func TestLimitsMayLieBeyondABoundThatMoves(t *testing.T) {
	var v variables
	bound := v.add([]float64{2})
	left := Censored(Uniform(0, bound), []float64{3, 1}, inf).LogDensity(lift([]float64{3, 1.5}))
	right := Censored(Pareto(1, bound), -inf, []float64{1, 8}).LogDensity(lift([]float64{1, 8}))
	value, gradient := v.gradient(t, left.Sum())
	assertClose(t, -math.Ln2, value, 0, "left")
	assertClose(t, -0.5, gradient[0], 0, "left slope")
	value, gradient = v.gradient(t, right.Sum())
	assertClose(t, -2*math.Ln2, value, 0, "right")
	assertClose(t, 0.5, gradient[0], 0, "right slope")
	value, _ = v.gradient(t, Censored(Uniform(0, bound), 1, 3).LogDensity(lift(2.5)))
	assertClose(t, -inf, value, 0, "an uncensored value beyond the bound")
}
