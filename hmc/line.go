package hmc

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A ray is one side of a line, from the peak of its core.
type ray struct {
	*scout
	tail *wideTail
	sign float64
	// The peak lies so many units from the draw, and has the log density top.
	peak, top float64
}

// measure reads the line through the draw on both sides of its core.
// If the mass far out matters, it completes the tail and reports true.
func (c *scout) measure(tail *wideTail) bool {
	// For a normal core, the peak lies slope units away, and slope²/2 higher.
	peak := min(max(tail.slope(c.points[0].gradient[:c.dim])*tail.Unit, -3), 3)
	top := c.points[0].logDensity + peak*peak/2
	below, above := ray{c, tail, -1, peak, top}, ray{c, tail, 1, peak, top}
	varianceBelow, lastBelow := below.weigh()
	varianceAbove, lastAbove := above.weigh()
	if !(varianceBelow+varianceAbove > tailVariance) {
		return false
	}

	if tail.Kind == lineTail {
		tail.Reading = c.metric.dual(c.line)
	}
	readings := make([]float64, 0, c.history.len())
	for position := range slices.Chunk(c.history.Positions, c.dim) {
		readings = append(readings, tail.read(position))
	}
	slices.Sort(readings)
	tail.Centre = readings[len(readings)/2]
	offset := (tail.read(c.here)-tail.Centre)/tail.Unit + peak
	tail.Low = math.Asinh(min(0, offset) - below.end(lastBelow))
	tail.High = math.Asinh(max(0, offset) + above.end(lastAbove))
	return vec.Finite(tail.High - tail.Low)
}

// weigh returns what the ray adds to the core's variance, and the last distance at
// which it held any mass to speak of, or 0.
func (r *ray) weigh() (variance, last float64) {
	for distance := float64(tailStart); distance < tailEnd; distance *= tailRatio {
		if !(r.fall(distance) < tailFloor+math.Log(distance/tailStart)) {
			break
		}
		if r.tail.Kind == lineTail {
			r.aim(r.tail, r.peak+r.sign*distance)
		}
		fall, pull := r.top-r.far.logDensity, r.pullBack()
		added := shellVariance(fall, distance)
		if added > tailVariance/10 {
			if r.noisy(distance) {
				break
			}
			last = distance
		}
		// A normal falls by half of pull × distance. So does one that is merely wider than was thought.
		if distance*pull <= 1.5*fall+1 {
			variance += added
		}
	}
	return variance, last
}

// shellVariance is what one reading stands for: the mass between it and the next, as a
// share of a standard normal's, times its squared distance.
func shellVariance(fall, distance float64) float64 {
	mass := math.Exp(-fall) * distance * math.Log(tailRatio) / math.Sqrt(2*math.Pi)
	return mass * math.Pow(min(distance, tailFar), 2)
}

// end finds by bisection where the ray's mass ends, between the last reading that had any and the next.
func (r *ray) end(last float64) float64 {
	const bisections = 3
	if last == 0 {
		return tailStart / 2
	}
	inner, outer := last, tailRatio*last
	for range bisections {
		middle := math.Sqrt(inner * outer)
		switch {
		case !(shellVariance(r.fall(middle), middle) > tailVariance/10):
			outer = middle
		case r.noisy(middle):
			return inner
		default:
			inner = middle
		}
	}
	return outer
}

// fall takes a reading, and returns how far below the peak it lies.
func (r *ray) fall(distance float64) float64 { return r.top - r.read(r.tail, r.peak+r.sign*distance) }

// pullBack is the slope towards the core at the latest reading.
func (r *ray) pullBack() float64 { return -r.sign * r.tail.Unit * r.tail.slope(r.far.gradient[:r.dim]) }

// noisy reports whether rounding has swamped the latest reading, as it does a difference of
// huge log-gammas. A long move to there could find a false peak, and stay on it.
func (r *ray) noisy(distance float64) bool {
	const nudge, slack = 1e-4, 0.01
	expected := r.top - r.far.logDensity + nudge*r.pullBack()
	return !(math.Abs(r.fall(distance+nudge)-expected) < slack)
}

// read evaluates the point some units along a line, and returns its log density.
func (c *scout) read(tail *wideTail, units float64) float64 {
	tail.slide(c.far.position[:c.dim], c.here, units)
	c.evaluate(c.far)
	return c.far.logDensity
}

// aim turns a line towards the floor of its valley, by Newton steps across it from the
// latest reading. A slight error in a direction is a large one far out.
func (c *scout) aim(tail *wideTail, units float64) {
	const steps, aligned = 3, 0.1
	for range steps {
		across := c.pull()
		vec.Axpy(across, -vec.Dot(across, c.line), c.line, across)
		if !(vec.Dot(across, across) > aligned) {
			return
		}
		level, before := c.far.logDensity, slices.Clone(tail.Direction)
		vec.Axpy(tail.Direction, 1/(units*tail.Unit), c.metric.apply(across), before)
		// The draw is off the floor as any is, so the level may fall a little on the way there.
		if !(c.read(tail, units) > level-1) {
			tail.Direction = before
			c.read(tail, units)
			return
		}
	}
}
