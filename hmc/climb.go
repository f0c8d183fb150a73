package hmc

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/vec"
)

const (
	climbMemory = 6   // secant pairs kept
	climbSteps  = 150 // at most, in one round
	climbRounds = 10
	climbLag    = 4    // a round ends when this many steps gained little
	lineTrials  = 40   // at most, in one line search
	farthest    = 1e50 // no position or scale goes beyond this, so that its square is safe
)

// smallGain is a rise in log density that sampling makes easily by itself.
// Climbing stops there: the typical set lies about dim/2 below the mode, and
// the neck of a hierarchy's funnel offers gains of this size for ever.
func smallGain(dim int) float64 { return 2 * float64(dim) }

// largeGain is a rise that shows that the chain was far away, even in few dimensions.
func largeGain(dim int) float64 { return smallGain(dim) + 10 }

// hopelessGap is how far a mode must lie below another to hold no mass worth
// finding. Nearer ones are left for the chains to disagree about.
func hopelessGap(dim int) float64 { return smallGain(dim) + 50 }

// A climber walks in from a far start by L-BFGS, in whitened coordinates.
type climber struct {
	system *System

	moves, changes [climbMemory][]float64 // of offset and of minus the force, oldest first
	curvatures     [climbMemory]float64   // move·change
	pairs          int

	variance []float64 // the diagonal that the pairs correct
	sum      []float64 // scratch

	// The direction of search, whitened and in the density's coordinates. The
	// latter is the position of a point at rest with the former as its offset.
	way, raw  []float64
	direction *point
}

// climb moves the current draw uphill, and returns an estimate of the variance
// of each whitened coordinate. Each round forgets the curvature of the last,
// which may have been measured far away.
func (s *System) climb(first bool) []float64 {
	var memory matrix
	memory.reset(s.dim, 2*climbMemory+3)
	c := climber{system: s, variance: memory.column(0), sum: memory.column(1), way: memory.column(2)}
	c.direction = &newPoints(1, s.dim, len(s.whitening.stretch))[0]
	c.raw = c.direction.position
	for j := range climbMemory {
		c.moves[j], c.changes[j] = memory.column(3+2*j), memory.column(4+2*j)
	}
	clear(s.origin)
	c.whiten(s.points[0])

	// One scale for all coordinates lets the stiff ones, which the data decide,
	// settle before loose ones such as group effects are pulled out to stand in.
	if first {
		c.round(false)
	}
	for range climbRounds {
		before, measured := s.points[0].logDensity, c.pairs > 0
		variance := slices.Clone(c.variance)
		if c.round(true); c.pairs == 0 && measured { // It began at the very top, and learnt nothing.
			copy(c.variance, variance)
		}
		if s.points[0].logDensity-before < largeGain(s.dim) {
			break
		}
	}
	s.whitening.kick(s.points[0], 0)
	return c.variance[:s.dim]
}

// whiten sets p's force to L'·gradient, whatever the metric.
func (c *climber) whiten(p *point) {
	c.system.whitening.kick(p, 0)
	c.system.whitening.finish(p.force)
}

func (c *climber) round(rescale bool) {
	s := c.system
	force := s.points[0].force[:s.dim]
	size := math.Sqrt(vec.Dot(force, force))
	for i, f := range force {
		if rescale {
			size = math.Abs(f)
		}
		c.variance[i] = 1 / min(max(1, size), 1e300)
	}
	c.pairs = 0

	var levels [climbLag]float64
	free := 0 // steps in a row that the trust region did not cut short
	for step := range climbSteps {
		level := s.points[0].logDensity
		if free >= climbLag && level-levels[step%climbLag] < smallGain(s.dim) {
			return
		}
		levels[step%climbLag] = level

		c.aim()
		length, cut := c.search()
		if length == 0 {
			return
		}
		if free++; cut {
			free = 0
		}
		c.remember(length, rescale)
		s.End(1)
	}
}

