package optimize

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/lbfgs"
)

const (
	// shortRound is the number of steps between rescalings while the scales are still changing.
	shortRound = 40
	// maxBoundedStep keeps a step from jumping onto the plateau near the edge of a range.
	maxBoundedStep = 3
	// Beyond these a coordinate has run away. Both are far short of overflow, even when cubed.
	maxBounded, maxFree = 120, 1e50
)

// climb runs L-BFGS in the current frame, until the frame may be out of date.
func (s *search) climb(clip func(step []float64)) {
	dim := len(s.edge)
	length := s.roundLength
	if s.frame.mix != nil {
		length = 20 + 2*dim
	}
	ascent := lbfgs.New(&s.Cursor, &s.frame, 10)
	ascent.Limit = s.limit
	ascent.Clip = clip
	ascent.Exact = s.frame.mix == nil && s.roundLength > 2*shortRound
	ascent.Restart()

	highest, flattest := s.At.Log, floats.Norm(ascent.Slope, math.Inf(1))
	for idle := 0; length > 0 && idle < 10 && s.iterations < s.maxIterations && s.err == nil; length-- {
		s.iterations++
		outcome := ascent.Step()
		if !outcome.Moved {
			return
		}
		s.checkRunaway()
		if !outcome.Curved {
			ascent.Restart()
		}
		slope := floats.Norm(ascent.Slope, math.Inf(1))
		if slope <= s.tolerance/100 {
			return
		}
		if idle++; s.At.Above(highest) || slope < flattest {
			idle = 0
		}
		highest, flattest = max(highest, s.At.Log), min(flattest, slope)
	}
}

// clip shortens the elements of a step that move a bounded coordinate too far, so that among
// thousands the worst does not hold back the rest.
func (s *search) clip(step []float64) {
	for i, bounded := range s.bounded {
		if bounded && s.frame.mix == nil {
			step[i] = math.Copysign(min(math.Abs(step[i]), maxBoundedStep/s.frame.scale[i]), step[i])
		}
	}
}

// limit returns the multiple of direction at which a bounded coordinate would move too far.
func (s *search) limit(_, direction []float64) float64 {
	limit := math.Inf(1)
	for i, bounded := range s.bounded {
		if bounded {
			limit = min(limit, maxBoundedStep/math.Abs(direction[i]))
		}
	}
	return limit
}

// checkRunaway sets s.err if a coordinate has gone too far. One may drag others along, so it names
// the one that gains most by going further.
func (s *search) checkRunaway() {
	pull := math.Inf(-1)
	for i, x := range s.At.Position {
		switch {
		case x*s.At.Gradient[i] <= pull:
			continue
		case s.bounded[i] && math.Abs(x) > maxBounded && x*s.At.Gradient[i] > math.Abs(x)*faintSlope:
			s.err = errUnbounded(s.name(i))
		case math.Abs(x) > maxFree:
			s.err = errRunsAway(s.name(i))
		default:
			continue
		}
		pull = x * s.At.Gradient[i]
	}
}
