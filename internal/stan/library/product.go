package library

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// maxLaneProduct is the most multiplications for which a product of two matrices that
// both differ by lane runs across the lanes. A larger one is faster by itself.
const maxLaneProduct = 512

func init() {
	section(defineDotProducts)
	section(defineProducts)
	section(defineQuadraticForms)
}

// matrixProduct sums over the last axis of a vector or matrix and the first of another.
var matrixProduct = &value.Op{Name: "multiply", Batching: value.Mixed, Lower: func(args []value.Arg) value.Expr {
	a, b := args[0], args[1]
	switch {
	case a.Stacked && b.Stacked && isLargeProduct(a.Shape(), b.Shape()):
		return overLanes(args, func(lane []value.Expr) value.Expr { return lane[0].MatMul(lane[1]) })
	case a.Stacked && b.Stacked:
		return laneProducts(a.Expr, b.Expr)
	case b.Stacked:
		// A·Bₗ = (Bₗ'·A')', which has the lanes in front.
		return transposedLanes(transposedLanes(b.Expr).MatMul(a.Transpose()))
	case !a.Stacked && len(a.Shape()) == 1 && len(b.Shape()) == 1:
		return a.Dot(b.Expr)
	}
	return a.MatMul(b.Expr)
}}

// transposedLanes transposes each lane's value, if that is a matrix.
func transposedLanes(x value.Expr) value.Expr {
	if len(x.Shape()) < 3 {
		return x
	}
	return x.Transpose(autodiff.Axis(0), autodiff.Axis(2), autodiff.Axis(1))
}

func isLargeProduct(left, right autodiff.Shape) bool {
	return len(left) == 3 && len(right) == 3 && left[1]*left[2]*right[2] > maxLaneProduct
}

// laneProducts multiplies each lane of a by the same lane of b.
func laneProducts(a, b value.Expr) value.Expr {
	left, right := a.Shape(), b.Shape()
	b = transposedLanes(b)
	if len(right) == 3 {
		a = repeatedAlong(a, len(left)-1, right[2])
	}
	if len(left) == 3 {
		b = repeatedAlong(b, 1, left[1])
	}
	return a.Mul(b).RowSums()
}

// productOf returns a·b, where a vector is a row on the left and a column on the right.
func productOf(m value.Machine, name string, a, b value.Value) value.Value {
	inner := len(a.Shape) - 1
	matchSizes(name, "the columns of the left factor", a.Shape[inner], "the rows of the right one", b.Shape[0])
	if len(a.Cells) == 0 || len(b.Cells) == 0 {
		return value.New(slices.Concat(a.Shape[:inner], b.Shape[1:])...)
	}
	return m.Apply(matrixProduct, a, b)
}

func bindMultiply(s site) Call {
	switch {
	case s.param(0).IsScalar() || s.param(1).IsScalar():
		return bindArithmetic(s)
	case s.param(0).Kind == types.Vector:
		return func(m value.Machine, args []value.Value) value.Value {
			return m.Apply(value.Mul, asColumns(args[0], len(args[1].Cells)), tiled(args[1], len(args[0].Cells)))
		}
	}
	return func(m value.Machine, args []value.Value) value.Value { return productOf(m, s.name, args[0], args[1]) }
}

// sumOfProducts returns the dot product of the cells of two values of one shape.
func sumOfProducts(m value.Machine, name string, a, b value.Value) value.Value {
	commonShape(name, a, b)
	return productOf(m, name, value.Vector(a.Cells), value.Vector(b.Cells))
}

func defineDotProducts() {
	define("dot_product", "vec, vec => real; real[], real[] => real", func(m value.Machine, args []value.Value) value.Value {
		return sumOfProducts(m, "dot_product", args[0], args[1])
	})
	along := func(name string, lower func(x value.Expr) value.Expr, kept int) func(s site) Call {
		op := &value.Op{Name: name, Batching: value.Rows, Lower: func(args []value.Arg) value.Expr {
			return lower(args[0].Mul(args[1].Expr))
		}}
		return func(s site) Call {
			return func(m value.Machine, args []value.Value) value.Value {
				commonShape(s.name, args...)
				a, b := asMatrixOf(s.param(0), args[0]), asMatrixOf(s.param(0), args[len(args)-1])
				if len(a.Cells) == 0 {
					return value.New(a.Shape[kept])
				}
				return m.Apply(op, a, b)
			}
		}
	}
	rows, columns := along("rows_dot_product", value.Expr.RowSums, 0), along("columns_dot_product", value.Expr.ColSums, 1)
	defineAt("rows_dot_product", "T=linear: T, T => vector", rows)
	defineAt("rows_dot_self", "linear => vector", rows)
	defineAt("columns_dot_product", "T=linear: T, T => row_vector", columns)
	defineAt("columns_dot_self", "linear => row_vector", columns)
}

