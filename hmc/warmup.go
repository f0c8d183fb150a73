package hmc

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/vec"
)

// start walks uphill, and takes the first metric from the curvature on the way.
func (c *Chain) start() {
	s, tuning := c.system, &c.state.Tuning
	scale := s.climb(true)
	if len(c.config.SecondStart) > 0 {
		s.spare.set(s.points[0])
		other, level := c.climbFrom(c.config.SecondStart)
		// A low mode can make up in width what it lacks in height.
		wider := max(0, vec.SumLog(scale)-vec.SumLog(other)) / 2
		if level > s.spare.logDensity+hopelessGap(s.dim)+wider {
			scale = other
		} else {
			s.points[0].set(s.spare)
		}
	}
	vec.Sqrt(scale, scale)
	tuning.Metric = Metric{Kind: Diagonal, Scale: scale}
	s.setMetric(tuning.Metric)
	tuning.StepSize = s.findStep(0.5, false)
	c.open(Fitting, shortestWindow)
}

// climbFrom climbs from another position, and returns the log density reached.
func (c *Chain) climbFrom(position []float64) (variances []float64, level float64) {
	s := c.system
	copy(s.points[0].position, position)
	if s.evaluate(s.points[0]); !s.points[0].usable() {
		return nil, math.Inf(-1)
	}
	variances = s.climb(true)
	return variances, s.points[0].logDensity
}

// adapt learns from a warm-up transition.
func (c *Chain) adapt(info *Info, turned bool) error {
	s, state := c.system, &c.state
	schedule, tuning := &state.Schedule, &state.Tuning
	if !turned {
		state.Step.observe(s, tuning.Rotate, schedule.Stage != Fitting || state.History.len() >= trustedDraws)
		target := state.Step.target(c.config.TargetAccept, tuning.Width)
		tuning.StepSize = state.Step.update(tuning.StepSize, info.AcceptRate, target)
	}
	if schedule.Stage == Fitting {
		state.History.add(s.points[0], s.dim)
	}
	schedule.Accepted += info.AcceptRate
	if schedule.Left--; schedule.Left > 0 && !c.trialLost() {
		c.retune()
		return nil
	}

	switch schedule.Stage {
	case Fitting:
		return c.refit()
	case Trying:
		c.judgeTrial()
	default:
		tuning.HalfSteps = state.Step.uneven(tuning.Width)
		c.open(Sampling, 0)
	}
	return nil
}

// refit ends a window of the fitting stage, and opens the next window.
func (c *Chain) refit() error {
	s, state := c.system, &c.state
	history, window := &state.History, state.Schedule.Window
	gain := s.points[0].logDensity - history.LogDensities[history.len()-window]
	steps := float64(s.gradients-state.Schedule.WindowGradients) / float64(window)
	history.forget(window, state.Iterations)
	held := history.len()
	if err := s.checkProper(history); err != nil {
		return err
	}

	c.reshape()
	work := steps * stepCost(s.dim, c.fitter.cost)
	result := c.fitter.fit(history, &state.Tuning.Metric, fitBudget(s.dim, held, window, work))
	// Far from the bulk, energy errors keep steps tiny; climbing is much faster.
	far := gain > largeGain(s.dim) || result.slope > 4
	c.adopt(&result, far)

	missing := drawsNeeded(&result, s.dim, held, steps) - held
	if far || result.change > 4 {
		missing = max(missing, held)
	}
	if length := c.nextWindow(missing); length > 0 {
		c.open(Fitting, length)
	} else if state.Tuning.TurnSteps = c.firstTrial(result.misfit); state.Tuning.TurnSteps > 0 {
		c.open(Trying, trialLength)
	} else {
		state.Step.expectMisses(result.misfit, result.widest)
		c.open(Stepping, c.steppingLength())
	}
	return nil
}

// adopt takes up a new metric, and suits the integrator to it.
func (c *Chain) adopt(result *fit, far bool) {
	s, tuning, step, held := c.system, &c.state.Tuning, &c.state.Step, c.state.History.len()
	tuning.Metric = result.metric
	s.setMetric(tuning.Metric)
	if far {
		s.climb(false)
	}
	// The errors seen so far belong to older metrics, so a close fit overrules them.
	closeFit := result.misfit < 0.01
	tuning.Rotate = step.rotationPays(result.widest) || closeFit && held >= s.dim+spareDraws
	tuning.Width = 0
	if held >= trustedDraws {
		tuning.Width = result.widest
	}
	// Finding the last correlations can allow a much longer step, with no change of scale.
	if far || held < arrivedDraws || result.change > 2 || closeFit && tuning.StepSize < maxStep {
		tuning.StepSize, step.Count = s.findStep(tuning.StepSize, tuning.Rotate), 0
	}
	// The step size is trusted as far as the metric is likely to have held still.
	step.Count = min(step.Count, float64(held)/5)
}
