package model

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/caller"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Binding is new data for a name, made by [Set].
type Binding struct {
	name     string
	value    Expr
	labels   []string
	isLabels bool
	err      error
}

// Set copies new values for data, an index, an observation or a dimension. They
// are a []float64, []int, []bool, mat.Matrix, a constant such as [autodiff.ConstArray]
// returns or, for a dimension, []string.
func Set(name string, values any) Binding {
	b := Binding{name: name}
	switch v := values.(type) {
	case []float64:
		b.value = autodiff.Const(v)
	case []int:
		b.value = autodiff.Const(v)
	case []bool:
		b.value = autodiff.Const(v)
	case mat.Matrix:
		b.value = autodiff.ConstMatrix(v)
	case Expr:
		b.value = v
		if v.Err() == nil && !v.IsConst() {
			b.err = errors.New("data cannot depend on a parameter")
		}
	case []string:
		b.labels, b.isLabels = slices.Clone(v), true
	default:
		b.err = fmt.Errorf("a %T cannot be data; give a []float64, []int, []bool, mat.Matrix or []string", values)
	}
	return b
}

// With returns the same model on other data, which may have other lengths. The
// sizes of parameters follow their dimensions and their priors' arguments. m is
// unchanged.
func (m *Model) With(bindings ...Binding) *Model { return m.replay(nil, bindings) }

func (m *Model) replay(resize func(Site) []trace.Dim, bindings []Binding) *Model {
	next := &Model{err: m.Err(), bindings: map[string]Binding{}, rebound: autodiff.Substitution{}, resize: resize}
	if next.err != nil {
		return next
	}
	maps.Copy(next.bindings, m.bindings)
	for i, b := range bindings {
		if err := m.accepts(b, bindings[:i]); err != nil {
			next.err = caller.Errorf("Set %q: %w", b.name, err)
			return next
		}
		next.bindings[b.name] = b
	}
	next.declarations = slices.Clone(m.declarations)
	for _, d := range next.declarations {
		if value := next.run(d); value != d.handle {
			next.rebound[d.handle] = value
		}
	}
	return next
}

func (m *Model) accepts(b Binding, earlier []Binding) error {
	var names []string
	for _, d := range m.declarations {
		if d.rebindable && d.name == b.name {
			if slices.ContainsFunc(earlier, func(e Binding) bool { return e.name == b.name }) {
				return fmt.Errorf("%q is set twice", b.name)
			}
			return b.err
		} else if d.rebindable && len(names) < 20 {
			names = append(names, d.name)
		}
	}
	return fmt.Errorf("the model has no data of that name; it has %q", names)
}

// bound returns the data that this model has under a name.
func (m *Model) bound(name string, declared Expr, dims []trace.Dim) (Expr, error) {
	b, ok := m.bindings[name]
	switch {
	case !ok:
		return declared, declared.Err()
	case b.isLabels:
		return Expr{}, fmt.Errorf("was declared as %v and cannot be set to labels", declared.Shape())
	case len(dims) > 1 && len(b.value.Shape()) == len(dims): // it may have been declared as a flat slice
	case b.value.Err() == nil && len(b.value.Shape()) != len(declared.Shape()):
		return Expr{}, fmt.Errorf("was declared as %v and cannot be set to %v", declared.Shape(), b.value.Shape())
	}
	return b.value, b.value.Err()
}
