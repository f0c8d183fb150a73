package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Data declares a vector of finite numbers, and copies it.
func (m *Model) Data(name string, values []float64) Expr {
	return m.data("data", target.Input{Name: name, Value: autodiff.Const(values)}, nil, needFinite)
}

// Matrix declares a matrix of finite numbers, and copies it.
func (m *Model) Matrix(name string, values mat.Matrix) Expr {
	return m.data("data", target.Input{Name: name, Value: autodiff.ConstMatrix(values)}, nil, needFinite)
}

// Array declares finite numbers on any dimensions, and copies them. Give one [Dim] or [Size]
// for each. values holds them row by row: the last dimension varies fastest.
//
// An array combines with other values by the names of their dimensions, and never by
// a coincidence of lengths. So does every variable that is declared after it.
func (m *Model) Array(name string, values []float64, dims ...Option) Expr {
	byName := optionFunc(func(m *Model, _ *settings) error {
		m.byName = true
		return nil
	})
	return m.data("data", target.Input{Name: name, Value: autodiff.Const(values)}, append(slices.Clone(dims), byName), needFinite)
}

// Index declares which group each row belongs to, counted from 0. Give it to
// [autodiff.Expr.Gather]. The groups are the elements of a [Dim], or just so many: Size(8).
// If the rows have dimensions, they follow as for [Model.Array].
func (m *Model) Index(name string, of Option, positions []int, dims ...Option) Expr {
	dim, _ := of.(Dim)
	in := target.Input{Name: name, Value: autodiff.Const(positions), IsIndex: true, IndexOf: dim.name}
	return m.data("index", in, slices.Clone(dims), func(m *Model, x Expr) error {
		s, err := m.settle([]Option{of}, false)
		if err != nil {
			return err
		}
		if len(s.dims) != 1 {
			return fmt.Errorf("the groups must be one dimension, not %d", len(s.dims))
		}
		groups, whose := s.dims[0].Size, "there are"
		if dim.name != "" {
			whose = fmt.Sprintf("%q has", dim.name)
		}
		if at, v := x.Find(func(v float64) bool { return v < 0 || v >= float64(groups) || v != math.Floor(v) }); at >= 0 {
			return fmt.Errorf("%s is %v, but %s %d elements, counted from 0", x.Shape().Place(at), v, whose, groups)
		}
		return nil
	})
}

func (m *Model) data(kind string, declared target.Input, options []Option, check func(*Model, Expr) error) Expr {
	return m.declare(declaration{kind: kind, name: declared.Name, rebindable: true, build: func(m *Model) (Expr, error) {
		s, err := m.settle(options, false)
		x, errBound := m.bound(declared.Name, declared.Value, s.dims)
		if err := cmp.Or(err, errBound); err != nil {
			return x, err
		}
		if len(s.dims) > 0 {
			if _, rebound := m.bindings[declared.Name]; rebound {
				s.dims = s.follow(x.Shape())
			}
			x, _, err = m.place(x, s.dims)
			x = ir.As[Expr](ir.Of(x).Renamed(axesOf(s.dims), ir.Strict))
		}
		if err != nil {
			return x, err
		}
		in := declared
		in.Value = x
		m.inputs = append(m.inputs, in)
		return x, check(m, x)
	}})
}

func needFinite(_ *Model, x Expr) error {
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
// variable that size, and names its elements in traces: level[Kyoto]. As an
// [autodiff.Dim] it picks an axis of a value: x.SumOver(week).
type Dim struct{ name string }

// Name returns the name that the dimension was declared with.
func (d Dim) Name() string { return d.name }

// Dim declares a dimension with the given labels, which must all differ.
func (m *Model) Dim(name string, labels []string) Dim {
	declared := slices.Clone(labels)
	m.declare(declaration{kind: "dimension", name: name, rebindable: true, build: func(m *Model) (Expr, error) {
		labels := declared
		if b, ok := m.bindings[name]; ok && !b.IsDim {
			return Expr{}, fmt.Errorf("needs labels, not %v", b.Value.Shape())
		} else if ok {
			labels = b.Labels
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
		m.dims[name], m.inputs = labels, append(m.inputs, target.Input{Name: name, Labels: labels, IsDim: true})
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
