package hmc

import (
	"math"
	"math/bits"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/vec"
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

const (
	shortestWindow = 10
	// fittingLimit bounds an automatic warm-up whose fit never settles.
	fittingLimit = 1500
	// frozenShare is the part of a warm-up that comes after the last refit.
	frozenShare = 0.15
	// arrivedDraws of history with no drift show that the walk in is over.
	arrivedDraws = 25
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
		fitting := left - int(math.Ceil(frozenShare*float64(total)))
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

// start walks uphill, and takes the first metric from the curvature on the way.
func (c *Chain) start() {
	tuning := &c.state.Tuning
	scale := slices.Clone(c.system.climb(true))
	vec.Sqrt(scale, scale)
	tuning.Metric = Metric{Kind: Diagonal, Scale: scale}
	c.system.setMetric(tuning.Metric)
	tuning.StepSize = c.system.findStep(0.5, false)
	c.open(Fitting, shortestWindow)
}

// adapt learns from a warm-up transition.
func (c *Chain) adapt(info *Info, turned bool) error {
	s, state := c.system, &c.state
	schedule, tuning := &state.Schedule, &state.Tuning
	if !turned {
		state.Step.observe(s, tuning.Rotate, schedule.Stage != Fitting || state.History.len() >= 2*arrivedDraws)
		tuning.StepSize = state.Step.update(tuning.StepSize, info.AcceptRate, max(c.config.TargetAccept, min(0.95, c.config.TargetAccept+min(0.12, 0.15*max(0, tuning.Width-1.5)))))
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
		tuning.HalfSteps = state.Step.Misses > 0.002 && tuning.Width > 1.45 || tuning.Width > 2
		c.open(Sampling, 0)
	}
	return nil
}

// refit ends a window of the fitting stage, and opens the next window.
func (c *Chain) refit() error {
	s, state := c.system, &c.state
	history, tuning := &state.History, &state.Tuning
	gain := s.points[0].logDensity - history.LogDensities[history.len()-state.Schedule.Window]
	gradients := float64(s.gradients - state.Schedule.WindowGradients)
	c.forget()
	if history.len() >= 2*shortestWindow {
		if err := s.checkProper(history); err != nil {
			return err
		}
	}

	c.reshape()
	old := tuning.Metric.Scale
	iterations := float64(state.Schedule.Window)
	if history.len() > s.dim+5 {
		iterations = max(iterations, 500)
	}
	result := c.fitter.fit(history, &tuning.Metric, 0.3*iterations*gradients/float64(state.Schedule.Window)*stepCost(s.dim, c.fitter.cost))
	tuning.Metric = result.metric
	s.setMetric(tuning.Metric)
	change := 1.0
	for i, scale := range tuning.Metric.Scale {
		change = max(change, scale/old[i], old[i]/scale)
	}

	// Far from the bulk, energy errors keep steps tiny; climbing is much faster.
	far := gain > smallGain(s.dim)+10 || result.slope > 4
	if far {
		s.climb(false)
	}
	n := history.len()
	tuning.Rotate = state.Step.rotationPays() || result.misfit < 0.01 && n >= s.dim+5
	tuning.Width = 0
	if n >= 2*arrivedDraws {
		tuning.Width = result.widest
	}
	if far || n < arrivedDraws || change > 2 {
		tuning.StepSize, state.Step.Count = s.findStep(tuning.StepSize, tuning.Rotate), 0
	}
	state.Step.Count = min(state.Step.Count, float64(n)/5)

	missing := drawsNeeded(&result, s.dim, n, gradients/float64(state.Schedule.Window)) - n
	if far || change > 4 {
		missing = max(missing, n)
	}
	grown := max(shortestWindow, int(float64(n)*0.6))
	switch {
	case c.config.Warmup > 0 && c.config.Warmup-state.Iterations > int(math.Ceil(frozenShare*float64(c.config.Warmup))):
		c.open(Fitting, grown)
	case c.config.Warmup == 0 && missing > n/8 && state.Iterations < fittingLimit:
		c.open(Fitting, min(grown, max(shortestWindow, missing*4/3), fittingLimit-state.Iterations+shortestWindow))
	default:
		c.freeze(result.misfit)
	}
	return nil
}

// forget drops the draws of the walk in. It keeps at least a quarter of all
// iterations, or a chain that mixes slowly would never stop looking new.
func (c *Chain) forget() {
	history := &c.state.History
	before, least := history.len(), max(shortestWindow, c.state.Iterations/4)
	for history.len() > least && history.drifted() {
		history.dropOldest(min(history.len()/2, history.len()-least))
	}
	if history.len() == before && before > 2*shortestWindow {
		history.dropOldest(c.state.Schedule.Window / 4)
	}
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
	needed = max(needed, min(500, float64(n)*12/result.effective))
	return int(needed)
}

// freeze ends the fitting stage.
func (c *Chain) freeze(misfit float64) {
	if c.config.QuarterTurns && misfit < 0.05 && c.state.Step.Misses == 0 && c.state.Tuning.StepSize > 0.6 {
		c.state.Tuning.TurnSteps = 2
		// One step a draw gives poorer draws, which is only worth it if steps
		// are most of the work.
		if c.fitter.cost > 150 {
			c.state.Tuning.TurnSteps = 1
		}
		c.open(Trying, trialLength)
		return
	}
	c.open(Stepping, c.steppingLength())
}

func (c *Chain) steppingLength() int {
	length := max(40, frozenShare*float64(c.state.Iterations))
	if c.state.Step.Misses > 0.005 && c.state.Tuning.Width > 1.45 {
		length *= 3
	}
	return int(length)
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
