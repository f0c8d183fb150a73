package autodiff

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/lower"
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
		return constant(nil, []float64{float64(v)})
	case float64:
		return constant(nil, []float64{v})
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

func constant(axes ir.Axes, data []float64) Expr {
	return apply(ir.Const, &ir.Attrs{Axes: axes, Data: data})
}

func constVector[T any](values []T, convert func(T) float64) Expr {
	data := graph.Buffer(len(values))
	for i, v := range values {
		data[i] = convert(v)
	}
	return constant(ir.Unnamed(len(values)), data)
}

// ConstMatrix returns a copy of m.
func ConstMatrix(m mat.Matrix) Expr {
	if v := reflect.ValueOf(m); m == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return failed("ConstMatrix", errors.New("the matrix is nil"))
	}
	rows, cols := m.Dims()
	if err := ir.Unnamed(rows, cols).Check(); err != nil {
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
	return constant(ir.Unnamed(rows, cols), data)
}

// ConstArray returns a copy of values, which hold an array of the given size row by row:
// the last axis varies fastest.
func ConstArray(values []float64, size ...int) Expr {
	axes := ir.Unnamed(size...)
	if err := axes.Check(); err != nil {
		return failed("ConstArray", err)
	}
	if axes.Size() != len(values) {
		return failed("ConstArray", fmt.Errorf("%d values cannot fill %v", len(values), axes))
	}
	data := graph.Buffer(len(values))
	for i, at := range lower.RowOrder(axes) {
		data[at] = values[i]
	}
	return constant(axes, data)
}

// Input returns a variable: a scalar, or a vector, matrix or array of the given size.
// The name is for messages.
func Input(name string, size ...int) Expr {
	return apply(ir.Input, &ir.Attrs{Name: name, Axes: ir.Unnamed(size...)})

}

// Tunable returns a vector that each evaluator may set for itself, with
// [Evaluator.Tune]. It starts as initial, and has no gradient.
func Tunable(initial []float64) Expr {
	return apply(ir.Tunable, &ir.Attrs{Axes: ir.Unnamed(len(initial)), Data: slices.Clone(initial)})
}

// Eval returns the elements of a constant expression.
func (x Expr) Eval() ([]float64, error) {
	data, err := lower.Elements(x.node())
	if err != nil {
		return nil, err
	}
	values := make([]float64, x.axes().Size())
	if len(data) == 1 {
		for i := range values {
			values[i] = data[0]
		}
		return values, nil
	}
	for start, run := range runs(x.axes(), data) {
		stride := len(values) / len(run)
		for i, v := range run {
			values[start+i*stride] = v
		}
	}
	return values, nil
}

// Find returns the position and value of the first element of a constant
// expression that matches. The position is −1 if none does or x is not constant.
func (x Expr) Find(matches func(float64) bool) (position int, value float64) {
	if !x.IsConst() {
		return -1, 0
	}
	position, value, _ = x.find(matches) // then nothing matches
	return position, value
}

func (x Expr) find(matches func(float64) bool) (position int, value float64, err error) {
	data, err := lower.Elements(x.node())
	axes := x.axes()
	if len(data) == 1 {
		axes = nil
	}
	position = -1
	for start, run := range runs(axes, data) {
		i := slices.IndexFunc(run, matches)
		if at := start + i*(len(data)/len(run)); i >= 0 && (position < 0 || at < position) {
			position, value = at, run[i]
		}
	}
	return position, value, err
}

// runs yields a constant's elements one column at a time, with the position of the first,
// counted row by row.
func runs(axes ir.Axes, data []float64) iter.Seq2[int, []float64] {
	return func(yield func(int, []float64) bool) {
		rows := axes.Rows()
		for j := 0; j*rows < len(data); j++ {
			start, rest := 0, j
			for k := 1; k < len(axes); k++ {
				start = start*axes[k].Len + rest%axes[k].Len
				rest /= axes[k].Len
			}
			if !yield(start, data[j*rows:][:rows]) {
				return
			}
		}
	}
}
