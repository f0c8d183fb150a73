package integrate

import "math"

// The rules for the size of a step.
const (
	firstShare   = 0.1 // of the way to the first event
	safety       = 0.9
	mostGrowth   = 6
	mostCut      = 0.2
	mostStretch  = 1.05  // to reach an event
	leastOfTime  = 1e-15 // a shorter step is lost to rounding
	leastOfRange = 1e-30 // the limit near time 0
)

// A clock chooses the steps of one subject.
type clock struct {
	now, target float64
	wanted      float64 // the step size that the errors so far suggest; 0 at first
	trying      float64
	tries       int // since the last event
	rejected    bool
}

// aim sets the time of the next event, which is later than now.
func (c *clock) aim(target float64) {
	c.target, c.tries = target, 0
	if c.wanted == 0 {
		c.wanted = firstShare * (target - c.now)
	}
}

// propose returns the size of the next step. It lands on the event, and leaves no sliver before it.
func (c *clock) propose() float64 {
	switch left := c.target - c.now; {
	case left <= mostStretch*c.wanted:
		c.trying = left
	case left < 2*c.wanted:
		c.trying = left / 2
	default:
		c.trying = c.wanted
	}
	c.tries++
	return c.trying
}

// accept moves on by the step that was tried. factor times that would just have met the tolerance.
func (c *clock) accept(factor float64) {
	most := max(c.wanted, mostGrowth*c.trying) // an event may have cut the step short
	if c.rejected {
		most = c.trying
	}
	c.wanted, c.rejected = min(safety*factor*c.trying, most), false
	if c.trying == c.target-c.now {
		c.now = c.target
	} else {
		c.now += c.trying
	}
}

// reject shortens the step, and says why if it cannot.
func (c *clock) reject(factor float64) cause {
	c.wanted, c.rejected = mostCut*c.trying, true
	if safety*factor > mostCut {
		c.wanted = safety * factor * c.trying
	}
	switch {
	case c.wanted > leastOfTime*math.Abs(c.now) && c.wanted > leastOfRange*(c.target-c.now):
		return solved
	case factor > 0:
		return vanishingStep
	}
	return notFinite
}
