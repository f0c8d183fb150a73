package library

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// symmetryTolerance is how far Stan lets the two sides of a symmetric matrix differ.
const symmetryTolerance = 1e-8

func init() {
	section(defineSolves)
	section(defineMatrixFunctions)
}

// matrixOp returns an operation on one whole matrix.
func matrixOp(name string, lower func(x value.Expr) value.Expr) *value.Op {
	return wholeOp(name, 0, func(args []value.Expr) value.Expr { return lower(args[0]) })
}

// solveOp returns the operation A⁻¹·B. Lanes that share A become more columns of B, so that it is factored once.
func solveOp(name string, solve func(a, b value.Expr) value.Expr) *value.Op {
	return &value.Op{Name: name, Batching: value.Mixed, Lower: func(args []value.Arg) value.Expr {
		a, b := args[0], args[1]
		switch {
		case a.Stacked:
			return overLanes(args, func(lane []value.Expr) value.Expr { return solve(lane[0], lane[1]) })
		case !b.Stacked:
			return solve(a.Expr, b.Expr)
		}
		rows := transposedLanes(b.Expr)
		return transposedLanes(solve(a.Expr, rows.Reshape(-1, lastLength(rows)).T()).T().Reshape(rows.Shape()...))
	}}
}

var (
	generalSolve    = solveOp("mdivide_left", value.Expr.Solve)
	triangularSolve = solveOp("mdivide_left_tri_low", value.Expr.SolveLower)
	transposedSolve = solveOp("mdivide_right_tri_low", value.Expr.SolveLowerT)
	choleskyOp      = matrixOp("cholesky_decompose", value.Expr.Cholesky)

	symmetricOrNaN = &value.Op{Name: "symmetric", Batching: value.Rows, Lower: func(args []value.Arg) value.Expr {
		x := args[0].Expr
		if !args[0].Stacked {
			gap := x.Sub(x.T()).Largest()
			return x.Add(onlyWhere(gap.LessEq(autodiff.Const(symmetryTolerance)), autodiff.Const(0)))
		}
		return onlyWhere(x.Sub(transposedLanes(x)).Abs().LessEq(autodiff.Const(symmetryTolerance)), x)
	}}
)

// ifSymmetric returns a matrix that must be symmetric. If it depends on parameters it has NaN wherever it is not.
func ifSymmetric(m value.Machine, name string, x value.Value) value.Value {
	n := squareSize(name, x)
	for i := range n {
		for j := range i {
			below, above := x.Cells[i*n+j], x.Cells[j*n+i]
			switch {
			case value.Same(below, above):
			case !value.IsKnown(below) || !value.IsKnown(above):
				return m.Apply(symmetricOrNaN, x)
			case !(math.Abs(below-above) <= symmetryTolerance):
				value.Reject("%s: the matrix must be symmetric, but has %v at [%d, %d] and %v at [%d, %d]", name, below, i+1, j+1, above, j+1, i+1)
			}
		}
	}
	return x
}

// hasKnownNaN reports whether a computation on data has failed.
func hasKnownNaN(v value.Value) bool {
	return slices.ContainsFunc(v.Cells, func(c value.Cell) bool { return value.IsKnown(c) && math.IsNaN(c) })
}

// choleskyFactorOf returns that of a matrix which must be symmetric and positive definite.
func choleskyFactorOf(m value.Machine, name string, x value.Value) value.Value {
	if squareSize(name, x) == 0 {
		return x
	}
	factor := m.Apply(choleskyOp, ifSymmetric(m, name, x))
	if hasKnownNaN(factor) {
		value.Reject("%s: the matrix is not positive definite", name)
	}
	return factor
}

// solution applies a [solveOp].
func solution(m value.Machine, name string, op *value.Op, a, b value.Value) value.Value {
	matchSizes(name, "the size of the square matrix", squareSize(name, a), "that of the other argument", b.Shape[0])
	if len(b.Cells) == 0 {
		return b
	}
	return m.Apply(op, a, b)
}

// choleskySolution returns (L·L')⁻¹·b.
func choleskySolution(m value.Machine, name string, factor, b value.Value) value.Value {
	return solution(m, name, transposedSolve, factor, solution(m, name, triangularSolve, factor, b))
}

