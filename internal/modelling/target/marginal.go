package target

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/modelling/latent"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A Marginal is the log density that a sampler draws from: a posterior's, with its Gaussian
// effects integrated out or whitened. Its positions lead to the posterior's, which are
// called points here. It is for one goroutine at a time.
type Marginal struct {
	_        [64]byte // Other chains' marginals may be next in memory.
	joint    *Evaluator
	plan     *latent.Plan
	effects  *latent.Map // nil if positions are points
	gradient []float64   // at a point
}

// NewMarginal returns one that calls an evaluator once for each gradient. Unless it may
// integrate, it has a coordinate for each of the posterior's.
func NewMarginal(joint *Evaluator, integrate bool) *Marginal {
	p := joint.posterior
	m := &Marginal{joint: joint, plan: p.plan(integrate)}
	if !m.plan.IsIdentity() {
		m.effects, m.gradient = m.plan.NewMap(), vec.Aligned(p.Dim())
	}
	return m
}

func (p *Posterior) plan(integrate bool) *latent.Plan {
	if integrate {
		return p.plans[0]()
	}
	return p.plans[1]()
}

// MarginalCost estimates the nanoseconds of a gradient of a [Marginal] that may integrate.
func MarginalCost(p *Posterior) float64 { return p.density.Cost() + p.plan(true).Cost() }

// String says what is done with the effects.
func (m *Marginal) String() string { return m.plan.String() }

// Dim returns the number of coordinates in a position.
func (m *Marginal) Dim() int { return len(m.plan.Kept()) }

// Cost estimates the nanoseconds of one gradient, from the model alone.
func (m *Marginal) Cost() float64 { return m.joint.Cost() + m.plan.Cost() }

// Integrates reports whether any effects are integrated out.
func (m *Marginal) Integrates() bool { return m.plan.Integrates() }

// LogDensityGradient returns the log density at a position, up to a constant, and stores
// its gradient. It allocates nothing.
func (m *Marginal) LogDensityGradient(position, gradient []float64) float64 {
	if m.effects == nil {
		return m.joint.LogDensityGradient(position, gradient)
	}
	logJacobian := m.effects.Forward(position)
	logDensity := m.joint.LogDensityGradient(m.effects.Point, m.gradient)
	m.effects.Backward(gradient, m.gradient)
	return logDensity + logJacobian
}

// Draw returns a point from the posterior given a position, until the next call, and by
// how much its log density is less than the position's.
func (m *Marginal) Draw(position []float64, random *stream.Stream) (point []float64, less float64) {
	if m.effects == nil {
		return position, 0
	}
	less = m.effects.Draw(position, random)
	return m.effects.Point, less
}

// Point returns a new point for a position, with any integrated effects at their mean.
func (m *Marginal) Point(position []float64) []float64 {
	if m.effects == nil || len(position) == 0 {
		return slices.Clone(position)
	}
	m.effects.Forward(position)
	return slices.Clone(m.effects.Point)
}

// Position returns a new position for a point. Its log density may not be finite, though the point's is.
func (m *Marginal) Position(point []float64) []float64 {
	if m.effects == nil {
		return slices.Clone(point)
	}
	position := make([]float64, m.Dim())
	m.effects.Inverse(position, point)
	return position
}

// Reaches reports whether the effects can be integrated out at a point, if any are.
func (m *Marginal) Reaches(point []float64) bool {
	if !m.Integrates() {
		return true
	}
	gradient := make([]float64, m.Dim())
	return vec.Finite(m.LogDensityGradient(m.Position(point), gradient)) && vec.AllFinite(gradient)
}

// Strained reports whether rounding spoils the integral at a position. It does wherever the
// effects are not identified, or their scale is about a millionth of the data's noise or less.
func (m *Marginal) Strained(position []float64) bool {
	if !m.Integrates() {
		return false
	}
	return math.IsNaN(m.effects.Forward(position)) || m.effects.Strained()
}

// Bounded is [Posterior.Bounded] for a position.
func (m *Marginal) Bounded() []bool {
	all, bounded := m.joint.posterior.Bounded(), make([]bool, m.Dim())
	for k, i := range m.plan.Kept() {
		bounded[k] = all[i]
	}
	return bounded
}

// CoordinateName is [Posterior.CoordinateName] for a position.
func (m *Marginal) CoordinateName(k int) string {
	if k < 0 || k >= m.Dim() {
		return ""
	}
	return m.joint.posterior.CoordinateName(int(m.plan.Kept()[k]))
}

// Reshape suits the whitening to some draws, which lie end to end. If it changes the
// coordinates, it moves the draws to them and reports true.
func (m *Marginal) Reshape(positions []float64) (changed bool) {
	return m.effects != nil && m.effects.Refit(positions)
}

// Settings returns a copy of what [Marginal.Reshape] has chosen.
func (m *Marginal) Settings() []float64 {
	if m.effects == nil {
		return nil
	}
	return m.effects.Settings()
}

// Restore takes up the settings of another marginal of the same kind.
func (m *Marginal) Restore(settings []float64) error {
	effects := m.effects
	if effects == nil {
		effects = m.plan.NewMap()
	}
	return effects.Restore(settings)
}
