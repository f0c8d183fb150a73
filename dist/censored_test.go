package dist

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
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

// The masses are worked by hand, for d = Exponential(rate) or Laplace(0, 1/rate).
func TestPointMassesNest(t *testing.T) {
	const psi, rate = 0.7, 1.5
	tail := func(rate, x float64) float64 { return math.Exp(-rate * x) }
	for name, c := range map[string]struct {
		d    func(psi, rate Expr) Distribution
		x    []float64
		want func(p, r float64) []float64
	}{
		"a censored hurdle": {
			func(p, r Expr) Distribution { return Censored(ZeroInflated(p, Exponential(r)), -inf, 2) },
			[]float64{0, 1, 2}, func(p, r float64) []float64 { return []float64{1 - p, p * r * tail(r, 1), p * tail(r, 2)} }},
		"a hurdle before censoring": {
			func(p, r Expr) Distribution { return ZeroInflated(p, Censored(Exponential(r), 0.5, 2)) },
			[]float64{0, 0.5, 1, 2},
			func(p, r float64) []float64 {
				return []float64{1 - p, p - p*tail(r, 0.5), p * r * tail(r, 1), p * tail(r, 2)}
			}},
		"zeros under a limit": {
			func(p, r Expr) Distribution { return Censored(ZeroInflated(p, Exponential(r)), []float64{0.5, 0}, inf) },
			[]float64{0.5, 0}, func(p, r float64) []float64 { return []float64{1 - p*tail(r, 0.5), 1 - p} }},
		"zeros on the upper limit": {
			func(p, r Expr) Distribution { return Censored(ZeroInflated(p, Laplace(0, one.Div(r))), -1, 0) },
			[]float64{-1, 0}, func(p, r float64) []float64 { return []float64{p * tail(r, 1) / 2, 1 - p/2} }},
		"a limit at 0 in some rows": {
			func(p, r Expr) Distribution {
				return ZeroInflated(p, Censored(Laplace(0, one.Div(r)), []float64{0, -1, -1}, inf))
			},
			[]float64{0, 0, -1}, func(p, r float64) []float64 { return []float64{1 - p/2, 1 - p, p * tail(r, 1) / 2} }},
		"marked rows outside": {
			func(p, r Expr) Distribution { return RightCensored(ZeroInflated(p, Exponential(r)), []int{1, 0, 1, 0}) },
			[]float64{0, 0, 1, 1}, func(p, r float64) []float64 { return []float64{1, 1 - p, p * tail(r, 1), p * r * tail(r, 1)} }},
		"marked rows inside": {
			func(p, r Expr) Distribution { return ZeroInflated(p, RightCensored(Exponential(r), []int{1, 0, 1, 0})) },
			[]float64{0, 0, 1, 1}, func(p, r float64) []float64 { return []float64{1, 1 - p, p * tail(r, 1), p * r * tail(r, 1)} }},
		"censored twice": {
			func(p, r Expr) Distribution {
				return RightCensored(Censored(ZeroInflated(p, Exponential(r)), -inf, 2), []int{1, 0})
			},
			[]float64{2, 2}, func(p, r float64) []float64 { return []float64{p * tail(r, 2), p * tail(r, 2)} }},
		"truncated at the zeros": {
			func(p, r Expr) Distribution { return Truncated(ZeroInflated(p, Exponential(r)), 0, 2) },
			[]float64{0, 1},
			func(p, r float64) []float64 {
				return []float64{(1 - p) / (1 - p*tail(r, 2)), p * r * tail(r, 1) / (1 - p*tail(r, 2))}
			}},
		"mixed with a density": {
			func(p, r Expr) Distribution {
				return Mixture([]float64{0.5, 0.5}, Exponential(r), ZeroInflated(p, Exponential(r)))
			},
			[]float64{0, 1}, func(p, r float64) []float64 { return []float64{(1 - p) / 2, (1 + p) / 2 * r * tail(r, 1)} }},
		"emitted": {
			func(p, r Expr) Distribution {
				return HiddenMarkov([]float64{0.5, 0.5}, square(one, zero, zero, one), Exponential(r), ZeroInflated(p, Exponential(r)))
			},
			[]float64{0, 1}, func(p, r float64) []float64 { return []float64{(1 - p) / 2 * p * r * tail(r, 1)} }},
	} {
		t.Run(name, func(t *testing.T) {
			var v variables
			d := c.d(v.add([]float64{psi}), v.add([]float64{rate}))
			require.NoError(t, d.Check(lift(c.x), one))
			for i, want := range c.want(psi, rate) {
				value, gradient := v.gradient(t, d.LogDensity(lift(c.x)).Reshape(-1).At(i))
				assertClose(t, math.Log(want), value, rounding, fmt.Sprint("row ", i))
				logMass := func(at []float64) float64 { return math.Log(c.want(at[0], at[1])[i]) }
				assert.InDeltaSlice(t, fd.Gradient(nil, logMass, v.point, &fd.Settings{Formula: fd.Central}), gradient, 1e-8)
			}
		})
	}
}