// aim sets way to the quasi-Newton direction, and raw to the same unwhitened.
func (c *climber) aim() {
	s := c.system
	copy(c.way, s.points[0].force)
	var weights [climbMemory]float64
	for j := c.pairs - 1; j >= 0; j-- {
		weights[j] = vec.Dot(c.moves[j], c.way) / c.curvatures[j]
		vec.Axpy(c.way, -weights[j], c.changes[j], c.way)
	}
	vec.Mul(c.way, c.way, c.variance)
	for j := range c.pairs {
		vec.Axpy(c.way, weights[j]-vec.Dot(c.changes[j], c.way)/c.curvatures[j], c.moves[j], c.way)
	}
	copy(c.direction.offset, c.way)
	s.whitening.finish(c.direction.offset)
	s.whitening.drift(c.direction, c.direction, s.origin, 0, 0)
}

// search leaves in slot 1 a point along raw that meets Wolfe's conditions, and
// returns its distance, or 0 if it finds none. No coordinate may more than
// double, lest one leap carry it to where its transform has gone flat; cut says
// that this limit decided the distance.
func (c *climber) search() (length float64, cut bool) {
	s := c.system
	here, trial := s.points[0], s.points[1]
	limit := math.Inf(1)
	for i, x := range here.position[:s.dim] {
		if math.Abs(x) > farthest {
			return 0, false
		}
		limit = min(limit, max(1, math.Abs(x))/math.Abs(c.raw[i]))
	}
	slope := vec.Dot(c.way, here.force)
	if !(slope > 0 && vec.Finite(slope) && limit > 0) {
		return 0, false
	}

	low, high := 0.0, math.Inf(1)
	length = min(1, limit)
	for range lineTrials {
		vec.Axpy(trial.position, length, c.raw, here.position)
		s.evaluate(trial)
		c.whiten(trial)
		switch {
		case !trial.usable() || trial.logDensity < here.logDensity+1e-4*length*slope:
			high = length
		case vec.Dot(c.way, trial.force) <= 0.9*slope || length == limit:
			return length, length == limit
		default:
			low = length
		}
		if math.IsInf(high, 1) {
			length = min(4*length, limit)
		} else {
			length = low + (high-low)/3
		}
	}
	return 0, false
}

// remember keeps the step to slot 1 as a secant pair, and updates the diagonal.
func (c *climber) remember(length float64, rescale bool) {
	s := c.system
	vec.Sub(c.sum, s.points[0].force, s.points[1].force)
	curvature := length * vec.Dot(c.way, c.sum)
	if !(curvature > 0 && vec.Finite(curvature)) {
		return
	}
	if c.pairs == climbMemory {
		move, change := c.moves[0], c.changes[0]
		copy(c.moves[:], c.moves[1:])
		copy(c.changes[:], c.changes[1:])
		copy(c.curvatures[:], c.curvatures[1:])
		c.pairs--
		c.moves[c.pairs], c.changes[c.pairs] = move, change
	}
	vec.Scale(c.moves[c.pairs], length, c.way)
	copy(c.changes[c.pairs], c.sum)
	c.curvatures[c.pairs] = curvature
	c.pairs++

	if !rescale {
		vec.Fill(c.variance[:s.dim], curvature/vec.Dot(c.sum, c.sum))
		return
	}
	// The diagonal metric's formula, applied to the pairs.
	clear(c.way)
	clear(c.sum)
	for j := range c.pairs {
		vec.ScaledMul(c.raw, 1/c.curvatures[j], c.moves[j], c.moves[j])
		vec.Add(c.way, c.way, c.raw)
		vec.ScaledMul(c.raw, 1/c.curvatures[j], c.changes[j], c.changes[j])
		vec.Add(c.sum, c.sum, c.raw)
	}
	for i := range s.dim {
		if v := math.Sqrt(c.way[i] / c.sum[i]); v > 0 && v < farthest {
			c.variance[i] = v
		}
	}
}
