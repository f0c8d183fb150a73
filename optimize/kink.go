package optimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// At a kink the gradient jumps, so it does not vanish at a mode there, and its differences say
// nothing about curvature. A search that meets one goes on by the rules in this file.

// maxKinkDim is the most coordinates for which a search can follow oblique kinks, which takes a
// dense frame.
const maxKinkDim = 2000

// straddlesKink reports whether the curvature that the frame was fitted to fades a little further
// out, as a jump of the gradient does. Any point on a kink looks like a mode in such a frame.
func (s *search) straddlesKink() bool {
	dim := len(s.edge)
	step, direction := make([]float64, dim), make([]float64, dim)
	product, near, far := make([]float64, dim), make([]float64, dim), make([]float64, dim)
	for range 3 {
		for i := range step {
			step[i] = s.random.NormFloat64()
		}
		s.frame.Move(direction, step)
		length := s.bend(product, direction, s.differenceStep())
		s.frame.Slope(near, product)
		if length == 0 || !s.difference(product, direction, 100*length) {
			return true // a wall is as bad
		}
		s.frame.Slope(far, product)
		for i := range near {
			// Where the density is nearly level the step is tiny, and rounding fades in the same way.
			if math.Abs(near[i])-math.Abs(far[i]) > max(0.05, 1e-7/length) {
				return true
			}
		}
	}
	return false
}

// uphill returns the move of the position for a step of length 1 along a slope in the frame.
func (s *search) uphill(slope []float64) []float64 {
	direction := make([]float64, len(slope))
	s.frame.Move(direction, slope)
	floats.Scale(1/floats.Norm(slope, 2), direction)
	return direction
}

// meetsKink reports whether the top of the line along the steepest slope is a kink: the slope
// changes sign there by a step that does not shrink with the distance.
func (s *search) meetsKink() bool {
	slope := make([]float64, len(s.edge))
	s.frame.Slope(slope, s.At.Gradient)
	direction := s.uphill(slope)
	slopeAt := func(length float64) float64 {
		if !s.Try(length, direction) {
			return math.NaN()
		}
		return floats.Dot(s.Trial.Gradient, direction)
	}
	low, high := 0.0, min(1, s.limit(nil, direction))
	rise, fall := floats.Dot(s.At.Gradient, direction), slopeAt(high)
	least := 1e-3 * (rise - fall)
	for range 40 {
		if !(fall <= 0 && rise-fall > least) {
			return false
		}
		middle := (low + high) / 2
		if there := slopeAt(middle); there > 0 {
			low, rise = middle, there
		} else {
			high, fall = middle, there
		}
	}
	return true
}

// runOnKinks is the rest of run, for a density with kinks.
func (s *search) runOnKinks() error {
	dim := len(s.edge)
	drift := make([]float64, dim)
	axial := dim > maxDenseDim // whether to try the method for kinks across single axes
	s.measureWidths()
	for idleRounds := 0; s.err == nil; {
		from, level := slices.Clone(s.At.Position), s.At.Log
		s.releaseEdges()
		axial = axial && s.climbOrthants()
		if !axial && dim <= maxKinkDim {
			s.followKinks()
		}
		if idleRounds++; s.At.Log > level+s.At.Noise() {
			idleRounds = 0
			floats.SubTo(drift, s.At.Position, from)
		} else if s.At.Log < level {
			s.returnTo(from)
		}
		s.measureWidths()

		_, furthest := s.distance()
		stationary := axial
		if !axial && dim <= maxKinkDim {
			furthest, stationary = s.probeGradients()
		}
		switch {
		case s.err != nil:
		case s.grain() > closeEnough:
			return s.explainStall(furthest)
		case s.iterations >= s.maxIterations:
			return s.errStillMoving(furthest)
		case stationary && (idleRounds > 0 || floats.Norm(s.edge, 1) == 0): // an edge must hold when released
			if s.axisLevelsOff() || s.confirm(drift) {
				return s.err
			}
		case !stationary && (idleRounds >= 2 || dim > maxKinkDim):
			return s.explainStall(furthest)
		}
	}
	return s.err
}

func (s *search) returnTo(position []float64) {
	copy(s.Trial.Position, position)
	if s.Evaluate(&s.Trial) {
		s.Accept()
	}
}

