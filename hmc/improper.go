package hmc

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/vec"
)

// An ImproperError says that the density has infinite mass.
type ImproperError struct {
	// Coordinate is one along which the density does not fall away.
	Coordinate int
	// With lists the coordinates that must move with it, if it lies on a ridge.
	With []int
}

func (e *ImproperError) Error() string {
	return fmt.Sprintf("hmc: the density is improper: it does not fall away along coordinate %d", e.Coordinate)
}

const (
	hugeValue   = 1e10
	maxSuspects = 4
	probeFactor = 1e15
)

// checkProper looks far out along the coordinates that may be drifting away.
// Being large or drifting proves nothing, since a posterior may have any scale.
func (s *System) checkProper(h *History) error {
	here := s.points[0].position[:s.dim]
	suspects := suspects(h, here)
	// On the walk in, an overshot scale can flatten everything else, so only a
	// density that goes on rising counts.
	arriving, fall := h.len() < 2*shortestWindow, math.Log(probeFactor)
	if arriving {
		fall = -fall
	}
	for _, i := range suspects {
		for _, sign := range []float64{1, -1} {
			if s.holdsUp(fall, func(x []float64, factor float64) { x[i] = sign * factor * (1 + math.Abs(here[i])) }) {
				return &ImproperError{Coordinate: i}
			}
		}
	}
	// Separated data leave a cone open, which no single axis need lie in.
	if len(suspects) > 0 && math.Abs(here[suspects[0]]) > 1 && s.holdsUp(fall, func(x []float64, factor float64) {
		for i := range here {
			x[i] *= factor
		}
	}) {
		return &ImproperError{Coordinate: suspects[0]}
	}
	if arriving {
		return nil
	}
	return s.checkRidge(h)
}

// suspects lists, largest first, a few coordinates that are huge or whose
// gradient has never pushed both ways.
func suspects(h *History, here []float64) []int {
	var found []int
	for i, x := range here {
		up, down := false, false
		for j := i; j < len(h.Gradients) && (!up || !down); j += len(here) {
			up, down = up || h.Gradients[j] > 0, down || h.Gradients[j] < 0
		}
		if !up || !down || math.Abs(x) > hugeValue {
			found = append(found, i)
		}
	}
	slices.SortStableFunc(found, func(i, j int) int { return cmp.Compare(math.Abs(here[j]), math.Abs(here[i])) })
	return found[:min(len(found), maxSuspects)]
}

// holdsUp reports whether the density falls by less than fall on each of two long
// moves outwards. If that is no faster than 1/distance, the mass out there is unbounded.
func (s *System) holdsUp(fall float64, move func(position []float64, factor float64)) bool {
	here, trial := s.points[0], s.points[1]
	level := here.logDensity
	for _, factor := range []float64{probeFactor, probeFactor * probeFactor} {
		copy(trial.position, here.position)
		move(trial.position, factor)
		s.evaluate(trial)
		// The test is strict, so that a fall that is lost in rounding proves nothing.
		if !vec.Finite(level) || !(trial.logDensity > level-fall) {
			return false
		}
		level = trial.logDensity
	}
	return true
}
