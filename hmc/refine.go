package hmc

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// refine makes again a step whose energy error was too large, as 2, 4, 8, ...
// smaller ones, until the energy holds within the tolerance (WALNUTS: Bou-Rabee,
// Carpenter, Kleppe and Liu, arXiv:2506.18746). The finest split is taken whatever
// its error.
//
// The step is reversible only if the way back would choose the same split, that
// is, if every coarser one fails from the far end too. It reports whether that is so.
func (s *System) refine(next, last *point, forward bool) (reversible bool) {
	s.refined = true
	level := 1
	for level < s.halvings && !s.holdsEnergy(next, last, level, forward) {
		level++
	}
	if level == s.halvings && !s.finestSplit(next, last, forward) {
		return true // It has diverged, which ends the trajectory either way.
	}
	for coarser := range level {
		if s.holdsEnergy(s.scratch, next, coarser, !forward) {
			return false
		}
	}
	return true
}

func (s *System) split(level int) integrator {
	return newIntegrator(math.Ldexp(s.integrator.size, -level), s.integrator.rotate)
}

// holdsEnergy takes 2^level small steps, and gives up as soon as the energy has
// ranged over more than the tolerance. That range is the same in both directions.
func (s *System) holdsEnergy(next, last *point, level int, forward bool) bool {
	small := s.split(level)
	low, high := last.energy(), last.energy()
	for range 1 << level {
		s.leap(next, last, &small, forward)
		last = next
		low = min(low, next.energy())
		high = max(high, next.energy())
		if !(high-low <= s.tolerance) {
			return false
		}
	}
	return true
}

// finestSplit takes the smallest steps, and reports whether none diverged.
func (s *System) finestSplit(next, last *point, forward bool) bool {
	small := s.split(s.halvings)
	next.set(last)
	for range 1 << s.halvings {
		s.scratch.set(next)
		s.leap(next, s.scratch, &small, forward)
		if transition.Diverged(s.startEnergy - next.energy()) {
			s.noteFault(next, s.scratch, &small)
			return false
		}
	}
	return true
}

// noteFault keeps the step that diverged, and tells its cause.
func (s *System) noteFault(next, last *point, by *integrator) {
	s.faulted = true
	copy(s.fault.From, last.position)
	copy(s.fault.To, next.position)
	// A violent kick can throw a point to where the density overflows, with no wall there.
	const gentle = 10
	push := by.kick * math.Sqrt(vec.Dot(last.force, last.force))
	switch {
	case next.usable() || !(push < gentle):
		s.fault.Cause = transition.Curvature
	case vec.Finite(next.logDensity):
		s.fault.Cause = transition.BadGradient
	default:
		s.fault.Cause = transition.Wall
	}
}
