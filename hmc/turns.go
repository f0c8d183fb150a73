package hmc

import "math"

// A quarter turn of a standard normal's motion swaps position with momentum,
// and so gives an independent draw. Where the whitened posterior is close to
// normal, the rotating integrator makes that turn in a step or two, and an
// accept-reject test keeps it exact.
const (
	trialLength  = 20
	maxTurnSteps = 3
	// Every kernelPeriod-th draw still comes from the chain's own kernel, whose
	// smaller steps reach tails that the turns would enter too seldom.
	kernelPeriod = 10
)

// turnAccept is the acceptance rate that turns of so many steps must reach to
// beat the next longer choice.
var turnAccept = [maxTurnSteps + 1]float64{1: 0.88, 2: 0.88, 3: 0.93}

// turnIntegrator returns the integrator for a turn of some steps. Longer turns
// go a tenth further, which offsets the correlation that rejections cause.
func turnIntegrator(steps int) integrator {
	if steps <= 1 {
		return newIntegrator(quarterStep, true)
	}
	return newIntegrator(2*math.Sin(1.1*math.Pi/4/float64(steps)), true)
}

// firstTrial returns the steps in the first turn to try, or 0 if none is worth trying.
func (c *Chain) firstTrial(misfit float64) int {
	switch {
	case !c.config.QuarterTurns || misfit >= 0.05 || c.state.Step.Misses > 0 || c.state.Tuning.StepSize <= 0.6:
		return 0
	case c.fitter.cost <= drawCost: // One step gives poorer draws, to save little.
		return 2
	}
	return 1
}

// trialLost reports whether the turns on trial can no longer reach their mark.
func (c *Chain) trialLost() bool {
	schedule := &c.state.Schedule
	if schedule.Stage != Trying {
		return false
	}
	mark := max(turnAccept[c.state.Tuning.TurnSteps], c.config.TargetAccept)
	return schedule.Accepted+float64(schedule.Left) < mark*trialLength
}

// judgeTrial keeps the turns on trial, or tries longer ones, or gives them up.
func (c *Chain) judgeTrial() {
	tuning := &c.state.Tuning
	switch {
	case !c.trialLost():
		c.open(Sampling, 0)
	case tuning.TurnSteps < maxTurnSteps && (c.config.Warmup == 0 || c.config.Warmup-c.state.Iterations >= 2*trialLength):
		tuning.TurnSteps++
		c.open(Trying, trialLength)
	default:
		tuning.TurnSteps = 0
		c.open(Stepping, c.steppingLength())
	}
}
