package optimize

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/lbfgs"
)

// closeEnough is the distance from the mode, in standard deviations, that still counts as
// converged when rounding keeps the tolerance out of reach.
const closeEnough = 1e-3

// An objective is a log density to maximise.
type objective struct {
	logDensity func(position, gradient []float64) float64
	// bounded marks the coordinates that are the log or logit of something. Their natural unit is
	// 1, and the edge of their range lies at infinity.
	bounded []bool
	name    func(coordinate int) string
}

// A search is the state of one climb to a mode.
type search struct {
	objective
	ctx           context.Context
	random        *rand.Rand
	tolerance     float64
	maxIterations int

	lbfgs.Cursor
	frame       frame
	edge        []float64 // the way to the edge for a coordinate that is held at one, else 0
	iterations  int
	roundLength int   // steps before the next rescaling, in a frame without mixing
	err         error // once set, nothing more is evaluated
}

// run climbs from start. It leaves the best point in s.At, whatever the error.
//
// Each round measures the curvature, which gives coordinates in which the posterior is about a
// standard normal. There the gradient is the distance to the mode, and the first step of L-BFGS is
// Newton's.
func (s *search) run(start []float64) error {
	dim := len(start)
	s.Cursor = lbfgs.Cursor{LogDensity: s.unlessStopped, At: lbfgs.NewPoint(dim), Trial: lbfgs.NewPoint(dim)}
	s.edge, s.frame = make([]float64, dim), frame{scale: slices.Repeat([]float64{1}, dim)}
	copy(s.At.Position, start)
	s.Evaluate(&s.At)

	drift := make([]float64, dim) // what the last round to move did
	highest, nearest, idleRounds := s.At.Log, math.Inf(1), 0
	for s.err == nil {
		if s.roundLength = min(2*s.roundLength, s.maxIterations); !s.equilibrate() || s.iterations == 0 {
			s.roundLength = shortRound
		}
		s.visitEdges()
		s.whiten()
		distance, furthest := s.distance()
		if idleRounds++; s.At.Above(highest) || distance < nearest/2 {
			idleRounds = 0
		}
		ending := distance <= max(s.tolerance, closeEnough) || s.iterations > 0 && s.At.Log < highest+1
		outOfDigits := ending && s.grain() > 0.1
		highest, nearest = max(highest, s.At.Log), min(nearest, distance)

		stalled := idleRounds >= 2
		switch {
		case s.err != nil:
		case s.iterations > 0 && distance > s.tolerance && s.meetsKink():
			return s.runOnKinks()
		case outOfDigits:
			return s.explainStall(furthest)
		case (stalled || distance <= s.tolerance) && s.straddlesKink():
			return s.runOnKinks()
		case distance <= s.tolerance, stalled && distance <= closeEnough:
			if s.confirm(drift) {
				return s.err
			}
			nearest = math.Inf(1)
		case stalled:
			return s.explainStall(furthest)
		case s.iterations < s.maxIterations:
			from := slices.Clone(s.At.Position)
			if s.climb(s.clip); !slices.Equal(from, s.At.Position) {
				floats.SubTo(drift, s.At.Position, from)
			}
			continue
		}
		if s.err == nil && s.iterations >= s.maxIterations {
			return s.errStillMoving(furthest)
		}
		s.iterations++
	}
	return s.err
}

func (s *search) errStillMoving(coordinate int) error {
	return fmt.Errorf("%w in %d iterations: %s is still moving. Raise MaxIterations or give a better Start",
		ErrNotConverged, s.iterations, s.name(coordinate))
}

// unlessStopped is the log density, or NaN once the search has failed or been cancelled.
func (s *search) unlessStopped(position, gradient []float64) float64 {
	if s.err == nil {
		s.err = s.ctx.Err()
	}
	if s.err != nil {
		return math.NaN()
	}
	return s.logDensity(position, gradient)
}

// distance returns about how many standard deviations the furthest coordinate is from the mode.
func (s *search) distance() (distance float64, coordinate int) {
	slope := make([]float64, len(s.edge))
	s.frame.Slope(slope, s.At.Gradient)
	coordinate = largest(slope)
	return math.Abs(slope[coordinate]), coordinate
}

// largest returns the index of the element of greatest magnitude.
func largest(x []float64) int {
	best := 0
	for i := range x {
		if math.Abs(x[i]) > math.Abs(x[best]) {
			best = i
		}
	}
	return best
}
