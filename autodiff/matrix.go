package autodiff

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/graph"
)

// T returns the transpose of a matrix.
func (x Expr) T() Expr {
	return unary("T", x, 2, 2, func(s Shape) Shape { return Shape{s[1], s[0]} },
		func(c *compiler, x *graph.Node, s Shape) *graph.Node { return c.Transpose(x, s[0]) })
}

// MatMul returns the matrix product. A vector is a row on the left and a column
// on the right, and gives a vector.
func (x Expr) MatMul(y Expr) Expr {
	return derive("MatMul", func(args []Expr) (form, error) {
		a, b := args[0].shape(), args[1].shape()
		if len(a) == 0 || len(b) == 0 || a[len(a)-1] != b[0] {
			return form{}, fmt.Errorf("%v cannot multiply %v", a, b)
		}
		left := withoutLast(a)
		return form{dims: append(left[:len(left):len(left)], b[1:]...), lower: func(c *compiler, args []*graph.Node) *graph.Node {
			return c.MatMul(args[0], args[1], left.rows(), b[0], b.cols())
		}}, nil
	}, x, y)
}

// onSquare is an operation on a square matrix, whose result has the given rank.
func onSquare(name string, x Expr, rank int, lower func(c *compiler, x *graph.Node, size int) *graph.Node) Expr {
	return derive(name, func(args []Expr) (form, error) {
		if err := needSquare(args[0]); err != nil {
			return form{}, err
		}
		s := args[0].shape()
		return form{dims: s[:rank], lower: func(c *compiler, args []*graph.Node) *graph.Node { return lower(c, args[0], s[0]) }}, nil
	}, x)
}

// Diagonal returns the diagonal of a square matrix.
func (x Expr) Diagonal() Expr {
	return onSquare("Diagonal", x, 1, func(c *compiler, x *graph.Node, size int) *graph.Node {
		return c.Gather(x, c.diagonal(size))
	})
}

// Diag returns the square matrix that has the vector x on its diagonal.
func (x Expr) Diag() Expr {
	return unary("Diag", x, 1, 1, func(s Shape) Shape { return Shape{s[0], s[0]} },
		func(c *compiler, x *graph.Node, s Shape) *graph.Node { return c.Scatter(x, c.diagonal(s[0])) })
}

func (c *compiler) diagonal(size int) *graph.Index {
	at := make([]int32, size)
	for i := range at {
		at[i] = int32(i*size + i)
	}
	return c.NewIndex(at, size*size)
}

// AddDiag adds a scalar or a vector to the diagonal of a square matrix.
func (x Expr) AddDiag(y Expr) Expr {
	return Compose("AddDiag", func(args ...Expr) (Expr, error) {
		return args[0].Add(args[1].Broadcast(args[0].shape().rows()).Diag()), needSquare(args[0])
	}, x, y)
}

// Cholesky returns the lower-triangular L with L·L' = x. It reads the lower
// triangle of x, and gives NaN if x is not positive definite.
func (x Expr) Cholesky() Expr { return onSquare("Cholesky", x, 2, (*compiler).Cholesky) }

// LogDet returns the log of the absolute determinant of a square matrix. If you
// have its Cholesky factor, twice the sum of the logs of that diagonal is faster.
func (x Expr) LogDet() Expr { return onSquare("LogDet", x, 0, (*compiler).LogDet) }

// SolveLower returns L⁻¹·b for a vector or matrix b, where L is the lower triangle of x.
func (x Expr) SolveLower(b Expr) Expr { return x.solve("SolveLower", b, false) }

// SolveLowerT returns L'⁻¹·b for a vector or matrix b, where L is the lower triangle of x.
func (x Expr) SolveLowerT(b Expr) Expr { return x.solve("SolveLowerT", b, true) }

func (x Expr) solve(name string, b Expr, transposed bool) Expr {
	return derive(name, func(args []Expr) (form, error) {
		l, s := args[0].shape(), args[1].shape()
		if needSquare(args[0]) != nil || len(s) == 0 || s[0] != l[0] {
			return form{}, fmt.Errorf("needs a square matrix and a right side with as many rows, not %v and %v", l, s)
		}
		return form{dims: s, lower: func(c *compiler, args []*graph.Node) *graph.Node {
			return c.Transpose(c.Solve(args[0], c.Transpose(args[1], s[0]), s[0], transposed), s.cols())
		}}, nil
	}, x, b)
}
