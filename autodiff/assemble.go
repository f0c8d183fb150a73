package autodiff

import (
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/graph"
)

// Concat joins scalars and vectors end to end, as a vector.
func Concat(parts ...Expr) Expr {
	return derive("Concat", func(args []Expr) (form, error) {
		length := 0
		for _, arg := range args {
			if err := needRank(arg, 0, 1); err != nil {
				return form{}, err
			}
			length += arg.shape().Size()
		}
		return form{dims: Shape{length}, lower: concat}, nil
	}, slices.Clone(parts)...)
}

func concat(c *compiler, args []*graph.Node) *graph.Node { return c.Concat(args...) }

// Stack makes a vector of scalars, or a matrix whose rows are the given vectors.
func Stack(rows ...Expr) Expr {
	return Compose("Stack", func(args ...Expr) (Expr, error) {
		if shape, err := Common(args...); err != nil || len(shape) == 0 {
			return Concat(args...), err
		}
		return StackCols(args...).T(), nil
	}, rows...)
}

// StackCols makes a matrix whose columns are the given vectors. A scalar fills its column.
func StackCols(columns ...Expr) Expr {
	return derive("StackCols", func(args []Expr) (form, error) {
		shape, err := Common(args...)
		if err == nil && len(shape) > 1 {
			err = fmt.Errorf("needs vectors, not %v", shape)
		}
		return form{dims: Shape{shape.rows(), len(args)}, lower: func(c *compiler, args []*graph.Node) *graph.Node {
			for i, arg := range args {
				args[i] = c.Broadcast(arg, shape.rows())
			}
			return c.Concat(args...)
		}}, err
	}, slices.Clone(columns)...)
}

// Reshape returns the same elements, row by row, in another shape. One size may
// be −1, for whatever is left.
func (x Expr) Reshape(size ...int) Expr {
	size = slices.Clone(size)
	return derive("Reshape", func(args []Expr) (form, error) {
		from, to := args[0].shape(), Shape(slices.Clone(size))
		if open := slices.Index(to, -1); open >= 0 {
			to[open] = 1
			to[open] = from.Size() / max(1, to.Size())
		}
		if to.check() == nil && to.Size() != from.Size() {
			return form{}, fmt.Errorf("%v cannot become %v", from, to)
		}
		return form{dims: to, lower: func(c *compiler, args []*graph.Node) *graph.Node {
			return c.Transpose(c.Transpose(args[0], from.rows()), to.cols())
		}}, nil
	}, x)
}

// Broadcast repeats a scalar to fill the given shape. It returns an expression
// that already has that shape as it is.
func (x Expr) Broadcast(size ...int) Expr {
	to := Shape(slices.Clone(size))
	return derive("Broadcast", func(args []Expr) (form, error) {
		if from := args[0].shape(); len(from) > 0 && !from.Equal(to) {
			return form{}, fmt.Errorf("shapes differ: %v and %v", from, to)
		}
		return form{dims: to, lower: func(c *compiler, args []*graph.Node) *graph.Node { return c.Broadcast(args[0], to.Size()) }}, nil
	}, x)
}

// Expand repeats a scalar to the shape of like.
func (x Expr) Expand(like Expr) Expr {
	return Compose("Expand", func(args ...Expr) (Expr, error) {
		if args[0].shape().Equal(args[1].shape()) {
			return args[0], nil
		}
		return args[0].Broadcast(args[1].shape()...), nil
	}, x, like)
}

// ExpandRows returns a matrix in which every row is the vector x. It has as
// many rows as like, a vector or matrix.
func (x Expr) ExpandRows(like Expr) Expr { return x.repeat("ExpandRows", like, true) }

// ExpandCols returns a matrix in which every column is the vector x. It has as
// many columns as like has, or as many as its elements if like is a vector.
func (x Expr) ExpandCols(like Expr) Expr { return x.repeat("ExpandCols", like, false) }

func (x Expr) repeat(name string, like Expr, asRows bool) Expr {
	return Compose(name, func(args ...Expr) (Expr, error) {
		if err := needRank(args[1], 1, 2); err != nil {
			return Expr{}, err
		}
		other := args[1].shape()
		shape, at := Shape{args[0].shape().rows(), other[len(other)-1]}, func(i, rows int) int { return i % rows }
		if asRows {
			shape, at = Shape{other[0], shape[0]}, func(i, rows int) int { return i / rows }
		}
		return unary(name, args[0], 1, 1, func(Shape) Shape { return shape }, func(c *compiler, x *graph.Node, _ Shape) *graph.Node {
			return c.Pick(x, shape.Size(), func(i int) int { return at(i, shape[0]) })
		}), nil
	}, x, like)
}

// Outer returns the matrix of x[i]·y[j].
func (x Expr) Outer(y Expr) Expr { return x.ExpandCols(y).Mul(y.ExpandRows(x)) }
