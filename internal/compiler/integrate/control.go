package integrate

import "math"

// The rules for the size of a step.
const (
	firstShare   = math.Pi / 32 // of the way to the first event; with a round share, all stages can fall on one phase of a season
	safety       = 0.9
	mostStretch  = 1.05  // to reach an event
	leastOfTime  = 1e-15 // a shorter step is lost to rounding
	leastOfRange = 1e-30 // the limit near time 0

	// The explicit method is given up after so many steps with |h·λ| over 2, near the edge of its stability.
	patienceIfStiff, patienceUnasked = 8, 200
	stiffStep                        = 2 * 2
)

// A clock chooses the steps of one subject.
type clock struct {
	growth      *growth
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

// A growth holds safety·(2ᵏ)^(−1/(2·order)) for k from −32 to 32, for an estimate that goes as h^order.
type growth [65]float64

var fifthPower, eighthPower = newGrowth(5), newGrowth(8)

func newGrowth(order float64) *growth {
	var powers growth
	for i := range powers {
		powers[i] = safety * math.Exp2(float64(32-i)/(2*order))
	}
	return &powers
}

// factorFor returns the factor on a step's size that should just meet the tolerance, given its
// squared error. Interpolation is much faster than a power.
func (powers *growth) factorFor(squared float64) float64 {
	const bias, fraction = 1023, 52 // of a float64
	switch {
	case squared < 0x1p-32:
		return powers[0]
	case squared < 0x1p32:
		bits := math.Float64bits(squared)
		k, within := bits>>fraction-(bias-32), float64(int64(bits%(1<<fraction)))/(1<<fraction)
		return powers[k] + within*(powers[k+1]-powers[k])
	}
	return powers[len(powers)-1]
}

// accept moves on by the step that was tried.
func (c *clock) accept(squared float64) {
	next := c.growth.factorFor(squared) * c.trying
	switch {
	case c.rejected && next > c.trying:
		next = c.trying
	case squared < 0x1p-32 && next < c.wanted: // an event cut the step short
		next = c.wanted
	}
	c.wanted, c.rejected = next, false
	if c.trying == c.target-c.now {
		c.now = c.target
	} else {
		c.now += c.trying
	}
}

// reject shortens the step, and says why if it cannot.
func (c *clock) reject(squared float64) cause {
	c.wanted, c.rejected = c.growth.factorFor(squared)*c.trying, true
	switch {
	case c.wanted > leastOfTime*math.Abs(c.now) && c.wanted > leastOfRange*(c.target-c.now):
		return solved
	case squared <= math.MaxFloat64:
		return vanishingStep
	}
	return notFinite
}
