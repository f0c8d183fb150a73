package latent

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A Plan maps a sampler's positions to points of a log density. It is read-only.
type Plan struct {
	// A layer's θ holds the effects of those after it, so the last is applied first. Only the first integrates.
	layers     []*layer
	restatings []*restating // applied after them, likewise
	kept       selection    // the coordinates of a point that a position has
	dim        int
}

// Identity returns the plan that leaves so many coordinates as they are.
func Identity(dim int) *Plan { return newPlan(nil, nil, dim) }

func newPlan(layers []*layer, restatings []*restating, dim int) *Plan {
	kept := count(0, dim)
	if len(layers) > 0 {
		for _, i := range layers[0].effects.places[:layers[0].integrated] {
			kept[i] = offset
		}
		kept = slices.DeleteFunc(kept, func(i int32) bool { return i == offset })
	}
	return &Plan{layers: layers, restatings: restatings, kept: newSelection(kept), dim: dim}
}

// Kept lists the coordinates of a point that those of a position stand for. Do not change it.
func (p *Plan) Kept() []int32 { return p.kept.places }

// Integrates reports whether a position has fewer coordinates than a point.
func (p *Plan) Integrates() bool { return len(p.Kept()) < p.dim }

// IsIdentity reports whether positions are points.
func (p *Plan) IsIdentity() bool { return len(p.layers) == 0 }

// Cost estimates the nanoseconds that the plan adds to a gradient.
func (p *Plan) Cost() (cost float64) {
	for _, l := range p.layers {
		cost += l.cost
	}
	for _, r := range p.restatings {
		cost += r.shocks.cost() + 2*moveWork*float64(len(r.coordinates))
	}
	return cost
}

// String describes the layers, in the order in which they were found.
func (p *Plan) String() string {
	var text strings.Builder
	for _, r := range p.restatings {
		fmt.Fprintf(&text, "%d shocks become states\n", len(r.coordinates))
	}
	for _, l := range p.layers {
		fmt.Fprintf(&text, "%d effects are integrated and %d whitened, with %d frozen factors\n", l.integrated, len(l.ridge), l.cutRows)
	}
	return text.String()
}

// A Map applies a plan, for one goroutine at a time.
type Map struct {
	plan      *Plan
	stages    []*stage
	restaters []*restater
	// layered is the point on which the stages work. It is Point, unless that is restated.
	layered []float64
	// Point is where the last position led. Do not change it.
	Point []float64

	position    []float64 // the last, or NaN if Point or the stages have moved on
	logJacobian float64
	settings    []float64
	survey      *survey // made on first use
}

// NewMap returns a map whose frozen factors are yet to be fitted.
func (p *Plan) NewMap() *Map {
	m := &Map{plan: p, Point: vec.Aligned(p.dim), position: vec.Aligned(len(p.Kept()))}
	m.layered = m.Point
	for _, r := range p.restatings {
		m.restaters = append(m.restaters, r.newRestater())
	}
	if len(m.restaters) > 0 {
		m.layered = vec.Aligned(p.dim)
	}
	for _, l := range p.layers {
		m.stages = append(m.stages, l.newStage())
		m.settings = append(m.settings, l.firstSettings()...)
	}
	m.tune()
	return m
}

// Forward sets Point, with any integrated effects at their mean, and returns the log of the
// Jacobian. That is NaN if there is no such point. It allocates nothing.
func (m *Map) Forward(position []float64) (logJacobian float64) {
	if slices.Equal(position, m.position) {
		return m.logJacobian
	}
	copy(m.position, position)
	m.plan.kept.write(m.layered, position)
	m.logJacobian = 0
	for k := len(m.stages) - 1; k >= 0; k-- {
		m.logJacobian += m.stages[k].forward(m.layered)
	}
	m.logJacobian += m.restate()
	return m.logJacobian
}

// restate sets Point from layered, and returns the log of the Jacobian.
func (m *Map) restate() (logJacobian float64) {
	if len(m.restaters) > 0 {
		copy(m.Point, m.layered)
	}
	for _, r := range slices.Backward(m.restaters) {
		logJacobian += r.forward(m.Point)
	}
	return logJacobian
}

func (m *Map) forget() { m.position[0] = math.NaN() }

// Backward stores the gradient, at the last position, of the log density plus the
// log Jacobian. It takes the log density's gradient at Point, and overwrites it.
func (m *Map) Backward(gradient, atPoint []float64) {
	for _, r := range m.restaters {
		r.backward(atPoint)
	}
	for _, s := range m.stages {
		s.backward(atPoint)
	}
	m.plan.kept.read(gradient, atPoint)
}

// Draw is like Forward, but draws the integrated effects. It returns by how much the log density
// of the position exceeds that of Point.
func (m *Map) Draw(position []float64, random *stream.Stream) (excess float64) {
	excess = m.Forward(position)
	if !m.plan.Integrates() {
		return excess
	}
	excess += m.stages[0].disperse(m.layered, random) / 2
	m.restate()
	m.forget()
	return excess
}

// Strained reports whether rounding spoilt the map at the last position.
func (m *Map) Strained() bool { return slices.ContainsFunc(m.stages, (*stage).strained) }

// Inverse stores the position that leads to a point, but for the integrated effects.
func (m *Map) Inverse(position, point []float64) {
	copy(m.layered, point)
	for _, r := range m.restaters {
		r.toStates(m.layered)
	}
	m.unlayer(position)
}

// unlayer stores the position that leads to layered, which it overwrites.
func (m *Map) unlayer(position []float64) {
	m.forget()
	for _, s := range m.stages {
		s.inverse(m.layered)
	}
	m.plan.kept.read(position, m.layered)
}
