package model

import (
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
)

// Posterior is a model compiled to a log density over unconstrained numbers, and is safe to share.
type Posterior target.Posterior

// Compile returns the posterior over each parameter's unconstrained form. Its
// log density includes the Jacobians of the transforms. An angle is its own
// coordinate, in which the density is periodic.
func (m *Model) Compile() (*Posterior, error) {
	p, err := m.compile(target.Plain)
	return (*Posterior)(p), err
}

// Dim returns the number of coordinates in a position.
func (p *Posterior) Dim() int { return (*target.Posterior)(p).Dim() }

// CoordinateName names the element that coordinate i of a position stands for,
// or the whole parameter if its coordinates and elements do not pair up.
func (p *Posterior) CoordinateName(i int) string { return (*target.Posterior)(p).CoordinateName(i) }

// String lists the compiled program of the log density and its gradient.
func (p *Posterior) String() string { return (*target.Posterior)(p).String() }

// NewEvaluator returns an evaluator with all the memory it will need.
func (p *Posterior) NewEvaluator() *Evaluator {
	return (*Evaluator)((*target.Posterior)(p).NewEvaluator())
}

// Evaluator computes a posterior's log density, for one goroutine at a time.
type Evaluator target.Evaluator

// LogDensityGradient returns the log density at a position, which may be NaN or
// −∞, and stores its gradient. It allocates nothing.
func (e *Evaluator) LogDensityGradient(position, gradient []float64) float64 {
	return (*target.Evaluator)(e).LogDensityGradient(position, gradient)
}

func (m *Model) compile(how target.Mode) (p *target.Posterior, err error) {
	if m.Err() != nil {
		return nil, m.Err()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.compiled[how] == nil {
		if p, err = target.Compile(m.sites, how); err != nil {
			return nil, err
		}
		m.compiled[how] = p
	}
	return m.compiled[how], nil
}
