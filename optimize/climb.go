package optimize

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/kurumi-mcmc/kurumi/internal/vec"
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
func (s *search) climb() {
	dim := len(s.edge)
	length := s.roundLength
	if s.frame.mix != nil {
		length = 20 + 2*dim
	}
	method := optimize.LBFGS{Store: 10}
	location := optimize.Location{X: make([]float64, dim), Gradient: make([]float64, dim)}
	step, direction := make([]float64, dim), make([]float64, dim)
	locate := func() float64 {
		s.frame.slope(location.Gradient, s.at.gradient)
		floats.Scale(-1, location.Gradient) // gonum minimises
		return floats.Norm(location.Gradient, math.Inf(1))
	}

	highest, flattest := s.at.log, locate()
	restart := true
	for idle := 0; length > 0 && idle < 10 && s.iterations < s.maxIterations && s.err == nil; length-- {
		s.iterations++
		if restart {
			method.InitDirection(&location, step)
		} else {
			method.NextDirection(&location, step)
		}
		s.clip(step)
		s.frame.move(direction, step)
		taken, curved := s.lineSearch(direction)
		if taken == 0 {
			return
		}
		s.checkRunaway()
		floats.AddScaled(location.X, taken, step)
		restart = !curved
		slope := locate()
		if slope <= s.tolerance/100 {
			return
		}
		if idle++; s.at.above(highest) || slope < flattest {
			idle = 0
		}
		highest, flattest = max(highest, s.at.log), min(flattest, slope)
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

// lineSearch moves s.at uphill along direction. It returns the step, 0 if none was found, and
// whether the slope fell over it, as L-BFGS needs in order to learn from it.
//
// Unlike gonum's line searches it backs away from undefined points, and it goes by the slope once
// rounding hides the gain (Hager and Zhang's approximate Wolfe conditions).
func (s *search) lineSearch(direction []float64) (step float64, curved bool) {
	slope := floats.Dot(s.at.gradient, direction)
	if !(slope > 0) || !vec.Finite(slope) {
		return 0, false
	}
	limit := math.Inf(1)
	for i, bounded := range s.bounded {
		if bounded {
			limit = min(limit, maxBoundedStep/math.Abs(direction[i]))
		}
	}
	short, long := 0.0, math.Inf(1)
	step = min(1, limit)
	// Exact steps make L-BFGS conjugate gradients, which pays when correlations are strong.
	refine := s.frame.mix == nil && s.roundLength > 2*shortRound
	for range 60 {
		ok := s.try(step, direction)
		gain, slopeThere := s.trial.log-s.at.log, floats.Dot(s.trial.gradient, direction)
		switch {
		case !ok || gain < 1e-4*step*slope && (gain < -s.at.noise() || slopeThere < -0.8*slope):
			long = step
		case refine && slopeThere < slope:
			step, refine = min(step*slope/(slope-slopeThere), 100*step, limit, (step+long)/2), false
			continue
		case slopeThere <= 0.9*slope || step == limit:
			s.accept()
			return step, slopeThere <= 0.999*slope
		default:
			short = step
		}
		switch {
		case math.IsInf(long, 1):
			step = min(4*step, limit)
		case short > 0:
			step = (short + long) / 2
		default: // the peak of the parabola through what is known
			step *= min(0.5, max(0.1, 0.5/(1-gain/(step*slope))))
		}
	}
	if short == 0 || !s.try(short, direction) || !s.trial.above(s.at.log) {
		return 0, false
	}
	s.accept()
	return short, false
}

// checkRunaway sets s.err if a coordinate has gone too far. One may drag others along, so it names
// the one that gains most by going further.
func (s *search) checkRunaway() {
	pull := math.Inf(-1)
	for i, x := range s.at.position {
		switch {
		case x*s.at.gradient[i] <= pull:
			continue
		case s.bounded[i] && math.Abs(x) > maxBounded && x*s.at.gradient[i] > math.Abs(x)*faintSlope:
			s.err = errUnbounded(s.name(i))
		case math.Abs(x) > maxFree:
			s.err = errRunsAway(s.name(i))
		default:
			continue
		}
		pull = x * s.at.gradient[i]
	}
}
