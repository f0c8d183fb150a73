package library

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

const lastAxis = autodiff.Axis(-1)

func init() {
	section(defineReductions)
	section(defineMoments)
	section(defineNormalizations)
}

// rowOp returns an operation on the last axis of its one argument.
func rowOp(name string, lower func(x value.Expr) value.Expr) *value.Op {
	return &value.Op{Name: name, Batching: value.Rows, Lower: func(args []value.Arg) value.Expr { return lower(args[0].Expr) }}
}

// reducing returns the function that reduces all the cells of a value, and gives empty if there are none.
func reducing(op *value.Op, empty float64) Call {
	return func(m value.Machine, args []value.Value) value.Value {
		if len(args[0].Cells) == 0 {
			return value.Scalar(empty)
		}
		return m.Apply(op, value.Vector(args[0].Cells))
	}
}

// folding is [reducing] for an operation that is a fold, which known cells need not compile.
func folding(op *value.Op, empty float64, combine func(x, y float64) float64) Call {
	reduce := reducing(op, empty)
	return func(m value.Machine, args []value.Value) value.Value {
		if !value.AllKnown(args[0].Cells) {
			return reduce(m, args)
		}
		result := empty
		for _, c := range args[0].Cells {
			result = combine(result, c)
		}
		return value.Scalar(result)
	}
}

// notEmpty returns a function that fails if its first argument has no elements.
func notEmpty(name string, call Call) Call {
	return func(m value.Machine, args []value.Value) value.Value {
		if len(args[0].Cells) == 0 {
			value.Fail("%s: the argument has no elements", name)
		}
		return call(m, args)
	}
}

var (
	rowLogSumExp = rowOp("log_sum_exp", value.Expr.LogSumExp)
	rowSquares   = rowOp("dot_self", func(x value.Expr) value.Expr { return x.Square().RowSums() })
)

func defineReductions() {
	type expr = value.Expr
	const notation = "int[] => int; real[]|linear => real"
	define("sum", notation, func(m value.Machine, args []value.Value) value.Value { return value.Total(m, args[0]) })
	define("prod", notation, folding(rowOp("prod", rowProducts), 1, func(x, y float64) float64 { return x * y }))
	extreme := func(name string, over func(expr, ...autodiff.Dim) expr, pair func(x, y expr) expr, exact func(x, y float64) float64, empty float64) {
		call := folding(rowOp(name, func(x expr) expr { return over(x, lastAxis) }), empty, exact)
		defineAt(name, notation, func(s site) Call {
			if s.sig.Result.Kind == types.Int {
				return notEmpty(name, call)
			}
			return call
		})
		opTable{name: binaryOp(pair, exact)}.define("int, int => int")
	}
	extreme("max", expr.LargestOver, expr.Max, math.Max, math.Inf(-1))
	extreme("min", expr.SmallestOver, expr.Min, math.Min, math.Inf(1))
	define("log_sum_exp", "real[]|linear => real", reducing(rowLogSumExp, math.Inf(-1)))
	define("dot_self", "vec => real", reducing(rowSquares, 0))
	define("norm1", "real[]|vec => real", reducing(rowOp("norm1", func(x expr) expr { return x.Abs().RowSums() }), 0))
	define("norm2", "real[]|vec => real", reducing(rowOp("norm2", func(x expr) expr { return x.Square().RowSums().Sqrt() }), 0))

	distance := func(name string, call Call) Call {
		return func(m value.Machine, args []value.Value) value.Value {
			commonShape(name, args...)
			return call(m, []value.Value{m.Apply(value.Sub, args...)})
		}
	}
	define("squared_distance", "real, real => real; vec, vec => real", distance("squared_distance", reducing(rowSquares, 0)))
	defineAt("distance", "vec, vec => real", func(s site) Call { return distance(s.name, builtin("norm2", "vector")) })
}

// rowProducts multiplies along the last axis by halves, which needs no logs and so allows zeros and signs.
func rowProducts(x value.Expr) value.Expr {
	n := lastLength(x)
	switch {
	case n <= 1:
		return x.AtAlong(lastAxis, 0)
	case n%2 == 1:
		return rowProducts(x.SliceAlong(lastAxis, 1, n)).Mul(x.AtAlong(lastAxis, 0))
	}
	return rowProducts(x.SliceAlong(lastAxis, 0, n/2).Mul(x.SliceAlong(lastAxis, n/2, n)))
}

// lastLength returns the length of the last axis, or 0 for a mistake.
func lastLength(x value.Expr) int {
	shape := x.Shape()
	if len(shape) == 0 {
		return 0
	}
	return shape[len(shape)-1]
}

// repeatedAlong returns x repeated n times along a new axis, which has the given position in the result.
func repeatedAlong(x value.Expr, axis, n int) value.Expr {
	shape := slices.Insert(slices.Clone(x.Shape()), axis, n)
	if len(shape) == 1 {
		return x.Broadcast(n)
	}
	return x.ExpandAlong(autodiff.Axis(axis), autodiff.Const(0).Broadcast(shape...))
}

func defineMoments() {
	const notation = "real[]|linear => real"
	define("mean", notation, notEmpty("mean", func(m value.Machine, args []value.Value) value.Value {
		return m.Apply(value.Div, value.Total(m, args[0]), value.Scalar(float64(len(args[0].Cells))))
	}))
	variance := func(x value.Expr) value.Expr {
		n := lastLength(x)
		mean := autodiff.Div(x.RowSums(), n)
		centred := x.Sub(repeatedAlong(mean, len(mean.Shape()), n))
		return autodiff.Div(centred.Square().RowSums(), max(n-1, 1))
	}
	deviation := func(x value.Expr) value.Expr { // with Stan's slope of 0, not NaN, where all are equal
		return autodiff.Where(variance(x), variance(x).Sqrt(), autodiff.Const(0))
	}
	define("variance", notation, notEmpty("variance", reducing(rowOp("variance", variance), 0)))
	define("sd", notation, notEmpty("sd", reducing(rowOp("sd", deviation), 0)))
}

// alongVector returns the function that applies an operation which keeps the length of a vector.
func alongVector(op *value.Op) Call {
	return func(m value.Machine, args []value.Value) value.Value {
		if len(args[0].Cells) == 0 {
			return args[0]
		}
		return m.Apply(op, args[0])
	}
}

func defineNormalizations() {
	define("softmax", "vector => vector", alongVector(rowOp("softmax", value.Expr.Softmax)))
	define("log_softmax", "vector => vector", notEmpty("log_softmax", alongVector(rowOp("log_softmax", value.Expr.LogSoftmax))))
	define("cumulative_sum", "T=int[]|real[]|vec: T => T",
		alongVector(rowOp("cumulative_sum", func(x value.Expr) value.Expr { return x.CumSumAlong(lastAxis) })))

	logWeight := unaryOp(func(p value.Expr) value.Expr { return onlyWhere(p.LessEq(autodiff.Const(1)), p.Log()) }, nil)
	logWeight.Name = "log_mix"
	define("log_mix", "real[]|vec, real[]|vectors => real", func(m value.Machine, args []value.Value) value.Value {
		weights, terms := args[0], args[1]
		if len(weights.Cells) == 0 || len(terms.Cells) == 0 {
			return value.Scalar(0)
		}
		matchSizes("log_mix", "the number of weights", len(weights.Cells), "the number of densities", terms.Shape[len(terms.Shape)-1])
		logs := tiled(m.Apply(logWeight, weights), terms.Shape[:len(terms.Shape)-1]...)
		return value.Total(m, m.Apply(rowLogSumExp, m.Apply(value.Add, logs, terms)))
	})
}
