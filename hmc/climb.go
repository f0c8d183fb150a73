package hmc

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/lbfgs"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// No position or scale goes beyond farthest, so that its square is safe.
const farthest = 1e50

// smallGain is a rise in log density that sampling makes easily by itself.
// The initial optimisation stops there: the typical set lies about dim/2 below the
// mode, and the neck of a hierarchy's funnel offers gains of this size for ever.
func smallGain(dim int) float64 { return 2 * float64(dim) }

// largeGain is a rise that shows that the chain was far away, even in few dimensions.
func largeGain(dim int) float64 { return smallGain(dim) + 10 }

// climb is the initial optimisation. It moves the current draw uphill by L-BFGS,
// and returns an estimate of the variance of each coordinate.
func (s *System) climb() []float64 {
	c := newClimber(s, slices.Repeat(maskFrame{1}, s.dim), smallGain(s.dim))
	// One scale for all coordinates lets the stiff ones, which the data decide,
	// settle before loose ones such as group effects are pulled out to stand in.
	c.round(false)
	c.finish()
	return c.ascent.Variance
}

// climbHolding optimises the coordinates that held does not mark.
// With the scales held there is no funnel, so it goes near the top.
func (s *System) climbHolding(held []bool) {
	free := make(maskFrame, s.dim)
	for i := range free {
		if !held[i] {
			free[i] = 1
		}
	}
	newClimber(s, free, 0.05*vec.Sum(free)).finish()
}

// cursor returns a cursor at the current draw, whose memory it shares.
func (s *System) cursor() *lbfgs.Cursor {
	here, scratch := s.points[0], s.points[1]
	return &lbfgs.Cursor{
		LogDensity: func(position, gradient []float64) float64 {
			copy(scratch.position, position)
			s.evaluate(scratch)
			copy(gradient, scratch.gradient)
			return scratch.logDensity
		},
		At:    lbfgs.Point{Position: here.position[:s.dim], Gradient: here.gradient[:s.dim], Log: here.logDensity},
		Trial: lbfgs.NewPoint(s.dim),
	}
}

// A climber decides how far the initial optimisation goes.
type climber struct {
	system *System
	cursor *lbfgs.Cursor
	ascent *lbfgs.Ascent
	start  []float64
	little float64 // a gain over climbLag steps that ends a round
}

func newClimber(s *System, frame lbfgs.Frame, little float64) climber {
	cursor := s.cursor()
	ascent := lbfgs.New(cursor, frame, climbMemory)
	ascent.Limit = doubling
	return climber{system: s, cursor: cursor, ascent: ascent, start: slices.Clone(cursor.At.Position), little: little}
}

// doubling lets no coordinate more than double in a step, lest one leap carry it
// to where its transform has gone flat.
func doubling(position, direction []float64) float64 {
	limit := math.Inf(1)
	for i, x := range position {
		if math.Abs(x) > farthest {
			return 0
		}
		limit = min(limit, max(1, math.Abs(x))/math.Abs(direction[i]))
	}
	return limit
}

// finish runs rounds until one gains little, and makes their end the current draw.
// Each forgets the curvature of the last, which may have been measured far away.
func (c climber) finish() {
	s, at := c.system, &c.cursor.At
	for range climbRounds {
		c.cursor.Undefined = 0
		before, measured := at.Log, c.ascent.Measured()
		variance := slices.Clone(c.ascent.Variance)
		c.round(true)
		if measured && !c.ascent.Measured() { // It began at the very top, and learnt nothing.
			copy(c.ascent.Variance, variance)
		}
		if at.Log-before < largeGain(s.dim) {
			break
		}
	}
	if c.cursor.Undefined > 0 {
		c.leaveWall()
	}
	here := s.points[0]
	copy(here.position, at.Position)
	copy(here.gradient, at.Gradient)
	here.logDensity = at.Log
}

// leaveWall goes back towards the start, by about as much as a typical draw lies below the
// mode. A mode on a wall is no place to tune a step: half of all steps there cross it.
func (c climber) leaveWall() {
	way := make([]float64, len(c.start))
	vec.Sub(way, c.start, c.cursor.At.Position)
	for share := 0.5; share > 1e-15; share /= 2 {
		if c.cursor.Drop(share, way) < smallGain(len(way)) {
			c.cursor.Accept()
			return
		}
	}
}

func (c climber) round(diagonal bool) {
	a := c.ascent
	a.Diagonal = diagonal
	a.Restart()
	size := math.Sqrt(vec.Dot(a.Slope, a.Slope))
	for i, slope := range a.Slope {
		if diagonal {
			size = math.Abs(slope)
		}
		a.Variance[i] = 1 / min(max(1, size), 1e300)
	}

	var levels [climbLag]float64
	free := 0 // steps in a row that the trust region did not cut short
	for step := range climbSteps {
		level := c.cursor.At.Log
		if free >= climbLag && level-levels[step%climbLag] < c.little {
			return
		}
		levels[step%climbLag] = level

		outcome := a.Step()
		if !outcome.Moved {
			return
		}
		free++
		if outcome.Limited {
			free = 0
		}
	}
}

// A maskFrame is 1 for each coordinate that may move, and 0 for the others.
type maskFrame []float64

func (f maskFrame) Move(dst, step []float64) { vec.Mul(dst, f, step) }

func (f maskFrame) Slope(dst, gradient []float64) { vec.Mul(dst, f, gradient) }
