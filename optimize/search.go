package optimize

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/internal/vec"
)

// closeEnough is the distance from the mode, in standard deviations, that still counts as
// converged when rounding keeps the tolerance out of reach.
const closeEnough = 1e-3

// A target is a log density to maximise.
type target struct {
	logDensity func(position, gradient []float64) float64
	// bounded marks the coordinates that are the log or logit of something. Their natural unit is
	// 1, and the edge of their range lies at infinity.
	bounded []bool
	name    func(coordinate int) string
}

// A point is a position with its log density and gradient.
type point struct {
	position, gradient []float64
	log                float64
}

func newPoint(dim int) point {
	return point{position: make([]float64, dim), gradient: make([]float64, dim)}
}

// noise returns a change of the log density that rounding could account for.
func (p point) noise() float64 { return 1e-10 * (1 + math.Abs(p.log)) }

// above reports whether p is measurably higher than the given log density.
func (p point) above(log float64) bool { return p.log > log+1e-3*p.noise() }

// A search is the state of one climb to a mode.
type search struct {
	target
	ctx           context.Context
	random        *rand.Rand
	tolerance     float64
	maxIterations int

	at, trial   point
	frame       frame
	edge        []float64 // the way to the edge for a coordinate that is held at one, else 0
	iterations  int
	roundLength int   // steps before the next rescaling, in a frame without mixing
	err         error // once set, nothing more is evaluated
}

// run climbs from start. It leaves the best point in s.at, whatever the error.
//
// Each round measures the curvature, which gives coordinates in which the posterior is about a
// standard normal. There the gradient is the distance to the mode, and the first step of L-BFGS is
// Newton's.
func (s *search) run(start []float64) error {
	dim := len(start)
	s.at, s.trial = newPoint(dim), newPoint(dim)
	s.edge, s.frame = make([]float64, dim), frame{scale: slices.Repeat([]float64{1}, dim)}
	copy(s.at.position, start)
	s.evaluate(&s.at)

	drift := make([]float64, dim) // what the last round to move did
	highest, nearest, idleRounds := s.at.log, math.Inf(1), 0
	for s.err == nil {
		if s.roundLength = min(2*s.roundLength, s.maxIterations); !s.equilibrate() || s.iterations == 0 {
			s.roundLength = shortRound
		}
		s.visitEdges()
		s.whiten()
		distance, furthest := s.distance()
		if idleRounds++; s.at.above(highest) || distance < nearest/2 {
			idleRounds = 0
		}
		ending := distance <= max(s.tolerance, closeEnough) || s.iterations > 0 && s.at.log < highest+1
		outOfDigits := ending && s.grain() > 0.1
		highest, nearest = max(highest, s.at.log), min(nearest, distance)

		stalled := idleRounds >= 2
		switch {
		case s.err != nil:
		case outOfDigits:
			return s.explainStall(furthest)
		case distance <= s.tolerance, stalled && distance <= closeEnough:
			if s.confirm(drift) {
				return s.err
			}
			nearest = math.Inf(1)
		case stalled:
			return s.explainStall(furthest)
		case s.iterations < s.maxIterations:
			from := slices.Clone(s.at.position)
			if s.climb(); !slices.Equal(from, s.at.position) {
				floats.SubTo(drift, s.at.position, from)
			}
			continue
		}
		if s.err == nil && s.iterations >= s.maxIterations {
			return fmt.Errorf("%w in %d iterations: %s is still moving. Raise MaxIterations or give a better Start",
				ErrNotConverged, s.iterations, s.name(furthest))
		}
		s.iterations++
	}
	return s.err
}

// evaluate fills in p from its position, and reports whether all of it is finite.
// If not, p's log density is -Inf.
func (s *search) evaluate(p *point) bool {
	p.log = math.Inf(-1)
	if s.err == nil {
		s.err = s.ctx.Err()
	}
	if s.err != nil || !vec.Finite(floats.Sum(p.position)) {
		return false
	}
	log := s.logDensity(p.position, p.gradient)
	if !vec.Finite(log) || !vec.Finite(floats.Sum(p.gradient)) {
		return false
	}
	p.log = log
	return true
}

// try evaluates s.trial at the given multiple of direction from s.at.
func (s *search) try(step float64, direction []float64) bool {
	floats.AddScaledTo(s.trial.position, s.at.position, step, direction)
	return s.evaluate(&s.trial)
}

func (s *search) accept() { s.at, s.trial = s.trial, s.at }

// distance returns about how many standard deviations the furthest coordinate is from the mode.
func (s *search) distance() (distance float64, coordinate int) {
	slope := make([]float64, len(s.edge))
	s.frame.slope(slope, s.at.gradient)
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
