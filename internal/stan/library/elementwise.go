package library

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// opTable holds elementwise operations under the names of their functions.
type opTable map[string]*value.Op

// define adds each operation as a function of scalars, and of containers of one size.
func (table opTable) define(notation string) {
	for name, op := range table {
		if op.Name == "" {
			op.Name = name
		}
	}
	defineAt(strings.Join(slices.Collect(maps.Keys(table)), " "), notation, func(s site) Call {
		return eachElement(s.name, table[s.name])
	})
}

// eachElement returns the function that applies an elementwise operation.
func eachElement(name string, op *value.Op) Call {
	strict := checksDomain(name)
	return func(m value.Machine, args []value.Value) value.Value {
		commonShape(name, args...)
		if strict {
			return rejectingNaN(name, m.Apply(op, args...), args)
		}
		return m.Apply(op, args...)
	}
}

// unaryOp returns an elementwise operation. Where exact is nil, known numbers go through the expression too.
func unaryOp(lower func(x value.Expr) value.Expr, exact func(x float64) float64) *value.Op {
	op := &value.Op{Batching: value.Elementwise, Lower: func(args []value.Arg) value.Expr { return lower(args[0].Expr) }}
	if exact != nil {
		op.Exact = func(x []float64) float64 { return exact(x[0]) }
	}
	return op
}

// binaryOp is [unaryOp] for two arguments.
func binaryOp(lower func(x, y value.Expr) value.Expr, exact func(x, y float64) float64) *value.Op {
	op := &value.Op{
		Batching: value.Elementwise,
		Lower:    func(args []value.Arg) value.Expr { return lower(args[0].Expr, args[1].Expr) },
	}
	if exact != nil {
		op.Exact = func(x []float64) float64 { return exact(x[0], x[1]) }
	}
	return op
}

// ternaryOp is [unaryOp] for three arguments.
func ternaryOp(lower func(x, y, z value.Expr) value.Expr) *value.Op {
	return &value.Op{
		Batching: value.Elementwise,
		Lower:    func(args []value.Arg) value.Expr { return lower(args[0].Expr, args[1].Expr, args[2].Expr) },
	}
}

// mappedOp returns the operation of a Go function of one number.
func mappedOp(name string, f, derivative func(x float64) float64) *value.Op {
	return unaryOp(func(x value.Expr) value.Expr { return x.Map(name, f, derivative) }, f)
}

// pointwiseOp returns the operation of a Go function of several numbers. partials finds its result zeroed.
func pointwiseOp(name string, f func(x []float64) float64, partials func(by, x []float64)) *value.Op {
	lower := func(args []value.Arg) value.Expr {
		columns := exprsOf(args)
		shape, _ := autodiff.Common(columns...)
		for k, column := range columns {
			columns[k] = column.Broadcast(shape...).Reshape(-1)
		}
		forward := func(y, x []float64) { y[0] = f(x) }
		pullback := func(byX, byY, x []float64) {
			partials(byX, x)
			for k := range byX {
				byX[k] *= byY[0]
			}
		}
		return eachRow(name, 1, forward, pullback, autodiff.StackCols(columns...)).Reshape(shape...)
	}
	return &value.Op{Name: name, Batching: value.Elementwise, Lower: lower, Exact: f}
}

// eachRow is [autodiff.VectorFunc] for each run along the last axis of x, which becomes one of the given length.
func eachRow(name string, length int, f func(y, x []float64), pullback func(byX, byY, x []float64), x value.Expr) value.Expr {
	if x.Err() != nil {
		return x
	}
	shape := slices.Clone(x.Shape())
	width := shape[len(shape)-1]
	rows := shape.Size() / width
	shape[len(shape)-1] = length
	all := func(y, x []float64) {
		for i := range rows {
			f(y[i*length:][:length], x[i*width:][:width])
		}
	}
	allBack := func(byX, byY, x []float64) {
		for i := range rows {
			// A row that was discarded may have NaN derivatives.
			adjoint := byY[i*length:][:length]
			if slices.ContainsFunc(adjoint, func(a float64) bool { return a != 0 }) {
				pullback(byX[i*width:][:width], adjoint, x[i*width:][:width])
			}
		}
	}
	return autodiff.VectorFunc(name, rows*length, all, allBack, x).Reshape(shape...)
}

// onlyWhere returns x where a condition holds, and NaN elsewhere.
func onlyWhere(condition, x value.Expr) value.Expr {
	return autodiff.Where(condition, x, autodiff.Const(math.NaN()))
}

// withSignOf returns the size, negated where x is negative.
func withSignOf(x, size value.Expr) value.Expr {
	return autodiff.Where(x.Less(autodiff.Const(0)), size.Neg(), size)
}

func truncatedToWhole(x value.Expr) value.Expr { return withSignOf(x, x.Abs().Floor()) }

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
