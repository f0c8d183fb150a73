package optimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Orthants handles kinks that each lie across one axis, as a lasso's do, in memory linear in their
// number. It is orthant-wise L-BFGS (Andrew and Gao), with the kinks found from the gradient.
type orthants struct {
	*search
	// The last kink found in each coordinate is within margin of centre, which is NaN if there is none.
	centre, margin []float64

	shifted, gradient []float64 // scratch
}

// climbOrthants climbs among such kinks, and reports whether it reached a mode.
func (s *search) climbOrthants() bool {
	const reaches = 4
	dim := len(s.edge)
	o := orthants{
		search: s, centre: slices.Repeat([]float64{math.NaN()}, dim), margin: make([]float64, dim),
		shifted: make([]float64, dim), gradient: make([]float64, dim),
	}
	s.roundLength = shortRound
	nearest := math.Inf(1)
	for round, idleRounds := 0, 0; s.iterations < s.maxIterations && s.err == nil; round++ {
		// Where a coordinate has many kinks, only a close look finds the one that is in the way.
		if o.locate(4*math.Pow(30, -float64(round%reaches))) == 0 {
			s.roundLength = min(2*s.roundLength, s.maxIterations)
		}
		if !slices.ContainsFunc(o.margin, func(margin float64) bool { return margin > 0 }) {
			return false
		}
		level := s.At.Log
		distance := o.climbRound()
		if idleRounds++; s.At.Log > level+s.At.Noise() || distance < nearest/2 {
			idleRounds = 0
		}
		nearest = min(nearest, distance)
		if dim <= maxKinkDim && o.sharesKinks() {
			return false
		}
		if distance <= s.tolerance || idleRounds >= reaches {
			return o.holdsOnAllSides()
		}
	}
	return false
}

// climbRound runs L-BFGS on the pseudo-gradient, and returns the distance that is left.
func (o *orthants) climbRound() float64 {
	o.LogDensity = o.pseudoGradient
	o.returnTo(o.At.Position)
	o.climb(o.clipAtKinks)
	distance, _ := o.distance()
	o.LogDensity = o.unlessStopped
	return distance
}

func (o *orthants) onKink(i int, x float64) bool { return math.Abs(x-o.centre[i]) <= o.margin[i] }

// clipAtKinks lets a coordinate leave its kink only uphill.
func (o *orthants) clipAtKinks(step []float64) {
	o.clip(step)
	for i, x := range o.At.Position {
		if o.onKink(i, x) && step[i]*o.At.Gradient[i] <= 0 {
			step[i] = 0
		}
	}
}

// pseudoGradient is the log density with, for a coordinate on its kink, the slope on the side that
// leads uphill, or 0 if neither does. It first puts on its kink each coordinate that has crossed it.
func (o *orthants) pseudoGradient(position, gradient []float64) float64 {
	for i, from := range o.At.Position {
		if !o.onKink(i, from) && (from-o.centre[i])*(position[i]-o.centre[i]) < 0 {
			position[i] = o.centre[i]
		}
	}
	below := o.beside(position, o.gradient, func(int) float64 { return -1 })
	above := o.beside(position, gradient, func(int) float64 { return 1 })
	for i, x := range position {
		if o.onKink(i, x) && gradient[i] <= 0 {
			gradient[i] = min(o.gradient[i], 0)
		}
	}
	return (below + above) / 2
}

// beside evaluates the density with each coordinate that is on its kink moved just to one side.
func (o *orthants) beside(position, gradient []float64, side func(coordinate int) float64) float64 {
	for i, x := range position {
		o.shifted[i] = x
		if o.onKink(i, x) {
			o.shifted[i] = o.centre[i] + side(i)*o.margin[i]
		}
	}
	return o.unlessStopped(o.shifted, gradient)
}

// sharesKinks reports whether a free coordinate's slope jumps at the kinks of the others.
func (o *orthants) sharesKinks() bool {
	other := make([]float64, len(o.edge))
	o.beside(o.At.Position, o.gradient, func(int) float64 { return -1 })
	o.beside(o.At.Position, other, func(int) float64 { return 1 })
	for i, x := range o.At.Position {
		if !o.onKink(i, x) && o.frame.scale[i]*math.Abs(other[i]-o.gradient[i]) > closeEnough {
			return true
		}
	}
	return false
}

