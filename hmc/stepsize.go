package hmc

import "math"

const (
	// maxStep keeps a trajectory from striding over a whole turn of the
	// whitened posterior. Three rotating steps of this size make half a turn.
	maxStep = 1.1
	// A trajectory whose energy rose this far nearly diverged. Near misses are
	// common enough for a short warm-up to count; divergences are not.
	nearMiss = 10
	// safestAccept is as far as near misses raise the target. Those that a wall
	// causes never go away.
	safestAccept = 0.97
	maxHalvings  = 200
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

// update returns the next step size, by Robbins-Monro. The acceptance rate falls
// by about 1/2 for each unit of log size, which makes 2/count the best gain.
func (a *StepAdaptation) update(size, accept, target float64) float64 {
	if target < safestAccept {
		target = min(safestAccept, target+1.25*a.Misses)
	}
	a.Count++
	// The slope shrinks with the room that the target leaves.
	gain := 2 / (a.Count + 2) * math.Sqrt(max(1, 0.2/(1-target)))
	return min(maxStep, size*math.Exp(max(-0.7, gain*(accept-target))))
}

// observe takes in the energy errors of the latest trajectory.
func (a *StepAdaptation) observe(s *System, rotate, arrived bool) {
	if arrived {
		miss := 0.0
		if !(s.worstError < nearMiss) {
			miss = 1
		}
		if !(s.worstError < 200) {
			miss = 4
		}
		a.Misses += (miss - a.Misses) / 150
	}
	if leapfrog, rotation := s.errors(rotate); finite(leapfrog) {
		a.LeapfrogError += (min(1, leapfrog*leapfrog) - a.LeapfrogError) / 30
		a.RotationError += (min(1, rotation*rotation) - a.RotationError) / 30
	}
}

// rotationPays reports whether rotating removes most of leapfrog's error. If it
// removes less, its longer steps only come nearer to diverging.
func (a *StepAdaptation) rotationPays() bool {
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
