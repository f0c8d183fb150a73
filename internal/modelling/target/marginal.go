package target

import (
	"errors"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/modelling/latent"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/straighten"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A Marginal is the log density that a sampler draws from: a posterior's, with its Gaussian
// effects integrated out or whitened, and its skewed coordinates and curved ridges straightened. Its positions
// lead to the posterior's, which are called points here. It is for one goroutine at a time.
type Marginal struct {
	_          [64]byte // Other chains' marginals may be next in memory.
	joint      *Evaluator
	plan       *latent.Plan
	straighten straighten.Map
	effects    *latent.Map // nil if the plan does nothing
	// curved is a position between the two maps, and gradient is one at a point.
	curved, gradient []float64
}

// NewMarginal returns one that calls an evaluator once for each gradient. One that may not
// integrate has a coordinate for each of the posterior's, and is less often [Marginal.Strained].
func NewMarginal(joint *Evaluator, integrate bool) *Marginal {
	p := joint.posterior
	m := &Marginal{joint: joint, plan: p.plan(integrate)}
	m.curved = vec.Aligned(m.Dim())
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

// unstraighten applies the first map. Its result is good until the next call.
func (m *Marginal) unstraighten(position []float64) (curved []float64, logJacobian float64) {
	if m.straighten.IsIdentity() {
		return position, 0
	}
	copy(m.curved, position)
	return m.curved, m.straighten.Forward(m.curved)
}

// toPoint applies both, likewise.
func (m *Marginal) toPoint(position []float64) (point []float64, logJacobian float64) {
	point, logJacobian = m.unstraighten(position)
	if m.effects == nil {
		return point, logJacobian
	}
	return m.effects.Point, logJacobian + m.effects.Forward(point)
}

// LogDensityGradient returns the log density at a position, up to a constant, and stores
// its gradient. It allocates nothing.
func (m *Marginal) LogDensityGradient(position, gradient []float64) float64 {
	point, logDensity := m.toPoint(position)
	if m.effects == nil {
		logDensity += m.joint.LogDensityGradient(point, gradient)
	} else {
		logDensity += m.joint.LogDensityGradient(point, m.gradient)
		m.effects.Backward(gradient, m.gradient)
	}
	m.straighten.Backward(gradient)
	return logDensity
}

// Draw returns a point from the posterior given a position, until the next call, and by
// how much its log density is less than the position's.
func (m *Marginal) Draw(position []float64, random *stream.Stream) (point []float64, less float64) {
	point, less = m.unstraighten(position)
	if m.effects == nil {
		return point, less
	}
	return m.effects.Point, less + m.effects.Draw(point, random)
}

// Point returns a new point for a position, with any integrated effects at their mean.
func (m *Marginal) Point(position []float64) []float64 {
	if len(position) == 0 {
		return nil
	}
	point, _ := m.toPoint(position)
	return slices.Clone(point)
}

// Position returns a new position for a point. Its log density may not be finite, though the point's is.
func (m *Marginal) Position(point []float64) []float64 {
	position := make([]float64, m.Dim())
	if m.effects == nil {
		copy(position, point)
	} else {
		m.effects.Inverse(position, point)
	}
	m.straighten.Inverse(position)
	return position
}

// Reaches reports whether the log density is finite at the position of a point where the posterior's is.
func (m *Marginal) Reaches(point []float64) bool {
	if m.effects == nil {
		return true
	}
	gradient := make([]float64, m.Dim())
	return vec.Finite(m.LogDensityGradient(m.Position(point), gradient)) && vec.AllFinite(gradient)
}

// Strained reports whether rounding spoils the map at a position. It does wherever the effects
// are not identified, or hardly so, as when a column's mean is a million times its sd.
func (m *Marginal) Strained(position []float64) bool {
	if m.effects == nil {
		return false
	}
	_, logJacobian := m.toPoint(position)
	return math.IsNaN(logJacobian) || m.effects.Strained()
}

// Bounded is [Posterior.Bounded] for a position.
func (m *Marginal) Bounded() []bool {
	all, bounded := m.joint.posterior.bounded(), make([]bool, m.Dim())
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

// Reshape suits the coordinates to some draws and their gradients, which lie end to end. If it
// changes them, it moves the draws to the new ones and reports true. It reads the density only by probe.
// Without gradients it needs none, and refits only the effects.
func (m *Marginal) Reshape(positions, gradients []float64, probe straighten.Density, stepCost float64) (changed bool) {
	if m.joint.posterior.mode != Recentred {
		return false
	}
	dim := m.Dim()
	next, changed := m.straighten.Refit(positions, gradients, dim, m.toStraighten(), probe, stepCost)
	if !changed && m.effects == nil {
		return false
	}
	moved := slices.Clone(positions)
	for position := range slices.Chunk(moved, dim) {
		m.straighten.Forward(position)
	}
	if m.effects != nil && m.effects.Refit(moved) {
		changed = true
	}
	if !changed {
		return false
	}
	m.straighten = next
	for position := range slices.Chunk(moved, dim) {
		m.straighten.Inverse(position)
	}
	copy(positions, moved)
	return true
}

// toStraighten lists the coordinates to straighten: all of a few, or else those of bounded parameters.
// Those on a sphere are left out, and so no ridge is sought: a shear would hide the far side.
func (m *Marginal) toStraighten() (coordinates []int) {
	const few = 32
	for i, bounded := range m.Bounded() {
		if bounded || m.Dim() <= few && !m.joint.posterior.onSphere(int(m.plan.Kept()[i])) {
			coordinates = append(coordinates, i)
		}
	}
	return coordinates
}

// Settings returns a copy of what [Marginal.Reshape] has chosen.
func (m *Marginal) Settings() []float64 {
	return append(m.effectSettings(), m.straighten.Settings()...)
}

func (m *Marginal) effectSettings() []float64 {
	if m.effects == nil {
		return nil
	}
	return m.effects.Settings()
}

// Restore takes up the settings of another marginal of the same kind.
func (m *Marginal) Restore(settings []float64) (err error) {
	count := len(m.effectSettings())
	if len(settings) < count {
		return errors.New("the reparameterisation has too few settings")
	}
	if m.straighten, err = straighten.Restore(settings[count:], m.Dim()); err != nil || m.effects == nil {
		return err
	}
	return m.effects.Restore(settings[:count])
}
