package lbfgs

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const maxTrials = 60 // in one line search

// Search moves At uphill by at most limit times direction, and leaves the old point in Trial.
// It returns the multiple, 0 if none was found, and whether the slope fell over the step, as a
// quasi-Newton method needs in order to learn from it. With exact, it spends one more evaluation
// on getting near the top of the line.
//
// It asks for the weak Wolfe conditions, which can be met across a kink too. It backs away from
// undefined points, and goes by the slope once rounding hides the gain (Hager and Zhang's
// approximate Wolfe conditions).
func (c *Cursor) Search(direction []float64, limit float64, exact bool) (length float64, curved bool) {
	slope := vec.Dot(c.At.Gradient, direction)
	if !(slope > 0 && limit > 0) || !vec.Finite(slope) {
		return 0, false
	}
	short, long := 0.0, math.Inf(1)
	length = min(1, limit)
	for range maxTrials {
		ok := c.Try(length, direction)
		gain := c.Trial.Log - c.At.Log
		slopeThere := vec.Dot(c.Trial.Gradient, direction)
		switch {
		case !ok || gain < 1e-4*length*slope && (gain < -c.At.Noise() || slopeThere < -0.8*slope):
			long = length
		case exact && slopeThere < slope:
			length = min(length*slope/(slope-slopeThere), 100*length, limit, (length+long)/2)
			exact = false
			continue
		case slopeThere <= 0.9*slope || length == limit:
			c.Accept()
			return length, slopeThere <= 0.999*slope
		default:
			short = length
		}
		switch {
		case math.IsInf(long, 1):
			length = min(4*length, limit)
		case short > 0:
			length = (short + long) / 2
		default: // the peak of the parabola through what is known
			length *= min(0.5, max(0.1, 0.5/(1-gain/(length*slope))))
		}
	}
	if short == 0 || !c.Try(short, direction) || !c.Trial.Above(c.At.Log) {
		return 0, false
	}
	c.Accept()
	return short, false
}
