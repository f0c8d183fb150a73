package model

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Input is named data of a model, for code that works on any model.
type Input struct {
	Name  string
	Value Expr // a constant, unless IsDim
	// IsDim marks a dimension, which has Labels. Do not change them.
	IsDim  bool
	Labels []string
	// IndexOf names the dimension in which an index counts.
	IndexOf string
}

// Bound returns the data, indexes and dimensions in the order of their
// declaration. Responses are in [Model.Sites].
func (m *Model) Bound() ([]Input, error) {
	if m.Err() != nil {
		return nil, m.Err()
	}
	return slices.Clone(m.inputs), nil
}

// Input returns what the binding sets.
func (b Binding) Input() (Input, error) {
	in := Input{Name: b.name, Value: b.value, IsDim: b.isLabels, Labels: b.labels}
	if b.isLabels {
		return in, b.err
	}
	return in, cmp.Or(b.err, b.value.Err())
}

// Unobserved returns the sites of the model on other inputs, for which there are
// no responses. Package predict is built on it.
//
// resize is given each parameter's dimensions, and each observation's with its likelihood,
// and returns the dimensions that it is to have. An observation's Value is then a constant
// that only holds its place. Weights and imputed values are left out, and so are
// derived values and likelihood terms that do not fit the new inputs.
func (m *Model) Unobserved(resize func(Site) []trace.Dim, inputs ...Input) ([]Site, error) {
	if resize == nil {
		return nil, errors.New("the function that resizes sites is nil")
	}
	bindings := make([]Binding, len(inputs))
	for i, in := range inputs {
		bindings[i] = Binding{name: in.Name, value: in.Value, labels: in.Labels, isLabels: in.IsDim}
	}
	return m.replay(resize, bindings).Sites()
}

// unobserved adds an observation whose place is held by copies of a real
// response, so that whatever uses them finds a value in its domain.
func (m *Model) unobserved(site Site, dims []trace.Dim, rebound, declared Expr) (Expr, error) {
	if rebound.Err() != nil {
		rebound = declared
	}
	if site.Dims = dims; len(dims) == 0 {
		site.Dims = unlabelled(rebound.Shape())
	}
	if err := site.Dist.Err(); err != nil {
		return Expr{}, err
	}
	own := site.Dist
	if expanded := m.expand(own, site.Dims); expanded.Err() == nil { // or else its arguments have other lengths
		site.Dist = expanded
	}
	site.Dims = m.resize(site)
	site.Dist = m.expand(own, site.Dims)
	_, typical := rebound.Find(vec.Finite)
	site.Value, site.Weights = autodiff.Const(typical).Broadcast(shapeOf(site.Dims)...), autodiff.Const(1)
	m.sites = append(m.sites, site)
	return site.Value.Expand(site.Value), cmp.Or(site.Value.Err(), site.Dist.Fits(site.Value.Shape()))
}
