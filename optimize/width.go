package optimize

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/improper"
)

// Among kinks one gradient says little, so scales and edges are found from the log density alone.

// measureWidths starts a new frame, whose scales are about the distances along each axis over
// which the log density falls by 1/2. It holds each bounded coordinate that loses nothing by going
// to an edge.
func (s *search) measureWidths() {
	scale := s.frame.scale
	s.frame = frame{scale: scale}
	clear(s.edge)
	axis := make([]float64, len(scale))
	for i := range scale {
		axis[i] = 1
		below, above := s.width(i, -1, axis), s.width(i, 1, axis)
		narrower, wider := min(below, above), max(below, above)
		switch {
		case narrower == s.maxScale(i):
			scale[i] = narrower
		case s.bounded[i]:
			scale[i] = min(wider, 1)
			way := math.Copysign(1, above-below)
			if wider > saturated && math.Abs(s.Drop(way*saturated, axis)) < 1e-7+s.At.Noise() {
				s.edge[i], scale[i] = way, 0
			}
		case wider == maxFreeScale:
			scale[i] = max(narrower, 1)
		default: // beside a wall, the narrower side would hide any slope
			scale[i] = wider
		}
		axis[i] = 0
	}
}

// width returns, to within a factor of 2, how far one way along the axis of coordinate i the log
// density has fallen by 1/2.
func (s *search) width(i int, way float64, axis []float64) float64 {
	within := func(width float64) bool { return s.Drop(way*width, axis) < 0.5 }
	width := cmp.Or(s.frame.scale[i], 1)
	if within(width) {
		for width < s.maxScale(i) && within(2*width) {
			width *= 2
		}
		return min(width, s.maxScale(i))
	}
	width /= 2
	for width > 1/maxFreeScale && !within(width) {
		width /= 2
	}
	return width
}

// releaseEdges brings each held coordinate back to where it begins to matter. Only a climb from
// there, with the other coordinates following their kinks, tells whether the mode is at the edge.
func (s *search) releaseEdges() {
	axis, move := make([]float64, len(s.edge)), make([]float64, len(s.edge))
	for i, edge := range s.edge {
		if edge == 0 {
			continue
		}
		axis[i] = 1
		for math.Abs(move[i]) < 2*maxBoundedScale && math.Abs(s.Drop(move[i]-edge, axis)) < 0.01 {
			move[i] -= edge
		}
		axis[i], s.edge[i], s.frame.scale[i] = 0, 0, 1
	}
	if floats.Norm(move, 1) > 0 && s.Try(1, move) {
		s.Accept()
	}
}

// axisLevelsOff reports whether the density never falls along a free coordinate, and sets s.err if so.
func (s *search) axisLevelsOff() bool {
	axis := make([]float64, len(s.edge))
	for i, width := range s.frame.scale {
		if s.bounded[i] || width == maxFreeScale {
			continue
		}
		axis[i] = math.Copysign(width, s.At.Position[i])
		if _, ok := improper.LevelsOff(&s.Cursor, axis); ok {
			s.err = errRunsAway(s.name(i))
			return true
		}
		axis[i] = 0
	}
	return false
}
