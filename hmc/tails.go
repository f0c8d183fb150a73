package hmc

import (
	"cmp"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A scout looks for mass far from a chain's draw. A tail that falls monotonically is
// ruled out by one reading, so a posterior without any costs a gradient for each line.
type scout struct {
	*System
	history *drawHistory
	metric  *linearMetric
	here    []float64
	// far is the point of the latest reading.
	far *point
	// line is the whitened direction with which the line in hand began.
	line []float64
}

// searchForTails chooses the lines along which the chain will make long moves.
func searchForTails(w *warmup) { w.sampler.explore(w.findTails) }

func (w *warmup) findTails() {
	s := w.sampler
	if w.History.len() == 0 || w.rules.TailPatience == 0 {
		return
	}
	c := scout{System: s.System, history: &w.History, metric: &s.tuning.Metric, here: s.position(), far: s.points[1]}
	patience, searches := int(w.rules.TailPatience*w.Pace), 1
	if w.Retunes > 0 {
		patience *= tailEffort
		searches = tailEffort
	}
	tails := c.alongAxes(patience)
	if s.dim > 1 {
		tails = append(tails, c.alongOtherLines(tails, searches)...)
		tails = append(tails, c.allRound(c.history.mean(c.metric))...)
	}
	if len(tails) > 0 || w.Retunes == 0 { // A chain that is now out in a tail may not see it as one.
		s.tuning.Tails = tails
	}
	if len(s.tuning.Tails) > 0 {
		w.lengthenTrajectories()
	}
}

// alongAxes reads the axes, the likeliest first, until so many readings have found nothing.
// Along a coordinate that is tied to others, it also reads the line on which they follow it.
func (c *scout) alongAxes(patience int) (tails []wideTail) {
	units, widths := sumSquares(c.history.Gradients, c.dim), make([]float64, c.dim)
	for i, squares := range units {
		widths[i] = c.metric.Scale[i] * math.Sqrt(c.metric.variance(i))
		units[i] = min(math.Sqrt(float64(c.history.len())/squares), widths[i])
	}
	for _, axis := range c.suspectAxes(units, patience) {
		before := c.gradients
		tail := wideTail{Kind: axisTail, Axis: axis, Unit: units[axis]}
		found := c.measure(&tail)
		if !found && widths[axis] > tiedWidth*units[axis] {
			reading := make([]float64, c.dim)
			reading[axis] = 1
			tail, found = c.measureLine(c.metric.applyTransposed(reading), tails)
		}
		if found {
			tails = append(tails, tail)
		} else {
			patience -= c.gradients - before
		}
		if patience <= 0 || len(tails) == mostTails {
			break
		}
	}
	return tails
}

// suspectAxes orders the axes. With every coordinate moved far out at once, those
// with a tail are the ones that feel least pull back. They take turns with the first
// coordinates, which are a model's hyperparameters.
func (c *scout) suspectAxes(units []float64, patience int) []int {
	axes := make([]int, c.dim)
	for i := range axes {
		axes[i] = i
	}
	if 2*c.dim <= patience {
		return axes
	}
	pull := slices.Repeat([]float64{math.Inf(1)}, c.dim)
	way := c.randomSigns()
	vec.Mul(way, way, units)
	for _, distance := range []float64{tailStart, -tailStart} {
		vec.Axpy(c.far.position[:c.dim], distance, way, c.here)
		c.evaluate(c.far)
		for i, slope := range c.far.gradient[:c.dim] {
			if felt := math.Abs(slope * units[i]); felt < pull[i] {
				pull[i] = felt
			}
		}
	}
	slices.SortStableFunc(axes, func(i, j int) int { return cmp.Compare(pull[i], pull[j]) })
	order, taken := make([]int, 0, c.dim), make([]bool, c.dim)
	for k := range 2 * c.dim {
		axis := k / 2
		if k%2 == 0 {
			axis = axes[k/2]
		}
		if !taken[axis] {
			taken[axis] = true
			order = append(order, axis)
		}
	}
	return order
}

func (c *scout) randomSigns() []float64 {
	signs := make([]float64, c.dim)
	for i := range signs {
		signs[i] = float64(2*c.random.IntN(2) - 1)
	}
	return signs
}

// alongOtherLines looks for the highest point of a far sphere, in whitened coordinates.
// There a standard normal pulls a point z back by z itself, so z plus the pull is
// left only along a tail: it is both the next guess and a step of gradient ascent.
func (c *scout) alongOtherLines(known []wideTail, searches int) (tails []wideTail) {
	const ascents = 3
	for k := 0; k < 4*searches; k++ {
		u := c.randomSigns()
		vec.Scale(u, tailStart*math.Pow(tailRatio, float64(k%2)), u)
		found := true
		for step := 0; step <= ascents && found; step++ {
			found = c.ascend(u, tailStart*math.Pow(2, float64(step+1)), slices.Concat(known, tails))
		}
		if !found {
			continue
		}
		if tail, found := c.measureLine(u, slices.Concat(known, tails)); found {
			tails = append(tails, tail)
			k = -1
		}
	}
	return tails
}

// measureLine is measure for a whitened direction, unless that is a known tail's.
func (c *scout) measureLine(u []float64, known []wideTail) (tail wideTail, found bool) {
	toUnitLength(u)
	tail = wideTail{Kind: lineTail, Direction: c.metric.apply(u)}
	lines := 0
	for _, other := range known {
		if other.Kind == lineTail {
			lines++
		}
		if lines == mostLines || math.Abs(vec.Dot(u, c.whitened(&other))) > 0.95 {
			return tail, false
		}
	}
	// Visits to the tail widen the metric, but leave the core's gradients as they are.
	squares := 0.0
	for gradient := range slices.Chunk(c.history.Gradients, c.dim) {
		squares += math.Pow(vec.Dot(gradient, tail.Direction), 2)
	}
	tail.Unit = min(1, math.Sqrt(float64(c.history.len())/squares))
	c.line = u
	found = c.measure(&tail)
	return tail, found
}

// whitened returns the unit vector along which a tail reads the whitened coordinates.
func (c *scout) whitened(tail *wideTail) []float64 {
	reading := tail.Reading
	if tail.Kind == axisTail {
		reading = make([]float64, c.dim)
		reading[tail.Axis] = 1
	}
	u := c.metric.applyTransposed(reading)
	toUnitLength(u)
	return u
}

// ascend replaces z by z plus the pull there, less its part along known tails, at a new
// radius. It reports whether enough was left for a tail to be likely.
func (c *scout) ascend(z []float64, radius float64, known []wideTail) bool {
	vec.Add(c.far.position[:c.dim], c.here, c.metric.apply(z))
	c.evaluate(c.far)
	pull := c.pull()
	outwards := vec.Dot(z, z) + vec.Dot(z, pull)
	vec.Add(z, z, pull)
	for _, tail := range known {
		along := c.whitened(&tail)
		vec.Axpy(z, -vec.Dot(z, along), along, z)
	}
	left := toUnitLength(z)
	vec.Scale(z, radius, z)
	return outwards > 0 && left > tailStart/2 && vec.Finite(left)
}

// pull returns the whitened gradient at the latest reading, less that at the draw.
func (c *scout) pull() []float64 {
	change := make([]float64, c.dim)
	vec.Sub(change, c.far.gradient[:c.dim], c.points[0].gradient[:c.dim])
	return c.metric.applyTransposed(change)
}

// toUnitLength scales v to length 1, and returns the length that it had.
func toUnitLength(v []float64) float64 {
	length := math.Sqrt(vec.Dot(v, v))
	vec.Scale(v, 1/length, v)
	return length
}

// allRound looks for a wider component about the same centre. Dilating by exp(γ) gives
// the mass exp(log density + dim·γ) for each unit of γ. For a normal that peaks where
// the pull times the way from the centre is dim, and the pull grows as exp(2γ).
func (c *scout) allRound(centre []float64) []wideTail {
	const leastMass = 1e-3
	tail := wideTail{Kind: radialTail, Direction: centre, High: math.Log(tailStart)}
	far, way, dim := c.far.position[:c.dim], make([]float64, c.dim), float64(c.dim)
	toPeak := func(p *point) float64 {
		vec.Sub(way, centre, p.position[:c.dim])
		return math.Log(dim/vec.Dot(way, p.gradient[:c.dim])) / 2
	}
	for range 2 {
		tail.dilate(far, c.here, tail.High)
		c.evaluate(c.far)
		mass := math.Exp(c.far.logDensity + dim*tail.High - c.points[0].logDensity)
		step := toPeak(c.far)
		if mass > leastMass && math.Abs(step) < 1/math.Sqrt(dim) {
			tail.High -= toPeak(c.points[0]) - step
			if !(tail.High > math.Log(tailStart/2) && vec.Finite(tail.High)) {
				return nil
			}
			return []wideTail{c.enclose(tail)}
		}
		tail.High += step
		if !(tail.High > math.Log(tailStart/2) && vec.Finite(tail.High)) {
			return nil
		}
	}
	return nil
}

// enclose keeps radial moves within the component that was found, lest one after another
// carry the chain to where nothing has been read.
func (c *scout) enclose(tail wideTail) wideTail {
	const margin = 3
	tail.Reading = make([]float64, c.dim)
	for i := range tail.Reading {
		tail.Reading[i] = 1 / (c.metric.Scale[i] * math.Sqrt(c.metric.variance(i)))
	}
	tail.Unit = (math.Sqrt(float64(c.dim)) + margin) * math.Exp(tail.High)
	return tail
}
