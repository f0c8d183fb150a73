package lbfgs

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A Point is a position with its log density and gradient.
type Point struct {
	Position, Gradient []float64
	Log                float64
}

// NewPoint returns a point at the origin, not yet evaluated.
func NewPoint(dim int) Point {
	memory := make([]float64, 2*dim)
	return Point{Position: memory[:dim:dim], Gradient: memory[dim:]}
}

// Noise returns a change of the log density that rounding could account for.
func (p Point) Noise() float64 { return 1e-10 * (1 + math.Abs(p.Log)) }

// Above reports whether p is measurably higher than the given log density.
func (p Point) Above(log float64) bool { return p.Log > log+1e-3*p.Noise() }

// A Cursor is a place on a log density, from which other places are tried.
type Cursor struct {
	// LogDensity writes the gradient too. Either may be NaN or infinite where it is undefined.
	LogDensity func(position, gradient []float64) float64
	At, Trial  Point
	// Undefined counts the points at which the density or its gradient was not finite.
	Undefined int
}

// Evaluate fills in p from its position, and reports whether all of it is finite.
// If not, p's log density is -Inf.
func (c *Cursor) Evaluate(p *Point) bool {
	p.Log = math.Inf(-1)
	if !vec.AllFinite(p.Position) {
		return false
	}
	log := c.LogDensity(p.Position, p.Gradient)
	if !vec.Finite(log) || !vec.AllFinite(p.Gradient) {
		c.Undefined++
		return false
	}
	p.Log = log
	return true
}

// Try evaluates Trial at the given multiple of direction from At.
func (c *Cursor) Try(length float64, direction []float64) bool {
	vec.Axpy(c.Trial.Position, length, direction, c.At.Position)
	return c.Evaluate(&c.Trial)
}

// Drop is like Try, but returns how far the log density falls.
func (c *Cursor) Drop(length float64, direction []float64) float64 {
	c.Try(length, direction)
	return c.At.Log - c.Trial.Log
}

// Accept exchanges At and Trial.
func (c *Cursor) Accept() { c.At, c.Trial = c.Trial, c.At }
