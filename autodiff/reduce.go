package autodiff

import "github.com/kurumi-mcmc/kurumi/internal/graph"

// unary is an operation on one argument of a rank from lowest to highest.
func unary(name string, x Expr, lowest, highest int,
	result func(Shape) Shape, lower func(c *compiler, x *graph.Node, s Shape) *graph.Node,
) Expr {
	return derive(name, func(args []Expr) (form, error) {
		if err := needRank(args[0], lowest, highest); err != nil {
			return form{}, err
		}
		s := args[0].shape()
		return form{dims: result(s), lower: func(c *compiler, args []*graph.Node) *graph.Node { return lower(c, args[0], s) }}, nil
	}, x)
}

func toScalar(Shape) Shape      { return nil }
func sameShape(s Shape) Shape   { return s }
func withoutLast(s Shape) Shape { return s[:len(s)-1] }

// column returns column j of a matrix with the given number of rows.
func (c *compiler) column(x *graph.Node, rows, j int) *graph.Node { return c.Slice(x, j*rows, rows) }

// eachColumn joins f of each column of x.
func (c *compiler) eachColumn(x *graph.Node, s Shape, f func(column *graph.Node) *graph.Node) *graph.Node {
	columns := make([]*graph.Node, s.cols())
	for j := range columns {
		columns[j] = f(c.column(x, s.rows(), j))
	}
	return c.Concat(columns...)
}

// Sum returns the sum of all elements.
func (x Expr) Sum() Expr {
	return unary("Sum", x, 0, 2, toScalar, func(c *compiler, x *graph.Node, _ Shape) *graph.Node { return c.Total(x) })
}

// Count returns the number of elements. Unlike a number taken from
// [Expr.Shape], it follows x when a model gets new data.
func (x Expr) Count() Expr {
	return Compose("Count", func(args ...Expr) (Expr, error) { return Const(args[0].shape().Size()), nil }, x)
}

// Mean returns the mean of all elements.
func (x Expr) Mean() Expr { return x.Sum().Div(x.Count()) }

// Dot returns the sum of the products of the elements of x and y.
func (x Expr) Dot(y Expr) Expr { return apply("Dot", graph.Mul, x, y).Sum() }

// Largest returns the largest element.
func (x Expr) Largest() Expr {
	return unary("Largest", x, 0, 2, toScalar, func(c *compiler, x *graph.Node, _ Shape) *graph.Node { return c.Largest(x) })
}

// Smallest returns the smallest element.
func (x Expr) Smallest() Expr { return x.Neg().Largest().Neg() }

// RowSums returns the sum of each row of a matrix. A vector counts as one row
// and gives a scalar.
func (x Expr) RowSums() Expr {
	return unary("RowSums", x, 1, 2, withoutLast, func(c *compiler, x *graph.Node, s Shape) *graph.Node {
		if len(s) == 1 {
			return c.Total(x)
		}
		return c.RowSums(x, s.rows())
	})
}

// ColSums returns the sum of each column of a matrix.
func (x Expr) ColSums() Expr {
	return unary("ColSums", x, 2, 2, func(s Shape) Shape { return s[1:] }, func(c *compiler, x *graph.Node, s Shape) *graph.Node {
		return c.eachColumn(x, s, c.Sum)
	})
}

// CumSum returns the running sums of a vector, or down each column of a matrix.
func (x Expr) CumSum() Expr {
	return unary("CumSum", x, 1, 2, sameShape, func(c *compiler, x *graph.Node, s Shape) *graph.Node {
		return c.eachColumn(x, s, func(column *graph.Node) *graph.Node {
			return c.LinearRecurrence(column.Len, false, c.Scalar(0), c.Scalar(1), column)
		})
	})
}

// LogSumExp returns log Σ eˣ over a vector, or over each row of a matrix,
// without overflow.
func (x Expr) LogSumExp() Expr {
	return unary("LogSumExp", x, 1, 2, withoutLast, func(c *compiler, x *graph.Node, s Shape) *graph.Node {
		return c.LogSumExp(x, withoutLast(s).rows())
	})
}

// LogSoftmax returns the log of [Expr.Softmax], without underflow.
func (x Expr) LogSoftmax() Expr {
	return Compose("LogSoftmax", func(args ...Expr) (Expr, error) {
		total := args[0].LogSumExp()
		if len(total.shape()) > 0 {
			total = total.ExpandCols(args[0])
		}
		return args[0].Sub(total), nil
	}, x)
}

// Softmax returns eˣ/Σ eˣ for a vector, or for each row of a matrix.
func (x Expr) Softmax() Expr { return x.LogSoftmax().Exp() }
