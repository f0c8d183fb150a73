package autodiff

import (
	"errors"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// T returns the transpose of a matrix.
func (x Expr) T() Expr { return arrange("T", []int{0, 1, 0, 0}, x) }

// MatMul returns the matrix product. A vector is a row on the left and a column
// on the right, and gives a vector. Arrays are summed over the last axis of x and the first of y.
func (x Expr) MatMul(y Expr) Expr { return apply(ir.MatMul, nil, x, y) }

// Contract returns the sums of x·y over the given named dimensions. The two combine by name.
func (x Expr) Contract(y Expr, dims ...Dim) Expr {
	if slices.ContainsFunc(dims, func(dim Dim) bool { return dim == nil || dim.Name() == "" }) {
		return x.refused("Contract", errors.New("needs named dimensions; MatMul sums over positions"))
	}
	left, right := x.namedDims(), y.namedDims()
	shared := slices.DeleteFunc(slices.Clone(left), func(dim Dim) bool { return !slices.Contains(right, dim) })
	if len(dims) != 1 || len(shared) != 1 || shared[0].Name() != dims[0].Name() {
		return apply(ir.Mul, called("Contract"), x.On(left...), y).over(ir.SumAlong, "Contract", dims)
	}
	// A matrix product never forms the array of all the terms.
	isShared := func(dim Dim) bool { return dim == shared[0] }
	x = x.Transpose(append(slices.DeleteFunc(left, isShared), shared[0])...)
	y = y.Transpose(append(shared[:1:1], slices.DeleteFunc(right, isShared)...)...)
	return apply(ir.MatMul, called("Contract"), x, y)
}

// Diagonal returns the diagonal of a square matrix.
func (x Expr) Diagonal() Expr { return apply(ir.Diagonal, nil, x) }

// Diag returns the square matrix that has the vector x on its diagonal.
func (x Expr) Diag() Expr { return apply(ir.Diag, nil, x) }

// AddDiag adds a scalar or a vector to the diagonal of a square matrix.
func (x Expr) AddDiag(y Expr) Expr {
	return Compose("AddDiag", func(args ...Expr) (Expr, error) {
		return args[0].Add(args[1].Broadcast(args[0].axes().Rows()).Diag()), args[0].axes().NeedSquare()
	}, x, y)
}

// Cholesky returns the lower-triangular L with L·L' = x. It reads the lower
// triangle of x, and gives NaN if x is not positive definite.
func (x Expr) Cholesky() Expr { return apply(ir.Cholesky, nil, x) }

// LogDet returns the log of the absolute determinant of a square matrix. If you
// have its Cholesky factor, twice the sum of the logs of that diagonal is faster.
func (x Expr) LogDet() Expr { return apply(ir.LogDet, nil, x) }

// Det returns the determinant of a square matrix. That of a large one overflows, where [Expr.LogDet] does not.
func (x Expr) Det() Expr { return apply(ir.Det, nil, x) }

// Solve returns x⁻¹·b for a square matrix x, and a vector or matrix b. It gives NaN if x is singular.
func (x Expr) Solve(b Expr) Expr { return apply(ir.Solve, nil, x, b) }

// Inverse returns that of a square matrix, or NaN if it is singular. To multiply by it, [Expr.Solve] is faster and more exact.
func (x Expr) Inverse() Expr {
	return Compose("Inverse", func(args ...Expr) (Expr, error) {
		axes := args[0].axes()
		return args[0].Solve(Const(1.0).Broadcast(axes.Rows()).Diag()), axes.NeedSquare()
	}, x)
}

// EigenSym returns the eigenvalues of a symmetric matrix in rising order, and its unit eigenvectors as
// columns, each with a positive first element beyond rounding. It reads the lower triangle of x.
// The vectors of equal values have no derivative.
func (x Expr) EigenSym() (values, vectors Expr) {
	both := apply(ir.Eigen, called("EigenSym"), x)
	return both.Col(-1), both.SliceCols(0, -1)
}

// MatExp returns the exponential of a square matrix, I + x + x²/2 + ….
func (x Expr) MatExp() Expr { return apply(ir.MatExp, nil, x) }

// SparseMatVec returns A·x for a vector x and a matrix of so many rows, whose entries are
// A[row[k], col[k]] = values[k]. The positions are constant, and entries at the same one add up.
func SparseMatVec(rows int, row, col, values, x Expr) Expr {
	terms := apply(ir.Mul, called("SparseMatVec"), values, apply(ir.Gather, called("SparseMatVec"), x, col))
	return apply(ir.Scatter, &ir.Attrs{Name: "SparseMatVec", Ints: []int{rows}}, terms, row)
}

// SolveLower returns L⁻¹·b for a vector or matrix b, where L is the lower triangle of x.
func (x Expr) SolveLower(b Expr) Expr { return apply(ir.SolveLower, nil, x, b) }

// SolveLowerT returns L'⁻¹·b for a vector or matrix b, where L is the lower triangle of x.
func (x Expr) SolveLowerT(b Expr) Expr { return apply(ir.SolveLowerT, nil, x, b) }
