package hmc

import "math"

// A quarter turn is HMC with integration time π/2 on a split Hamiltonian, whose
// normal part is solved exactly (Shahbaba, Lan, Johnson and Neal, 2014). For a
// standard normal it swaps position with momentum, and so gives an independent
// draw. Near one it takes a step or two, and an accept-reject test keeps it exact.
const (
	maxTurnSteps = 3
	// Every kernelPeriod-th draw still comes from the chain's own kernel, whose
	// smaller steps reach tails that the turns would enter too seldom.
	kernelPeriod = 10
)

// turnIntegrator returns the integrator for a turn of some steps. Longer turns
// go a tenth further, which offsets the correlation that rejections cause.
func turnIntegrator(steps int) integrator {
	if steps <= 1 {
		return newIntegrator(quarterStep, true)
	}
	return newIntegrator(2*math.Sin(1.1*math.Pi/4/float64(steps)), true)
}

// turnTrials is the stage that tries turns of ever more steps, and keeps the
// first that is accepted often enough.
type turnTrials struct{}

func (turnTrials) begin(w *warmup) int {
	tuning := &w.sampler.tuning
	if w.Recalled || !w.turnsSuit() {
		return 0
	}
	tuning.TurnSteps = 1
	if w.config.Cost <= drawCost { // One step gives poorer draws, to save little.
		tuning.TurnSteps = 2
	}
	return w.nextTrial()
}

func (w *warmup) turnsSuit() bool {
	normal := w.Region.Draws > 0 && w.Misfit < w.rules.TurnMisfit && w.sampler.tuning.StepSize > 0.6
	return normal && w.config.QuarterTurns && w.config.StepSize == 0
}

func (turnTrials) iterate(w *warmup) Info {
	info := w.sampler.move(true)
	if w.sampler.refined { // It was too long a step, however it ended.
		w.Accepted -= info.AcceptRate
	}
	if w.Accepted+info.AcceptRate+float64(w.Left) < w.trialMark() {
		w.Left = 0
	}
	return info
}

func (turnTrials) review(w *warmup) (int, error) {
	if w.Accepted >= w.trialMark() {
		return 0, nil
	}
	w.sampler.tuning.TurnSteps++
	return w.nextTrial(), nil
}

// trialMark is the sum of acceptance rates that passes a trial.
func (w *warmup) trialMark() float64 {
	return max(turnAccept[w.sampler.tuning.TurnSteps], w.config.TargetAccept) * float64(w.Window)
}

// nextTrial gives turns up if they have grown too long, or there is no time to try them.
func (w *warmup) nextTrial() int {
	tuning := &w.sampler.tuning
	if tuning.TurnSteps > maxTurnSteps || w.remaining() < trialLength {
		tuning.TurnSteps = 0
		return 0
	}
	return trialLength
}
