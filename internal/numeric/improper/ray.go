package improper

import (
	"github.com/kurumi-mcmc/kurumi/internal/numeric/lbfgs"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// HoldsUp reports whether the log density falls by less than fall on each stage of a move along
// direction. The stages end at the given multiples of it. A negative fall asks for a rise.
func HoldsUp(c *lbfgs.Cursor, direction []float64, fall float64, lengths ...float64) bool {
	level := c.At.Log
	for _, length := range lengths {
		// Only the level matters: so far out, the gradient may well overflow.
		vec.Axpy(c.Trial.Position, length, direction, c.At.Position)
		c.Trial.Log = c.LogDensity(c.Trial.Position, c.Trial.Gradient)
		// The test is strict, so that a fall that is lost in rounding proves nothing.
		if !vec.Finite(level) || !(c.Trial.Log > level-fall) {
			return false
		}
		level = c.Trial.Log
	}
	return true
}

// LevelsOff reports whether the density falls behind the cursor but holds up ahead of it, and the
// multiple of direction over which it falls. That multiple sets how far ahead to look, so the
// direction may be approximate.
func LevelsOff(c *lbfgs.Cursor, direction []float64) (length float64, ok bool) {
	const maxLengthenings = 40
	slack := 1e-6 + c.At.Noise()
	length = 1
	for range maxLengthenings + 1 {
		if !HoldsUp(c, direction, slack, length) {
			break
		}
		if !HoldsUp(c, direction, 1e6*slack, -length) {
			return length, HoldsUp(c, direction, 1000*slack, 16*length)
		}
		length *= 4
	}
	return 0, false
}
