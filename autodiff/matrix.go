package autodiff

import "github.com/kurumi-mcmc/kurumi/internal/ir"

// T returns the transpose of a matrix.
func (x Expr) T() Expr { return arrange("T", []int{0, 1, 0, 0}, x) }

// MatMul returns the matrix product. A vector is a row on the left and a column
// on the right, and gives a vector.
func (x Expr) MatMul(y Expr) Expr { return apply(ir.MatMul, nil, x, y) }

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

// SolveLower returns L⁻¹·b for a vector or matrix b, where L is the lower triangle of x.
func (x Expr) SolveLower(b Expr) Expr { return apply(ir.SolveLower, nil, x, b) }

// SolveLowerT returns L'⁻¹·b for a vector or matrix b, where L is the lower triangle of x.
func (x Expr) SolveLowerT(b Expr) Expr { return apply(ir.SolveLowerT, nil, x, b) }