func scaledRows(m value.Machine, name string, scales, matrix value.Value) value.Value {
	matchSizes(name, "the size of the vector", len(scales.Cells), "the rows of the matrix", matrix.Shape[0])
	return m.Apply(value.Mul, asColumns(scales, matrix.Shape[1]), matrix)
}

func scaledColumns(m value.Machine, name string, matrix, scales value.Value) value.Value {
	matchSizes(name, "the size of the vector", len(scales.Cells), "the columns of the matrix", matrix.Shape[1])
	return m.Apply(value.Mul, matrix, tiled(scales, matrix.Shape[0]))
}

func lowerTriangleOf(v value.Value) value.Value {
	return tabulated(v.Shape[0], v.Shape[1], func(i, j int) value.Cell {
		if j > i {
			return 0
		}
		return v.Cells[i*v.Shape[1]+j]
	})
}

func defineProducts() {
	define("diag_pre_multiply", "vec, matrix => matrix", func(m value.Machine, args []value.Value) value.Value {
		return scaledRows(m, "diag_pre_multiply", args[0], args[1])
	})
	define("diag_post_multiply", "matrix, vec => matrix", func(m value.Machine, args []value.Value) value.Value {
		return scaledColumns(m, "diag_post_multiply", args[0], args[1])
	})
	defineAt("crossprod tcrossprod multiply_lower_tri_self_transpose", "matrix => matrix", func(s site) Call {
		return func(m value.Machine, args []value.Value) value.Value {
			x := args[0]
			switch s.name {
			case "crossprod":
				return productOf(m, s.name, transposeOf(x), x)
			case "multiply_lower_tri_self_transpose":
				x = lowerTriangleOf(x)
			}
			return productOf(m, s.name, x, transposeOf(x))
		}
	})
	define("add_diag", "matrix, real|vec => matrix", func(m value.Machine, args []value.Value) value.Value {
		x, diagonal := args[0], diagonalOf(args[0])
		if len(args[1].Shape) > 0 {
			matchSizes("add_diag", "the size of the vector", len(args[1].Cells), "that of the diagonal", len(diagonal.Cells))
		}
		cells := slices.Clone(x.Cells)
		for i, c := range m.Apply(value.Add, diagonal, args[1]).Cells {
			cells[i*x.Shape[1]+i] = c
		}
		return value.Value{Shape: x.Shape, Cells: cells}
	})
	define("trace", "matrix => real", func(m value.Machine, args []value.Value) value.Value {
		return value.Total(m, diagonalOf(args[0]))
	})
	define("trace_dot", "matrix, matrix => real", func(m value.Machine, args []value.Value) value.Value {
		return sumOfProducts(m, "trace_dot", args[0], transposeOf(args[1]))
	})
}

// quadraticForm returns B'·A·B.
func quadraticForm(m value.Machine, name string, a, b value.Value) value.Value {
	squareSize(name, a)
	return productOf(m, name, transposeOf(b), productOf(m, name, a, b))
}

func defineQuadraticForms() {
	const notation = "matrix, vector => real; matrix, matrix => matrix"
	define("quad_form", notation, func(m value.Machine, args []value.Value) value.Value {
		return quadraticForm(m, "quad_form", args[0], args[1])
	})
	define("quad_form_sym", notation, func(m value.Machine, args []value.Value) value.Value {
		form := quadraticForm(m, "quad_form_sym", ifSymmetric(m, "quad_form_sym", args[0]), args[1])
		if len(form.Shape) == 0 {
			return form
		}
		return m.Apply(value.Mul, value.Scalar(0.5), m.Apply(value.Add, form, transposeOf(form)))
	})
	define("quad_form_diag", "matrix, vec => matrix", func(m value.Machine, args []value.Value) value.Value {
		return scaledColumns(m, "quad_form_diag", scaledRows(m, "quad_form_diag", args[1], args[0]), args[1])
	})
	define("trace_quad_form", "matrix, vector|matrix => real", func(m value.Machine, args []value.Value) value.Value {
		const name = "trace_quad_form"
		squareSize(name, args[0])
		return sumOfProducts(m, name, args[1], productOf(m, name, args[0], args[1]))
	})
	define("trace_gen_quad_form", "matrix, matrix, matrix => real", func(m value.Machine, args []value.Value) value.Value {
		const name = "trace_gen_quad_form"
		return sumOfProducts(m, name, transposeOf(args[0]), quadraticForm(m, name, args[1], args[2]))
	})
}
