package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
)

// MaxParameters limits the elements of all a model's parameters together.
const MaxParameters = 1 << 24

// Param declares an unknown with its prior. It has the shape that the options
// give it, or else the shape of the prior's arguments.
func (m *Model) Param(name string, prior dist.Distribution, options ...Option) Expr {
	options = slices.Clone(options)
	return m.declare(declaration{kind: target.Parameter.String(), name: name, build: func(m *Model) (Expr, error) {
		prior := prior.Substitute(m.rebound)
		s, err := m.settle(options, false)
		if err != nil {
			return Expr{}, err
		}
		byPrior := len(s.dims) == 0
		if byPrior {
			s.dims = m.dimsOfPrior(prior)
		}
		if m.resize != nil {
			s.dims = m.resize(target.Site{Kind: target.Parameter, Name: name, Dims: s.dims})
		}
		prior = m.expand(prior, s.dims)
		value := m.input(name, s.dims, prior)
		if m.parameters += value.Shape().Size(); m.parameters > MaxParameters {
			return Expr{}, fmt.Errorf("it brings the model to %d parameters, over the limit of %d", m.parameters, MaxParameters)
		}
		if err := cmp.Or(value.Err(), prior.Fits(value.Shape())); err != nil {
			return Expr{}, err
		}
		if prior.Support().Discrete {
			return Expr{}, fmt.Errorf("%s is discrete, and a gradient cannot move a discrete parameter; "+
				"sum it out with dist.Mixture, dist.ZeroInflated or dist.HiddenMarkov", prior.Name())
		}
		if prior.Support().PointMasses {
			return Expr{}, fmt.Errorf("%s has point masses, and a gradient cannot move a parameter onto them; use it as a likelihood", prior.Name())
		}
		if byPrior {
			s.sizeBy(0, value)
		}
		m.sites = append(m.sites, target.Site{Kind: target.Parameter, Name: name, Dims: s.dims, Value: value, Dist: prior, Follows: s.follows})
		return value, nil
	}})
}

// Derived names a function of the parameters, so that traces record it.
func (m *Model) Derived(name string, value Expr, options ...Option) Expr {
	return m.computed(target.DerivedValue, name, value, slices.Clone(options))
}

// AddLogPrior adds the sum of an expression to the log density, as part of the
// prior: a penalty, a soft constraint or a Jacobian of your own.
func (m *Model) AddLogPrior(name string, term Expr) { m.computed(target.PriorTerm, name, term, nil) }

// AddLogLikelihood adds the sum of an expression to the log density, as part of
// the likelihood.
func (m *Model) AddLogLikelihood(name string, term Expr) {
	m.computed(target.LikelihoodTerm, name, term, nil)
}

func (m *Model) computed(kind target.Kind, name string, declared Expr, options []Option) Expr {
	return m.declare(declaration{kind: kind.String(), name: name, build: func(m *Model) (Expr, error) {
		s, err := m.settle(options, false)
		value, dims, errDims := m.place(m.rebound.Apply(declared), s.dims)
		if m.resize != nil && kind != target.PriorTerm && cmp.Or(value.Err(), errDims) != nil {
			return value, nil // it may need responses, and fails only what uses it
		}
		m.sites = append(m.sites, target.Site{Kind: kind, Name: name, Dims: dims, Value: value})
		return value, cmp.Or(value.Err(), err, errDims)
	}})
}
