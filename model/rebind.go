package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/caller"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Binding is new data for a name, made by [Set].
type Binding target.Binding

// Set copies new values for data, an index, an observation or a dimension. They
// are a []float64, []int, []bool, mat.Matrix, a constant such as [autodiff.ConstArray]
// returns or, for a dimension, []string.
func Set(name string, values any) Binding {
	in := target.Input{Name: name}
	var err error
	switch v := values.(type) {
	case []float64:
		in.Value = autodiff.Const(v)
	case []int:
		in.Value = autodiff.Const(v)
	case []bool:
		in.Value = autodiff.Const(v)
	case mat.Matrix:
		in.Value = autodiff.ConstMatrix(v)
	case Expr:
		in.Value = v
		if v.Err() == nil && !v.IsConst() {
			err = errors.New("data cannot depend on a parameter")
		}
	case []string:
		in.Labels, in.IsDim = slices.Clone(v), true
	default:
		err = fmt.Errorf("a %T cannot be data; give a []float64, []int, []bool, mat.Matrix or []string", values)
	}
	return Binding(target.Bind(in, err))
}

// With returns the same model on other data, which may have other lengths. The
// sizes of parameters follow their dimensions and their priors' arguments. m is
// unchanged.
func (m *Model) With(bindings ...Binding) *Model { return m.replay(nil, bindings) }

func (m *Model) replay(resize func(target.Site) []trace.Dim, bindings []Binding) *Model {
	next := &Model{err: m.Err(), bindings: map[string]target.Input{}, rebound: autodiff.Substitution{}, resize: resize}
	if next.err != nil {
		return next
	}
	maps.Copy(next.bindings, m.bindings)
	set := map[string]bool{}
	for _, b := range bindings {
		in, err := target.Binding(b).Input()
		if set[in.Name] {
			err = fmt.Errorf("%q is set twice", in.Name)
		}
		if err := cmp.Or(m.accepts(in.Name), err); err != nil {
			next.err = caller.Errorf("Set %q: %w", in.Name, err)
			return next
		}
		next.bindings[in.Name], set[in.Name] = in, true
	}
	next.declarations = slices.Clone(m.declarations)
	for _, d := range next.declarations {
		if value := next.run(d); value != d.handle {
			next.rebound[d.handle] = value
		}
	}
	return next
}

func (m *Model) accepts(name string) error {
	var names []string
	for _, d := range m.declarations {
		if d.rebindable && d.name == name {
			return nil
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
	case b.IsDim:
		return Expr{}, fmt.Errorf("was declared as %v and cannot be set to labels", declared.Shape())
	case len(dims) > 1 && len(b.Value.Shape()) == len(dims): // it may have been declared as a flat slice
	case b.Value.Err() == nil && len(b.Value.Shape()) != len(declared.Shape()):
		return Expr{}, fmt.Errorf("was declared as %v and cannot be set to %v", declared.Shape(), b.Value.Shape())
	}
	return b.Value, b.Value.Err()
}