func defineSolves() {
	const left, right = "T=vector|matrix: matrix, T => T", "T=row_vector|matrix: T, matrix => T"
	type solver func(m value.Machine, name string, a, b value.Value) value.Value
	by := func(op *value.Op) solver {
		return func(m value.Machine, name string, a, b value.Value) value.Value { return solution(m, name, op, a, b) }
	}
	definite := func(m value.Machine, name string, a, b value.Value) value.Value {
		return choleskySolution(m, name, choleskyFactorOf(m, name, a), b)
	}
	// b·A⁻¹ is the transpose of A'⁻¹·b', which is what transposed solves.
	both := func(suffix string, solve, transposed solver) {
		leftName, rightName := "mdivide_left"+suffix, "mdivide_right"+suffix
		define(leftName, left, func(m value.Machine, args []value.Value) value.Value { return solve(m, leftName, args[0], args[1]) })
		define(rightName, right, func(m value.Machine, args []value.Value) value.Value {
			return transposeOf(transposed(m, rightName, args[1], transposeOf(args[0])))
		})
	}
	both("", by(generalSolve), func(m value.Machine, name string, a, b value.Value) value.Value {
		return solution(m, name, generalSolve, transposeOf(a), b)
	})
	both("_tri_low", by(triangularSolve), by(transposedSolve))
	both("_spd", definite, definite)
	inverse := func(name string, solve solver) {
		define(name, "matrix => matrix", func(m value.Machine, args []value.Value) value.Value {
			return solve(m, name, args[0], identityMatrix(args[0].Shape[0]))
		})
	}
	inverse("inverse", by(generalSolve))
	inverse("inverse_spd", definite)
	inverse("chol2inv", choleskySolution)
}

// onSquare returns the function that applies an operation to a square matrix, and gives empty if that is 0×0.
func onSquare(op *value.Op, empty value.Value) Call {
	return func(m value.Machine, args []value.Value) value.Value {
		if squareSize(op.Name, args[0]) == 0 {
			return empty
		}
		return m.Apply(op, args[0])
	}
}

func defineMatrixFunctions() {
	define("cholesky_decompose", "matrix => matrix", func(m value.Machine, args []value.Value) value.Value {
		return choleskyFactorOf(m, "cholesky_decompose", args[0])
	})
	define("determinant", "matrix => real", onSquare(matrixOp("determinant", value.Expr.Det), value.Scalar(1)))
	define("log_determinant", "matrix => real", onSquare(matrixOp("log_determinant", value.Expr.LogDet), value.Scalar(0)))
	twiceLogs := reducing(rowOp("log_determinant_spd", func(x value.Expr) value.Expr { return x.Log().RowSums().Scale(2) }), 0)
	define("log_determinant_spd", "matrix => real", func(m value.Machine, args []value.Value) value.Value {
		return twiceLogs(m, []value.Value{diagonalOf(choleskyFactorOf(m, "log_determinant_spd", args[0]))})
	})

	exponential := onSquare(matrixOp("matrix_exp", value.Expr.MatExp), value.New(0, 0))
	define("matrix_exp", "matrix => matrix", exponential)
	define("matrix_exp_multiply", "matrix, matrix => matrix", func(m value.Machine, args []value.Value) value.Value {
		return productOf(m, "matrix_exp_multiply", exponential(m, args), args[1])
	})
	define("scale_matrix_exp_multiply", "real, matrix, matrix => matrix", func(m value.Machine, args []value.Value) value.Value {
		scaled := m.Apply(value.Mul, args[0], args[1])
		return productOf(m, "scale_matrix_exp_multiply", exponential(m, []value.Value{scaled}), args[2])
	})
	define("matrix_power", "matrix, int => matrix", func(m value.Machine, args []value.Value) value.Value {
		squareSize("matrix_power", args[0])
		return matrixPower(m, args[0], integer(m, args[1]))
	})
}

func matrixPower(m value.Machine, x value.Value, n int) value.Value {
	const name = "matrix_power"
	switch {
	case n < 0:
		value.Reject("%s: the power is %d, but must not be negative", name, n)
	case n == 0:
		return identityMatrix(x.Shape[0])
	case n == 1:
		return x
	case n%2 == 1:
		return productOf(m, name, x, matrixPower(m, x, n-1))
	}
	return matrixPower(m, productOf(m, name, x, x), n/2)
}
