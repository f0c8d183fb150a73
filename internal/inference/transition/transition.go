// Package transition has the limits and the reports that packages hmc, nuts and mcmc share.
package transition

import "github.com/kurumi-mcmc/kurumi/internal/numeric/vec"

const (
	// DefaultDepth is the most doublings of a trajectory, unless a run says otherwise.
	DefaultDepth = 10
	// MostDepth is the most that a run may ask for.
	MostDepth = 20
)

// Divergence is the rise in energy at which a trajectory is abandoned.
const Divergence = 1000

// Diverged reports whether a point's log weight ends its trajectory.
func Diverged(logWeight float64) bool { return !(logWeight >= -Divergence) || !vec.Finite(logWeight) }

// A Cause is what made a trajectory diverge.
type Cause int

const (
	// Curvature is too sharp for the smallest step.
	Curvature Cause = iota
	// Wall is a log density that is not finite, a short step from where it is.
	Wall
	// BadGradient is a gradient that is not finite, where the log density is.
	BadGradient
	// Causes counts them.
	Causes
)

// A Fault is the step at which a trajectory diverged.
type Fault struct {
	Cause    Cause
	From, To []float64
}

// A Region is the part of the density that a warm-up explored.
type Region struct {
	// Draws is the number that the other figures rest on.
	Draws int
	// LogMass is the log of its mass, up to a constant that all regions share.
	LogMass float64
	// Error is a generous bound on how far that may be out.
	Error float64
}
