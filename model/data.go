package model

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/vec"
)

// Data declares a vector of finite numbers, and copies it.
func (m *Model) Data(name string, values []float64) Expr {
	return m.data("data", Input{Name: name, Value: autodiff.Const(values)}, func(_ *Model, x Expr) error { return needFinite(x) })
}

// Matrix declares a matrix of finite numbers, and copies it.
func (m *Model) Matrix(name string, values mat.Matrix) Expr {
	return m.data("data", Input{Name: name, Value: autodiff.ConstMatrix(values)}, func(_ *Model, x Expr) error { return needFinite(x) })
}

// Index declares which element of a dimension each row belongs to, counted
// from 0. Give it to [autodiff.Expr.Gather].
func (m *Model) Index(name string, of Dim, positions []int) Expr {
	return m.data("index", Input{Name: name, Value: autodiff.Const(positions), IndexOf: of.name}, func(m *Model, x Expr) error {
		labels, err := m.labels(of)
		if err != nil {
			return err
		}
		if at, v := x.Find(func(v float64) bool { return v < 0 || v >= float64(len(labels)) || v != math.Floor(v) }); at >= 0 {
			return fmt.Errorf("row %d is %v, but %q has %d elements, counted from 0", at, v, of.name, len(labels))
		}
		return nil
	})
}

func (m *Model) data(kind string, declared Input, check func(*Model, Expr) error) Expr {
	return m.declare(declaration{kind: kind, name: declared.Name, rebindable: true, build: func(m *Model) (Expr, error) {
		x, err := m.bound(declared.Name, declared.Value)
		m.inputs = append(m.inputs, Input{Name: declared.Name, Value: x, IndexOf: declared.IndexOf})
		if err == nil {
			err = check(m, x)
		}
		return x, err
	}})
}

func needFinite(x Expr) error {
	if at, v := x.Find(vec.NotFinite); at >= 0 {
		return fmt.Errorf("%s is %v, but data must be finite", x.Shape().Place(at), v)
	}
	return x.Err()
}

// Floats converts counts or yes/no values to numbers, with true as 1.
func Floats[T []int | []bool](values T) []float64 {
	floats, _ := autodiff.Const(values).Eval() // only a slice over the size limit fails
	return floats
}

// Dim is a dimension with a label for each element. As an [Option] it gives a
// variable that size, and names its elements in traces: level[Kyoto].
type Dim struct{ name string }

// Dim declares a dimension with the given labels, which must all differ.
func (m *Model) Dim(name string, labels []string) Dim {
	declared := slices.Clone(labels)
	m.declare(declaration{kind: "dimension", name: name, rebindable: true, build: func(m *Model) (Expr, error) {
		labels := declared
		if b, ok := m.bindings[name]; ok && !b.isLabels {
			return Expr{}, fmt.Errorf("needs labels, not %v", b.value.Shape())
		} else if ok {
			labels = b.labels
		}
		rows := make(map[string]int, len(labels))
		for i, label := range labels {
			if first, repeated := rows[label]; repeated {
				return Expr{}, fmt.Errorf("rows %d and %d have the same label %q", first, i, label)
			}
			rows[label] = i
		}
		if m.dims == nil {
			m.dims = map[string][]string{}
		}
		m.dims[name], m.inputs = labels, append(m.inputs, Input{Name: name, Labels: labels, IsDim: true})
		return Expr{}, nil
	}})
	return Dim{name}
}

func (m *Model) labels(d Dim) ([]string, error) {
	labels, ok := m.dims[d.name]
	if !ok {
		return nil, fmt.Errorf("this model has no dimension %q", d.name)
	}
	return labels, nil
}
