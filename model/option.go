package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Option sets the shape of a variable, or how an observation counts. Give one
// [Dim] or [Size] for each dimension, rows first.
type Option interface {
	apply(m *Model, s *settings) error
}

type settings struct {
	dims    []trace.Dim
	follows map[int]ir.Origin // by dimension
	weights Expr
	impute  bool
}

// sizeBy records that the dimensions from the given one on have the lengths of x.
func (s *settings) sizeBy(first int, x Expr) {
	for k := range x.Shape() {
		if s.follows == nil {
			s.follows = map[int]ir.Origin{}
		}
		s.follows[first+k] = ir.Origin{Node: ir.Of(x), Axis: k}
	}
}

type optionFunc func(m *Model, s *settings) error

func (f optionFunc) apply(m *Model, s *settings) error { return f(m, s) }

func (d Dim) apply(m *Model, s *settings) error {
	labels, err := m.labels(d)
	s.dims = append(s.dims, trace.Dim{Name: d.name, Size: len(labels), Labels: labels})
	return err
}

// Size gives a variable unlabelled dimensions: Size(3) for a vector, Size(3, 2)
// for a matrix.
func Size(sizes ...int) Option {
	dims := unlabelled(sizes)
	return optionFunc(func(_ *Model, s *settings) error {
		s.dims = append(s.dims, dims...)
		return nil
	})
}

// SizeOf gives a variable the shape of x, which it follows when the model gets
// new data.
func SizeOf(x Expr) Option {
	return optionFunc(func(m *Model, s *settings) error {
		x := m.rebound.Apply(x)
		s.sizeBy(len(s.dims), x)
		s.dims = append(s.dims, unlabelled(x.Shape())...)
		return x.Err()
	})
}

// Weights multiplies each observation's log likelihood by a constant that is
// not negative. A row with weight 0 is left out, whatever it holds. Pass
// the result of [Model.Data] for weights that can be rebound.
func Weights[T autodiff.Operand](weights T) Option {
	declared := autodiff.Const(weights)
	return optionFunc(func(m *Model, s *settings) error {
		s.weights = m.rebound.Apply(declared)
		if s.weights.Err() != nil {
			return fmt.Errorf("weights: %w", s.weights.Err())
		} else if !s.weights.IsConst() {
			return errors.New("weights must be data, not something that depends on a parameter")
		}
		if at, v := s.weights.Find(func(v float64) bool { return v < 0 || !vec.Finite(v) }); at >= 0 {
			return fmt.Errorf("weights must be finite and not negative, but %s is %v", s.weights.Shape().Place(at), v)
		}
		return nil
	})
}

// ImputeMissing makes each NaN in a continuous observation an unknown. For an
// observation y they form the parameter y_missing, labelled by their rows.
// Under [Weights] a missing response counts once, unless its weight is 0.
func ImputeMissing() Option {
	return optionFunc(func(_ *Model, s *settings) error {
		s.impute = true
		return nil
	})
}

func (m *Model) settle(options []Option, observed bool) (settings, error) {
	var s settings
	for _, option := range options {
		if option == nil {
			return s, errors.New("an option is nil")
		}
		if err := option.apply(m, &s); err != nil {
			return s, err
		}
	}
	if !observed && (s.impute || s.weights != Expr{}) {
		return s, errors.New("only an observation takes Weights or ImputeMissing")
	}
	return s, nil
}

func unlabelled(shape autodiff.Shape) []trace.Dim {
	dims := make([]trace.Dim, len(shape))
	for i, size := range shape {
		dims[i].Size = size
	}
	return dims
}

func shapeOf(dims []trace.Dim) autodiff.Shape {
	shape := make(autodiff.Shape, len(dims))
	for i, dim := range dims {
		shape[i] = dim.Size
	}
	return shape
}

// follow returns the dimensions for data of the given shape. If that has an axis for each,
// those without labels take its lengths, so that new data may have other numbers of rows.
func (s settings) follow(shape autodiff.Shape) []trace.Dim {
	dims := slices.Clone(s.dims)
	for k := range dims {
		if len(shape) == len(dims) && dims[k].Name == "" {
			dims[k].Size = shape[k]
		}
	}
	return dims
}
