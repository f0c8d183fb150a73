package hmc

import (
	"math"
	"math/bits"
)

// A Stage is a part of a chain's life. They come in this order.
type Stage int

const (
	// Starting is before the first iteration, which begins by walking uphill.
	Starting Stage = iota
	// Fitting runs windows of iterations and refits the metric after each.
	Fitting
	// Trying tests quarter turns, if the posterior looks normal.
	Trying
	// Stepping settles the step size, with the metric frozen.
	Stepping
	// Sampling adapts nothing.
	Sampling
)

// The lengths of warm-up's parts, in iterations. docs/sampler.md has the reasons.
const (
	shortestWindow = 10
	windowGrowth   = 0.6 // a window's length over the history's
	// The history is as long as these when the walk in seems over, and when its
	// statistics can be trusted.
	arrivedDraws = 25
	trustedDraws = 50
	// fittingLimit bounds an automatic warm-up whose fit never settles.
	fittingLimit = 1500
	// frozenShare is the part of a warm-up that comes after the last refit.
	frozenShare    = 0.15
	shortestFrozen = 40
)

// Schedule says where a chain is in its warm-up.
type Schedule struct {
	Stage Stage
	// Window is the length of the present run of iterations, after which
	// warm-up decides again, and Left is how many of them remain.
	Window, Left int
	// WindowGradients is the chain's count of gradients when the window began.
	WindowGradients int
	// Accepted sums the window's acceptance rates.
	Accepted float64
}

// open begins a window, cut short to end a warm-up of fixed length on time.
func (c *Chain) open(stage Stage, length int) {
	if total := c.config.Warmup; total > 0 {
		left := total - c.state.Iterations
		fitting := c.fittingLeft()
		switch {
		case stage == Fitting && fitting < shortestWindow, stage == Stepping, stage == Sampling && left > 0:
			stage, length = Stepping, left
		case stage == Fitting && fitting < length+shortestWindow:
			length = fitting
		}
		if length = min(length, left); length == 0 {
			stage = Sampling
		}
	}
	c.state.Schedule = Schedule{Stage: stage, Window: length, Left: length, WindowGradients: c.system.gradients}
	if stage == Fitting {
		c.state.History.reserve(length, c.system.dim)
	} else {
		c.state.History, c.fitter = History{}, fitter{cost: c.fitter.cost}
	}
	c.retune()
}

// fittingLeft returns the iterations before a warm-up of fixed length freezes.
func (c *Chain) fittingLeft() int {
	return c.config.Warmup - int(math.Ceil(frozenShare*float64(c.config.Warmup))) - c.state.Iterations
}

// nextWindow returns the length of the next window of fitting, or 0 for none,
// given how many more draws the fit should rest on.
func (c *Chain) nextWindow(missing int) int {
	held := c.state.History.len()
	grown := max(shortestWindow, int(windowGrowth*float64(held)))
	switch {
	case c.config.Warmup > 0 && c.fittingLeft() > 0:
		return grown
	case c.config.Warmup > 0 || missing <= held/8 || c.state.Iterations >= fittingLimit:
		return 0
	}
	// A quarter of each window goes to replace the oldest draws.
	return max(shortestWindow, min(grown, missing*4/3, fittingLimit-c.state.Iterations))
}

// drawsNeeded is the length of history that a final fit should rest on, judged
// from a fit to n draws that took some steps each.
func drawsNeeded(result *fit, dim, n int, steps float64) int {
	// A normal posterior is known exactly from dim+1 draws and their gradients.
	// The less normal it is, the more there is to average out.
	needed := 25 + min(110, 400*math.Sqrt(result.misfit))
	if result.complete && result.metric.Kind != Diagonal {
		needed += float64(dim)
	}
	// Long trajectories mean correlations that the draws so far have not shown.
	if steps > 12*math.Sqrt(math.Sqrt(float64(dim))) {
		needed = max(needed, min(2*float64(dim), 600))
	}
	// A slow coordinate must have crossed its range several times.
	needed = max(needed, min(500, float64(n)*20/result.effective))
	return int(needed)
}

// steppingLength is longer where the step size must allow for rare regions.
func (c *Chain) steppingLength() int {
	length := max(shortestFrozen, int(frozenShare*float64(c.state.Iterations)))
	if c.state.Step.uneven(c.state.Tuning.Width) {
		length *= 3
	}
	return length
}

// depthLimit keeps trees short while the metric rests on few draws, since the
// next refit does more for the chain than a long trajectory would.
func (c *Chain) depthLimit() int {
	if c.state.Schedule.Stage > Fitting {
		return c.config.MaxDepth
	}
	draws := max(c.state.History.len(), c.state.Iterations/4)
	return min(c.config.MaxDepth, 2+bits.Len(uint(draws/shortestWindow+1)))
}
