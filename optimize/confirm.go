package optimize

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/improper"
)

// confirm looks around a point where the slope has vanished, as it also does on a saddle, a ridge
// or a slope that levels off towards infinity. It reports whether the search is over, with s.err
// set if this is no mode. Otherwise it has moved to higher ground.
func (s *search) confirm(drift []float64) bool {
	if s.frame.weakest != nil && s.escapes(s.frame.weakest) {
		return false
	}
	slope, newton := make([]float64, len(drift)), make([]float64, len(drift))
	s.frame.Slope(slope, s.At.Gradient)
	s.frame.Move(newton, slope)
	for i, edge := range s.edge {
		if edge != 0 {
			drift[i] = 0
		}
	}
	suspects := [][]float64{newton, drift, s.outwards()}
	if weakest := s.frame.weakest; weakest != nil {
		// Where the density has levelled off, a standard deviation is far too long a first step.
		step := math.Copysign(1/max(1, floats.Norm(weakest, 2)), floats.Dot(weakest, s.At.Gradient))
		suspects = append(suspects, floats.ScaleTo(slope, step, weakest))
	}
	if !slices.ContainsFunc(suspects, s.levelsOff) && s.err == nil {
		s.checkLevel()
	}
	return true
}

// outwards returns the part of the position that can be doubled without meeting any slope, as the
// coefficients of a logistic regression can when they separate the data.
func (s *search) outwards() []float64 {
	direction := make([]float64, len(s.edge))
	for i, x := range s.At.Position {
		if !s.bounded[i] {
			direction[i] = x
		}
	}
	ok := s.Try(1, direction)
	for i, d := range direction {
		if !ok || math.Abs(d*s.Trial.Gradient[i]) > 1e-6 {
			direction[i] = 0
		}
	}
	return direction
}

// escapes moves off a saddle, and reports whether this was one.
func (s *search) escapes(direction []float64) bool {
	for _, step := range []float64{0.1, -0.1, 0.01, -0.01} {
		if s.Drop(step, direction) < -1e-5-s.At.Noise() {
			s.Accept()
			return true
		}
	}
	return false
}

// levelsOff reports whether the density falls behind the point but never ahead of it. That is an
// error unless the coordinates that move are all bounded, and are then held at their edges.
func (s *search) levelsOff(direction []float64) bool {
	if direction[largest(direction)] == 0 {
		return false
	}
	step, ok := improper.LevelsOff(&s.Cursor, direction)
	if !ok {
		return false
	}
	// The leader is the coordinate that does most to make the density fall behind the point.
	ok, shares := s.Try(-step, direction), make([]float64, len(direction))
	for i, d := range direction {
		if shares[i] = d / max(1, math.Abs(s.At.Position[i])); ok {
			shares[i] = d * s.Trial.Gradient[i]
		}
	}
	leader := largest(shares)
	if !s.bounded[leader] {
		s.err = errRunsAway(s.name(leader))
		return true
	}
	// Coordinates that reach an edge only together, as a simplex's may, are not faint one by one.
	together := func(i int) bool { return s.bounded[i] && s.edge[i] == 0 && s.frame.scale[i] < maxBoundedScale }
	if !together(leader) || s.Drop(step, direction) > 1e-3*s.At.Noise() {
		return false
	}
	for i, d := range direction {
		if share := d / math.Abs(direction[leader]); together(i) && math.Abs(share) > 0.01 {
			s.edge[i] = share
		}
	}
	return true
}

// checkLevel sets s.err if the density ignores a coordinate, or a combination of them.
func (s *search) checkLevel() {
	line := make([]float64, len(s.edge))
	for i, scale := range s.frame.scale {
		if scale == s.maxScale(i) && s.At.Gradient[i] == 0 && s.ignores(i, line) {
			s.err = errLevel(s.name(i))
			return
		}
	}
	share, reach := s.suspectedRidge()
	if share == nil || !improper.Ridge(&s.Cursor, share, s.frame.scale, reach, 1e-6) {
		return
	}
	// Towards a face of a simplex the density is level too, but only one way.
	floats.MulTo(line, share, s.frame.scale)
	if !improper.HoldsUp(&s.Cursor, line, 0.02, -reach) {
		return
	}
	first := largest(share)
	share[first] = 0
	second := largest(share)
	s.err = errLevel(fmt.Sprintf("a combination of %s and %s", s.name(min(first, second)), s.name(max(first, second))))
}

// suspectedRidge returns a way to look for a ridge, in units of scale, and how far. It is nil if the
// Hessian shows that there is none, or there are too many coordinates.
func (s *search) suspectedRidge() (way []float64, reach float64) {
	way = make([]float64, len(s.edge))
	if len(way) > maxDenseDim {
		return nil, 0
	}
	if s.frame.weakest == nil { // among kinks there is no Hessian, but any way will do, given enough probes
		for i, bounded := range s.bounded {
			if !bounded {
				way[i] = s.random.NormFloat64()
			}
		}
		return way, 1e7
	}
	if s.frame.stretch < 1e3 {
		return nil, 0
	}
	// At a mode the log density falls by about 1/2 over a standard deviation.
	for i, edge := range s.edge {
		if edge == 0 {
			way[i] = s.frame.weakest[i] / s.frame.scale[i]
		}
	}
	return way, s.frame.stretch
}

// ignores reports whether the density is level all the way to one end of a coordinate without slope.
// A flat top, such as lies between two medians, is not. Axis is scratch, and stays zero.
func (s *search) ignores(i int, axis []float64) bool {
	defer clear(axis)
	axis[i] = -math.Copysign(1, s.At.Position[i])
	// A faint coordinate exactly at its mode has no slope either, but has one a step away.
	if !s.Try(1, axis) || s.Trial.Gradient[i] != 0 {
		return false
	}
	far := 1e15 * max(1, math.Abs(s.At.Position[i]))
	if s.bounded[i] {
		far = saturated
	}
	slack := s.At.Noise()
	return improper.HoldsUp(&s.Cursor, axis, slack, far) || improper.HoldsUp(&s.Cursor, axis, slack, -far)
}

// explainStall returns the error for a search that can go no higher but is at no mode.
func (s *search) explainStall(furthest int) error {
	// In the neck of a funnel a scale collapses until the other coordinates run out of digits.
	collapsed, depth := 0, 0.0
	for i, x := range s.At.Position {
		if s.bounded[i] && s.edge[i] == 0 && math.Abs(x) > depth {
			collapsed, depth = i, math.Abs(x)
		}
	}
	if depth > maxBounded || depth > 10 && (s.grain() > 1e-6 || s.frame.stretch > 1e6) {
		return errUnbounded(s.name(collapsed))
	}
	if s.grain() > closeEnough {
		return fmt.Errorf("%w: near %s the posterior is narrower than floating-point numbers can resolve. "+
			"It may have no mode", ErrNotConverged, s.name(furthest))
	}
	return fmt.Errorf("%w: it stalled where the density still slopes along %s. "+
		"The density may have a corner, a jump or a wrong gradient there", ErrNotConverged, s.name(furthest))
}
