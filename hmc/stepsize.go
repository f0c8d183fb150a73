package hmc

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// maxHalvings bounds the search for a first step size.
const maxHalvings = 200

// stepSearch is the state of the search for a step size.
type stepSearch struct {
	// Count is the number of transitions that the present size rests on.
	Count float64
	// LeapfrogError and RotationError are recent mean squared energy errors.
	LeapfrogError, RotationError float64
	// Dual averaging has a point to shrink towards, a mean shortfall in acceptance,
	// and a mean log size.
	Anchor, Shortfall, MeanLogSize float64
}

// stepSettling is the last stage, in which only the step size still changes.
type stepSettling struct{}

func (stepSettling) begin(w *warmup) int {
	switch {
	case w.fixed():
		return w.remaining()
	case w.sampler.tuning.TurnSteps > 0 || w.Recalled:
		return 0
	}
	return max(shortestFrozen, int(frozenShare*float64(w.elapsed())))
}

func (stepSettling) iterate(w *warmup) Info {
	turning := w.sampler.turning()
	info := w.sampler.transition()
	if !turning {
		w.adaptStep(&info)
	}
	return info
}

func (stepSettling) review(*warmup) (int, error) { return 0, nil }

// adaptStep moves the step size by Robbins-Monro. The acceptance rate falls by
// about 1/2 for each unit of log size, which makes 2/count the best gain.
func (w *warmup) adaptStep(info *Info) {
	s, a := w.sampler, &w.Step
	if w.config.StepSize > 0 {
		return
	}
	leapfrog, rotation := s.errors()
	if vec.Finite(leapfrog) {
		a.LeapfrogError += (min(1, leapfrog*leapfrog) - a.LeapfrogError) / errorMemory
		a.RotationError += (min(1, rotation*rotation) - a.RotationError) / errorMemory
	}
	// A step that cannot be retraced cuts its trajectory short, at no cost in acceptance.
	// It marks a region where the chain moves slowly, so it counts against the size.
	accept := info.AcceptRate
	if s.irreversible {
		accept -= w.rules.CutPenalty
	}
	room := math.Ldexp(1-w.config.TargetAccept, -2*w.Cautions)
	a.Count++
	// The slope shrinks with the room that the target leaves.
	gain := 2 / (a.Count + 2) * math.Sqrt(max(1, 0.2/room))
	size := s.tuning.StepSize * math.Exp(max(-0.7, gain*(accept-1+room)))
	s.tuning.StepSize = min(max(size, 1/farthest), w.rules.MaxStep)
}

// restartStep forgets the step size, and finds a first one again.
func (w *warmup) restartStep() {
	tuning := &w.sampler.tuning
	w.Step.Count = 0
	if w.config.StepSize > 0 {
		tuning.StepSize = w.config.StepSize
		return
	}
	tuning.StepSize = w.sampler.findStep(tuning.StepSize, w.rules.MaxStep, math.Ln2, tuning.Rotate)
}

// findStep doubles or halves a size until the energy error of one step is just under a limit.
func (s *System) findStep(size, largest, limit float64, rotate bool) float64 {
	s.Begin(2)
	good := func(size float64) bool {
		by := newIntegrator(size, rotate)
		s.leap(s.points[1], s.points[0], &by, true)
		return math.Abs(s.points[1].energy()-s.startEnergy) < limit
	}
	if good(size) {
		for size < largest && good(min(2*size, largest)) {
			size = min(2*size, largest)
		}
		return size
	}
	for range maxHalvings {
		size /= 2
		if good(size) {
			break
		}
	}
	return max(size, 1/farthest)
}
