package hmc

import "slices"

const (
	// A chain is stuck if it stays put and its energy rose by stuckError.
	stuckError = 5
	// The second attempt is short, because only a point that is also tight can
	// be accepted.
	retryShrink, retryDepth = 4, 5
	// halfStepPeriod is how often an uneven posterior gets a trajectory of half
	// steps, which can leave a tight region in one move.
	halfStepPeriod = 5
)

// transition runs the chain's kernel, with a second attempt if the chain is in
// a region too tightly curved for its step size, where it could stick for long.
//
// This is delayed rejection. With f the chance that the usual kernel is stuck,
// and K the kernel with smaller steps, the second attempt moves from x to y
// with probability f(x)·K(x,y)·f(y). That is reversible because K is.
func (c *Chain) transition() Info {
	s := c.system
	info, stuck := c.attempt()
	info.StepSize = s.integrator.size
	if !stuck || c.state.Schedule.Stage != Sampling {
		return info
	}

	s.spare.set(s.points[0])
	s.integrator = newIntegrator(c.usual.size/retryShrink, c.state.Tuning.Rotate)
	retry := c.config.Kernel.Transition(s, Limits{MaxDepth: min(c.limits.MaxDepth, retryDepth)})
	info.Divergent = info.Divergent || retry.Divergent
	if _, stuck = c.attempt(); stuck {
		info.Energy = retry.Energy
	} else {
		s.points[0].set(s.spare)
	}
	return info
}

// attempt runs the usual kernel, and reports whether a large error kept it in place.
func (c *Chain) attempt() (info Info, stuck bool) {
	s, limits := c.system, c.limits
	s.integrator = c.usual
	if c.state.Tuning.HalfSteps && c.state.Iterations%halfStepPeriod == 0 {
		s.integrator = newIntegrator(c.usual.size/2, c.state.Tuning.Rotate)
		limits.Reach *= 2
	}
	info = c.config.Kernel.Transition(s, limits)
	// The slot says nothing, since a kernel may reuse that of its start.
	return info, !(s.worstError < stuckError) && slices.Equal(c.Position(), s.origin[:s.dim])
}
