package check

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/special"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// An interval is all that a response says of its residual. Letting that residual be
// Normal(shift, scale), and not standard, widens any family by two parameters to test.
type interval struct{ low, high float64 }

// point returns the one value that may stand for an interval that is narrow, or very far out.
func (in interval) point() (z float64, ok bool) {
	const narrow, far = 1e-3, 30
	switch {
	case in.high-in.low < narrow:
		return (in.low + in.high) / 2, true
	case in.low > far:
		return in.low, true
	}
	return in.high, in.high < -far
}

// ends returns the log of the interval's standard normal probability P, and φ/P at each end.
func (in interval) ends() (logP, atLow, atHigh float64) {
	a, b := in.low, in.high
	if a > -b {
		a, b = -b, -a
	}
	logP = vec.ScalarLogNormalCDF(b)
	if !math.IsInf(a, -1) {
		logP += special.Log1mExp(vec.ScalarLogNormalCDF(a) - logP)
	}
	height := func(z float64) float64 { return vec.ScalarExp(-z*z/2-logP) / (math.Sqrt2 * math.SqrtPi) }
	return logP, height(in.low), height(in.high)
}

// finite returns 0 for an infinite end, where the density that it multiplies is 0.
func (in interval) finite() (low, high float64) {
	if vec.Finite(in.low) {
		low = in.low
	}
	if vec.Finite(in.high) {
		high = in.high
	}
	return low, high
}

// shift returns the score for a shift and its observed information: the mean of a standard
// normal in the interval, and 1 less its variance there.
func (in interval) shift() (score, information float64) {
	if z, ok := in.point(); ok {
		return z, 1
	}
	_, atLow, atHigh := in.ends()
	low, high := in.finite()
	score = atLow - atHigh
	return score, min(max(score*score-low*atLow+high*atHigh, 1e-12), 1)
}

// A latentNormal makes precision·z − shift standard normal. In these terms the log
// likelihood of intervals is concave (Olsen's parameters for censored regression).
type latentNormal struct{ shift, precision float64 }

// expansion is a log likelihood with its derivatives in the shift and the precision.
type expansion struct {
	value    float64
	gradient [2]float64
	hessian  [3]float64 // shift twice, both, precision twice
}

// A run is equal intervals. Counts have many.
type run struct {
	interval
	count float64
}

func runsOf(intervals []interval) (runs []run) {
	places := map[interval]int{}
	for _, in := range intervals {
		at, seen := places[in]
		if !seen {
			at = len(runs)
			places[in] = at
			runs = append(runs, run{in, 0})
		}
		runs[at].count++
	}
	return runs
}

func (n latentNormal) expand(runs []run) (e expansion) {
	logPrecision := math.Log(n.precision)
	for _, in := range runs {
		if z, ok := in.point(); ok {
			t := n.precision*z - n.shift
			e.value += in.count * (logPrecision - t*t/2)
			e.gradient[0] += in.count * t
			e.gradient[1] += in.count * (1/n.precision - t*z)
			e.hessian[0] -= in.count
			e.hessian[1] += in.count * z
			e.hessian[2] -= in.count * (z*z + 1/(n.precision*n.precision))
			continue
		}
		moved := interval{n.precision*in.low - n.shift, n.precision*in.high - n.shift}
		logP, atLow, atHigh := moved.ends()
		a, b := in.finite()
		movedA, movedB := moved.finite()
		aa, bb, ab := atLow*(movedA-atLow), -atHigh*(movedB+atHigh), atLow*atHigh
		e.value += in.count * logP
		e.gradient[0] += in.count * (atLow - atHigh)
		e.gradient[1] += in.count * (b*atHigh - a*atLow)
		e.hessian[0] += in.count * (aa + 2*ab + bb)
		e.hessian[1] -= in.count * (a*aa + (a+b)*ab + b*bb)
		e.hessian[2] += in.count * (a*a*aa + 2*a*b*ab + b*b*bb)
	}
	return e
}

// fitLatent maximises the likelihood by Newton's method, over the shift and, if scaled, the
// precision. gain is twice the rise in its log from the standard normal.
func fitLatent(runs []run, scaled bool) (n latentNormal, gain float64) {
	const steps, halvings, enough = 30, 20, 0.01
	n = latentNormal{0, 1}
	e := n.expand(runs)
	start := e.value
	for range steps {
		g, h := e.gradient, e.hessian
		move := [2]float64{-g[0] / h[0], 0}
		if determinant := h[0]*h[2] - h[1]*h[1]; scaled && determinant > 1e-9*h[0]*h[2] {
			move = [2]float64{(h[1]*g[1] - h[2]*g[0]) / determinant, (h[1]*g[0] - h[0]*g[1]) / determinant}
		}
		if !(move[0]*g[0]+move[1]*g[1] > enough) {
			break
		}
		for k := range halvings {
			next := latentNormal{n.shift + math.Ldexp(move[0], -k), n.precision + math.Ldexp(move[1], -k)}
			if next.precision <= 0 {
				continue
			}
			if tried := next.expand(runs); tried.value > e.value {
				n, e = next, tried
				break
			}
		}
		if e.gradient == g {
			break
		}
	}
	return n, 2 * (e.value - start)
}
