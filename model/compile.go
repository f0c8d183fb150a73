package model

import (
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
)

// Posterior is a model compiled to a log density over unconstrained numbers, and is safe
// to share. Dim returns their number, String lists the program, and NewEvaluator returns
// an [Evaluator].
type Posterior = target.Posterior

// Evaluator computes a posterior's log density, for one goroutine at a time.
// LogDensityGradient(position, gradient) returns it and stores its gradient, and
// allocates nothing.
type Evaluator = target.Evaluator

// Compile returns the posterior over each parameter's unconstrained form. Its
// log density includes the Jacobians of the transforms. An angle is its own
// coordinate, in which the density is periodic.
func (m *Model) Compile() (*Posterior, error) { return m.compile(target.Plain) }

// CompileWithoutJacobian returns the posterior whose mode is the mode in the
// parameters' own scale.
func (m *Model) CompileWithoutJacobian() (*Posterior, error) {
	return m.compile(target.WithoutJacobian)
}

// CompileRecentred returns the posterior that samplers draw from. It is like
// that of [Model.Compile], except for parameters whose prior has a location and
// a width that varies, which are non-centred. Samplers go on to integrate out
// or whiten its Gaussian effects. An angle is a point in the plane.
func (m *Model) CompileRecentred() (*Posterior, error) { return m.compile(target.Recentred) }

// CompileAsWritten returns the posterior that samplers draw from when they are
// not to reparameterise. It is that of [Model.Compile], except that an angle is a point
// in the plane.
func (m *Model) CompileAsWritten() (*Posterior, error) { return m.compile(target.AsWritten) }

func (m *Model) compile(how target.Mode) (p *Posterior, err error) {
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
