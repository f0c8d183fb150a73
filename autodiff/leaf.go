package autodiff

import (
	"errors"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/graph"
)

type leafKind uint8

const (
	notLeaf leafKind = iota
	constLeaf
	inputLeaf
	tunableLeaf
)

// Operand is what [Const] lifts to an expression.
type Operand interface {
	Expr | int | float64 | []float64 | []int | []bool
}

// Const returns a number as a scalar and a copy of a slice as a vector, with
// true as 1. It returns an expression as it is.
func Const[T Operand](value T) Expr {
	switch v := any(value).(type) {
	case int:
		return leaf(constLeaf, "Const", nil, []float64{float64(v)})
	case float64:
		return leaf(constLeaf, "Const", nil, []float64{v})
	case []float64:
		return constVector(v, func(x float64) float64 { return x })
	case []int:
		return constVector(v, func(x int) float64 { return float64(x) })
	case []bool:
		return constVector(v, func(x bool) float64 {
			if x {
				return 1
			}
			return 0
		})
	}
	return any(value).(Expr)
}

func constVector[T any](values []T, convert func(T) float64) Expr {
	data := graph.Buffer(len(values))
	for i, v := range values {
		data[i] = convert(v)
	}
	return leaf(constLeaf, "Const", Shape{len(values)}, data)
}

// ConstMatrix returns a copy of m.
func ConstMatrix(m mat.Matrix) Expr {
	if v := reflect.ValueOf(m); m == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return failed("ConstMatrix", errors.New("the matrix is nil"))
	}
	rows, cols := m.Dims()
	if err := (Shape{rows, cols}).check(); err != nil {
		return failed("ConstMatrix", err)
	}
	at := m.At
	if dense, ok := m.(mat.RawMatrixer); ok {
		raw := dense.RawMatrix()
		at = func(i, j int) float64 { return raw.Data[i*raw.Stride+j] }
	}
	data := graph.Buffer(rows * cols)
	const band = 64 // rows that stay in cache while their columns are written
	for top := 0; top < rows; top += band {
		for j := range cols {
			for i := top; i < min(top+band, rows); i++ {
				data[j*rows+i] = at(i, j)
			}
		}
	}
	return leaf(constLeaf, "ConstMatrix", Shape{rows, cols}, data)
}

// Input returns a variable: a scalar, or a vector or matrix of the given size.
// The name is for messages.
func Input(name string, size ...int) Expr {
	return leaf(inputLeaf, name, slices.Clone(size), nil)
}

// Tunable returns a vector that each evaluator may set for itself, with
// [Evaluator.Tune]. It starts as initial, and has no gradient.
func Tunable(initial []float64) Expr {
	return leaf(tunableLeaf, "Tunable", Shape{len(initial)}, slices.Clone(initial))
}

func leaf(kind leafKind, name string, shape Shape, data []float64) Expr {
	if err := shape.check(); err != nil {
		return failed(name, err)
	}
	return Expr{&node{form: form{dims: shape}, kind: kind, name: name, data: data, varies: kind != constLeaf}}
}

// Eval returns the elements of a constant expression.
func (x Expr) Eval() ([]float64, error) {
	data, err := x.columns()
	if err != nil {
		return nil, err
	}
	rows, cols := x.shape().rows(), x.shape().cols()
	values := make([]float64, len(data))
	for j := range cols {
		for i, v := range data[j*rows:][:rows] {
			values[i*cols+j] = v
		}
	}
	return values, nil
}

// Find returns the position and value of the first element of a constant
// expression that matches. The position is −1 if none does or x is not constant.
func (x Expr) Find(matches func(float64) bool) (position int, value float64) {
	position = -1
	if !x.IsConst() {
		return position, 0
	}
	data, err := x.distinct()
	rows, cols := x.shape().rows(), x.shape().cols()
	if len(data) == 1 {
		rows, cols = 1, 1
	}
	for j := 0; j < cols && err == nil; j++ {
		if i := slices.IndexFunc(data[j*rows:][:rows], matches); i >= 0 && (position < 0 || i*cols+j < position) {
			position, value = i*cols+j, data[j*rows+i]
		}
	}
	return position, value
}

// columns returns a constant's elements by columns, not to be changed.
func (x Expr) columns() ([]float64, error) {
	data, err := x.distinct()
	if size := x.shape().Size(); len(data) == 1 && size > 1 {
		data = slices.Repeat(data, size)
	}
	return data, err
}

// distinct is like columns, but may return just one element if all are equal.
func (x Expr) distinct() ([]float64, error) {
	if x.Err() == nil && x.node.kind == constLeaf {
		return x.node.data, nil
	}
	if x.Err() == nil && x.node.known.Load() != nil {
		return *x.node.known.Load(), nil
	}
	c := newCompiler(nil, false)
	result := c.lower(x)
	if c.err != nil {
		return nil, c.err
	}
	if !result.Fixed() {
		return nil, errors.New("the expression is not constant")
	}
	if result.Kind == graph.Broadcast {
		result = result.Args[0]
	}
	return result.Data, nil
}
