package hmc

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/vec"
)

const (
	// maxStep keeps a trajectory from striding over a whole turn of the
	// whitened posterior. Three rotating steps of this size make half a turn.
	maxStep     = 1.1
	maxHalvings = 200

	// A trajectory whose energy rose by nearMiss nearly diverged. Near misses are
	// common enough for a short warm-up to count; divergences are not, and a
	// rise of badMiss counts as several.
	nearMiss, badMiss, badMissWeight = 10, 200, 4
	// The iterations over which misses and errors are averaged.
	missMemory, errorMemory = 150, 50
	// safestAccept is as far as misses raise the target. Those that a wall
	// causes never go away.
	safestAccept = 0.98

	// A coordinate's width, for its metric, starts to call for caution at the
	// first of these, and marks a curved posterior at the second.
	wideWidth, curvedWidth = 1.3, 1.45
)

// StepAdaptation is the state of the search for a step size.
type StepAdaptation struct {
	// Count is the number of transitions that the present size rests on.
	Count float64
	// Misses is the recent share of trajectories that nearly diverged.
	Misses float64
	// LeapfrogError and RotationError are recent mean squared energy errors.
	LeapfrogError, RotationError float64
}

// target raises the least acceptance rate as far as the signs of tight regions call for.
func (a *StepAdaptation) target(least, width float64) float64 {
	caution := 3*a.Misses + min(0.12, 0.15*max(0, width-wideWidth))
	return max(least, min(safestAccept, least+caution))
}

// expectMisses counts on near misses in a posterior that is far from normal. Its tight
// regions may be too rare for warm-up to have met, as a small sigma is with few rows.
func (a *StepAdaptation) expectMisses(misfit, width float64) {
	const harmless, perMisfit, most = 0.08, 0.5, 0.04
	if width <= curvedWidth { // A wider one has its caution already.
		a.Misses = max(a.Misses, min(most, perMisfit*(misfit-harmless)))
	}
}

// uneven reports whether the posterior seems to have regions much tighter than its bulk.
func (a *StepAdaptation) uneven(width float64) bool {
	return width > 2 || width > curvedWidth && a.Misses > 0.5/missMemory
}

// update returns the next step size, by Robbins-Monro. The acceptance rate falls
// by about 1/2 for each unit of log size, which makes 2/count the best gain.
func (a *StepAdaptation) update(size, accept, target float64) float64 {
	a.Count++
	// The slope shrinks with the room that the target leaves.
	gain := 2 / (a.Count + 2) * math.Sqrt(max(1, 0.2/(1-target)))
	return min(maxStep, size*math.Exp(max(-0.7, gain*(accept-target))))
}

// observe takes in the energy errors of the latest trajectory.
func (a *StepAdaptation) observe(s *System, rotate, arrived bool) {
	if arrived {
		miss := float64(badMissWeight) // also for NaN
		if s.worstError < nearMiss {
			miss = 0
		} else if s.worstError < badMiss {
			miss = 1
		}
		a.Misses += (miss - a.Misses) / missMemory
	}
	if leapfrog, rotation := s.errors(rotate); vec.Finite(leapfrog) {
		a.LeapfrogError += (min(1, leapfrog*leapfrog) - a.LeapfrogError) / errorMemory
		a.RotationError += (min(1, rotation*rotation) - a.RotationError) / errorMemory
	}
}

// rotationPays reports whether rotating removes most of leapfrog's error. If it
// removes less, its longer steps only come nearer to diverging.
func (a *StepAdaptation) rotationPays(width float64) bool {
	if width > curvedWidth {
		return a.RotationError < 0.45*a.LeapfrogError
	}
	return a.RotationError < 0.55*a.LeapfrogError
}

// findStep doubles or halves a size until one step is accepted about half the time.
func (s *System) findStep(size float64, rotate bool) float64 {
	s.Begin(2)
	good := func(size float64) bool {
		s.integrator = newIntegrator(size, rotate)
		return math.Abs(s.Step(1, 0, true)) < math.Ln2
	}
	if good(size) {
		for size < maxStep && good(min(2*size, maxStep)) {
			size = min(2*size, maxStep)
		}
		return size
	}
	for range maxHalvings {
		if size /= 2; good(size) {
			break
		}
	}
	return max(size, 1/farthest)
}