// holdsOnAllSides reports whether each coordinate is pushed back to its kink, or has no slope,
// whichever side of theirs the others are on. At an oblique kink that fails.
func (o *orthants) holdsOnAllSides() bool {
	const trials = 20
	sides := make([]float64, len(o.edge))
	for range trials {
		for i := range sides {
			sides[i] = o.randomSign()
		}
		if math.IsNaN(o.beside(o.At.Position, o.gradient, func(i int) float64 { return sides[i] })) {
			return false
		}
		for i, x := range o.At.Position {
			slope := o.frame.scale[i] * o.gradient[i]
			pushedBack := o.onKink(i, x) && slope*sides[i] < 0
			if !pushedBack && !(math.Abs(slope) <= max(o.tolerance, closeEnough)) {
				return false
			}
		}
	}
	return true
}

func (o *orthants) randomSign() float64 { return float64(2*o.random.IntN(2) - 1) }

// A line is cut into sections, and one of those again, until the digits of a float64 run out.
const sections, passes = 4, 26

// nearestJump takes the falls of a slope over the sections of [-1, 1]. Of those that stand out, it
// returns the middle of the one nearest to x, and by how much it stands out.
func nearestJump(falls [sections]float64, x float64) (middle, jump float64) {
	sorted := falls
	slices.Sort(sorted[:])
	smooth, most := sorted[1], sorted[sections-1]
	middle = math.Inf(1)
	for k, fall := range falls {
		m := float64(2*k+1)/sections - 1
		if fall-smooth >= (most-smooth)/4 && math.Abs(m-x) < math.Abs(middle-x) {
			middle, jump = m, fall-smooth
		}
	}
	return middle, jump
}

// locate looks for a kink within reach of each coordinate that is on none, in units of scale, and
// returns how many are new. It searches all at once. On a short line the smooth part of the gradient
// changes evenly, so the section in which an element falls most holds that coordinate's kink.
func (o *orthants) locate(reach float64) (found int) {
	dim := len(o.edge)
	middle, half := slices.Clone(o.At.Position), make([]float64, dim)
	for i, x := range middle {
		if !o.onKink(i, x) && o.frame.scale[i] < o.maxScale(i) {
			half[i] = reach * o.frame.scale[i]
			middle[i] += half[i] * (o.random.Float64() - 0.5) / 2 // lest the kink be where sections meet
		}
	}
	var slopes [sections + 1][]float64
	for k := range slopes {
		slopes[k] = make([]float64, dim)
	}
	margin := func(i int) float64 { return 0x1p-46 * (math.Abs(middle[i]) + o.frame.scale[i]) }
	for pass := 0; pass < passes && floats.Norm(half, 1) > 0; pass++ {
		// Kinks that several coordinates share are lost, since each interval is crossed in a random
		// sense, and the other coordinates do not stay put.
		for i, x := range o.At.Position {
			half[i] *= o.randomSign()
			if half[i] == 0 {
				middle[i] = x + 1e-7*o.frame.scale[i]*o.random.Float64()
			}
		}
		for k := range slopes {
			floats.AddScaledTo(o.shifted, middle, 2*float64(k)/sections-1, half)
			if math.IsNaN(o.unlessStopped(o.shifted, slopes[k])) {
				return found
			}
		}
		for i, h := range half {
			var falls [sections]float64
			for k := range falls {
				falls[k] = (slopes[k][i] - slopes[k+1][i]) * math.Copysign(o.frame.scale[i], h)
			}
			section, jump := nearestJump(falls, (o.At.Position[i]-middle[i])/h)
			switch {
			case h == 0:
			case !(jump > 1e-6):
				half[i] = 0
			case math.Abs(h) > margin(i)/2:
				middle[i] += h * section
				half[i] = h / sections
			default:
				if !o.onKink(i, middle[i]) {
					found++
				}
				o.centre[i], o.margin[i] = middle[i], margin(i)
				half[i] = 0
			}
		}
	}
	return found
}