// followKinks runs BFGS until it gains nothing. With all its memory and a weak Wolfe line search,
// the method learns to step along kinks and not across them (Lewis and Overton, Nonsmooth
// optimization via quasi-Newton methods). It is kept in product form, as the frame's mixing.
func (s *search) followKinks() {
	dim := len(s.edge)
	f := frame{scale: slices.Clone(s.frame.scale), mix: mat.NewDense(dim, dim, nil)}
	for i := range dim {
		if f.scale[i] < s.maxScale(i) { // a coordinate that the density ignores stays put
			f.mix.Set(i, i, 1)
		}
	}
	step, slope := make([]float64, dim), make([]float64, dim)
	direction, change := make([]float64, dim), make([]float64, dim)
	// Exactly on a kink the gradient need not point uphill, so start beside the point.
	for i := range step {
		step[i] = s.random.NormFloat64()
	}
	f.Move(direction, step)
	if s.Try(closeEnough, direction) {
		s.Accept()
	}
	f.Slope(slope, s.At.Gradient)
	start, highest := slices.Clone(s.At.Position), s.At.Log
	for idle := 0; idle < 20+dim && s.iterations < s.maxIterations && s.err == nil; idle++ {
		s.iterations++
		copy(step, slope)
		f.Move(direction, step)
		limit := s.limit(nil, direction)
		length, curved := s.Search(direction, limit, false)
		s.checkRunaway()
		if length == 0 || !curved && length < limit { // the frame has collapsed
			return
		}
		if s.At.Above(highest) {
			idle, highest = 0, s.At.Log
		}
		// A coordinate on its way to an edge would come to limit every step.
		for i, x := range s.At.Position {
			switch gone := math.Abs(x - start[i]); {
			case !s.bounded[i] || f.scale[i] == 0:
			case gone > maxBoundedStep && math.Abs(s.At.Gradient[i]) < vanishedSlope:
				f.scale[i], curved = 0, false
			case gone > 2*saturated:
				return
			}
		}
		f.Slope(slope, s.At.Gradient)
		if !curved {
			continue
		}
		// For a step p and a fall of slope y, the frame gains the factor I + p·v', where
		// v = p/√(p'y·p'p) - y/p'y.
		vec.Sub(change, step, slope)
		curvature := vec.Dot(step, change)
		vec.Axpby(change, math.Sqrt(length/curvature/vec.Dot(step, step)), step, -1/curvature, change)
		for i, d := range direction {
			if row := f.mix.RawRowView(i); d != 0 {
				vec.Axpy(row, d/f.scale[i], change, row)
			}
		}
		vec.Axpy(slope, vec.Dot(step, slope), change, slope)
		// Each kink that is met shrinks the frame. Without this it recovers too slowly once past them.
		if length > 1 {
			floats.Scale(math.Sqrt(length), f.scale)
			floats.Scale(math.Sqrt(length), slope)
		}
	}
}

// probeGradients reports whether the point is stationary. If not, it moves uphill if it can, and
// returns the coordinate that slopes most.
func (s *search) probeGradients() (furthest int, stationary bool) {
	slope, stationary := s.shortestGradient()
	if !stationary {
		direction := s.uphill(slope)
		s.Search(direction, s.limit(nil, direction), false)
	}
	return largest(slope), stationary
}

// shortestGradient returns the shortest average of gradients that it finds within closeEnough of
// the point, in the frame, and whether it vanishes. Then no direction leads uphill from the whole
// neighbourhood (Goldstein's stationarity). Otherwise the average is itself such a direction, or
// the density is undefined nearby.
func (s *search) shortestGradient() (slope []float64, stationary bool) {
	dim := len(s.edge)
	var gradients hull
	there, direction := make([]float64, dim), make([]float64, dim)
	s.frame.Slope(there, s.At.Gradient)
	slope = slices.Clone(there)
	for probe := range 100 + 20*dim {
		exhausted := !gradients.add(there) || probe >= 100+2*dim
		if len(gradients.q) == 0 {
			break
		}
		slope = gradients.shortest()
		length := floats.Norm(slope, 2)
		// The last digits come slowly where many directions are smooth.
		if length <= 1e-8 || exhausted && floats.Norm(slope, math.Inf(1)) <= closeEnough {
			return slope, true
		}
		// A step along the average finds the gradient that most disagrees with it.
		s.frame.Move(direction, slope)
		if !s.Try(closeEnough/floats.Norm(slope, math.Inf(1)), direction) {
			break
		}
		s.frame.Slope(there, s.Trial.Gradient)
		if floats.Dot(there, slope) > 0.99*length*length {
			break
		}
	}
	return slope, false
}
