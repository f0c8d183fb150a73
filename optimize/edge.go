package optimize

import "math"

// Towards the edge of its range a bounded coordinate u acts through exp(-|u|), so where the density
// is finite at the edge, its slope and curvature in u both fade away. That happens whether or not
// the mode is there, and only the sign of the slope tells which.
const (
	faintSlope    = 1e-4
	vanishedSlope = 1e-13
	// saturated is a logit beyond which the slope may round to zero and so lose its sign.
	saturated = 30
)

// visitEdges walks the faint coordinates uphill, all together. One whose slope vanishes is held at
// that edge for this round. One whose slope grows has been brought back off the plateau.
func (s *search) visitEdges() {
	clear(s.edge)
	direction, walking := make([]float64, len(s.edge)), 0
	faint := func(i int) bool {
		return s.bounded[i] && s.frame.scale[i] == maxBoundedScale && math.Abs(s.At.Gradient[i]) < faintSlope
	}
	for i, x := range s.At.Position {
		if faint(i) && s.At.Gradient[i] == 0 && math.Abs(x) > saturated {
			direction[i] = math.Copysign(saturated, x) - x
			walking++
		}
	}
	if walking > 0 && s.tryLevel(direction) {
		s.Accept()
	}

	clear(direction)
	walking = 0
	for i, slope := range s.At.Gradient {
		if faint(i) && slope != 0 {
			direction[i] = math.Copysign(2, slope)
			walking++
		}
	}
	for n := 0; n < maxBounded && walking > 0 && s.Try(1, direction); n++ {
		walking = 0
		for i, d := range direction {
			before, after := s.At.Gradient[i]*d, s.Trial.Gradient[i]*d
			switch {
			case d == 0:
			case before < vanishedSlope && math.Abs(after) < before:
				s.edge[i], s.frame.scale[i], direction[i] = d/2, 0, 0
			case before < vanishedSlope && after < 0 && after > -vanishedSlope: // a peak too low to tell from the edge
				s.edge[i], s.frame.scale[i], direction[i] = math.Copysign(1, s.At.Position[i]), 0, 0
			case after < 0 || before > faintSlope:
				direction[i] = 0
			default:
				walking++
			}
		}
		if walking > 0 && s.tryLevel(direction) {
			s.Accept()
		}
	}
}

// tryLevel evaluates the step, and reports whether it loses nothing but rounding.
func (s *search) tryLevel(direction []float64) bool {
	return s.Try(1, direction) && s.Trial.Log >= s.At.Log-s.At.Noise()
}
