package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/ir"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Kind says what part a [Site] plays in a model.
type Kind uint8

// The kinds of site.
const (
	Parameter      Kind = iota // declared by Param
	Missing                    // the unknowns that ImputeMissing adds
	Observation                // declared by Observe
	DerivedValue               // declared by Derived
	PriorTerm                  // declared by AddLogPrior
	LikelihoodTerm             // declared by AddLogLikelihood
)

// String names the kind as error messages do.
func (k Kind) String() string {
	return [...]string{"parameter", "missing values", "observation", "derived value", "prior term", "likelihood term"}[k]
}

// Site is a named part of a model, for code that works on any model.
type Site struct {
	Kind Kind
	Name string
	Dims []trace.Dim
	// Value is an [autodiff.Input] for an unknown. Otherwise it is computed from
	// data and the Values of earlier sites.
	Value Expr
	// Dist is the prior of an unknown, or the likelihood of an observation.
	Dist dist.Distribution
	// Weights multiply an observation's log density.
	Weights Expr
	// Responses are an observation's data as they were given, so NaN where one is missing.
	Responses Expr
	// Imputed lists the elements of an observation, counted row by row, that the
	// [Missing] site before it stands for. Both sites have it. Do not change it.
	Imputed []int
	// Follows has, for each dimension of a parameter whose length follows data, an axis
	// that it is as long as. It has none for a [Dim] or a [Size].
	Follows map[int]ir.Origin

	walls *walls // of a parameter that is being compiled, if it has any
	plate *plate // the sites that it joins, if it was not declared
}

// Sites returns the model's sites in the order of their declaration.
func (m *Model) Sites() ([]Site, error) {
	if m.Err() != nil {
		return nil, m.Err()
	}
	return slices.Clone(m.sites), nil
}

// LogLikelihood returns the points of an observation or likelihood term, each
// multiplied by its weight.
func (s Site) LogLikelihood() Expr {
	if s.Kind == Observation {
		return s.Weights.MulOrZero(s.Dist.LogDensity(s.Value))
	}
	return s.Value
}

func (s Site) unknown() bool { return s.Kind == Parameter || s.Kind == Missing }

func (s Site) label() string { return fmt.Sprintf("%v %q", s.Kind, s.Name) }

// MaxParameters limits the elements of all a model's parameters together.
const MaxParameters = 1 << 24

// Param declares an unknown with its prior. It has the shape that the options
// give it, or else the shape of the prior's arguments.
func (m *Model) Param(name string, prior dist.Distribution, options ...Option) Expr {
	options = slices.Clone(options)
	return m.declare(declaration{kind: Parameter.String(), name: name, build: func(m *Model) (Expr, error) {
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
			s.dims = m.resize(Site{Kind: Parameter, Name: name, Dims: s.dims})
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
		m.sites = append(m.sites, Site{Kind: Parameter, Name: name, Dims: s.dims, Value: value, Dist: prior, Follows: s.follows})
		return value, nil
	}})
}

// Derived names a function of the parameters, so that traces record it.
func (m *Model) Derived(name string, value Expr, options ...Option) Expr {
	return m.computed(DerivedValue, name, value, slices.Clone(options))
}

// AddLogPrior adds the sum of an expression to the log density, as part of the
// prior: a penalty, a soft constraint or a Jacobian of your own.
func (m *Model) AddLogPrior(name string, term Expr) { m.computed(PriorTerm, name, term, nil) }

// AddLogLikelihood adds the sum of an expression to the log density, as part of
// the likelihood.
func (m *Model) AddLogLikelihood(name string, term Expr) { m.computed(LikelihoodTerm, name, term, nil) }

func (m *Model) computed(kind Kind, name string, declared Expr, options []Option) Expr {
	return m.declare(declaration{kind: kind.String(), name: name, build: func(m *Model) (Expr, error) {
		s, err := m.settle(options, false)
		value, dims, errDims := m.place(m.rebound.Apply(declared), s.dims)
		if m.resize != nil && kind != PriorTerm && cmp.Or(value.Err(), errDims) != nil {
			return value, nil // it may need responses, and fails only what uses it
		}
		m.sites = append(m.sites, Site{Kind: kind, Name: name, Dims: dims, Value: value})
		return value, cmp.Or(value.Err(), err, errDims)
	}})
}
