package hmc

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/improper"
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

// checkProper looks far out along the coordinates that may be drifting away, and
// along the way that the draws have gone.
func (s *System) checkProper(h *drawHistory) error {
	// A density that falls no faster than 1/distance has unbounded mass.
	fall := math.Log(probeFactor)
	// While the chain arrives, an overshot scale can flatten everything else, so
	// only a density that goes on rising counts.
	if h.len() < 2*shortestWindow {
		return s.checkRays(h, -fall)
	}
	if err := s.checkRays(h, fall); err != nil {
		return err
	}
	return s.checkRidge(h)
}

// checkRays looks for a ray on which the density falls by less than fall on each
// of two long moves outwards.
func (s *System) checkRays(h *drawHistory, fall float64) error {
	here := s.points[0].position[:s.dim]
	suspects := suspects(h, here)
	if len(suspects) == 0 {
		return nil
	}
	cursor, axis := s.cursor(), make([]float64, s.dim)
	holdsUp := func(direction []float64) bool {
		return improper.HoldsUp(cursor, direction, fall, probeFactor, probeFactor*probeFactor)
	}
	for _, i := range suspects {
		for _, sign := range []float64{1, -1} {
			axis[i] = sign * (1 + math.Abs(here[i]))
			if holdsUp(axis) {
				return &ImproperError{Coordinate: i}
			}
		}
		axis[i] = 0
	}
	// Separated data leave a cone open, which no single axis need lie in.
	if math.Abs(here[suspects[0]]) > 1 && holdsUp(here) {
		return &ImproperError{Coordinate: suspects[0]}
	}
	return nil
}

// suspects lists, largest first, a few coordinates that are huge or whose
// gradient has never pushed both ways.
func suspects(h *drawHistory, here []float64) []int {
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
