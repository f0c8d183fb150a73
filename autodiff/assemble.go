package autodiff

import (
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// Concat joins scalars and vectors end to end, as a vector.
func Concat(parts ...Expr) Expr { return apply(ir.Concat, nil, parts...) }

// Stack puts values of one shape along a new first axis: it makes a vector of scalars, or a
// matrix whose rows are the given vectors. A scalar fills its row.
func Stack(rows ...Expr) Expr {
	return Compose("Stack", func(args ...Expr) (Expr, error) {
		shape, err := Common(args...)
		switch {
		case err != nil || len(shape) == 0:
			return Concat(args...), err
		case len(shape) == 1:
			return StackCols(args...).T(), nil
		}
		for i, arg := range args {
			args[i] = arg.Broadcast(shape...).Reshape(-1)
		}
		return Concat(args...).Reshape(append(Shape{len(args)}, shape...)...), nil
	}, inOneOrder("Stack", rows)...)
}

// StackCols makes a matrix whose columns are the given vectors. A scalar fills its column.
func StackCols(columns ...Expr) Expr {
	return apply(ir.StackCols, nil, inOneOrder("StackCols", columns)...)
}

// Reshape returns the same elements, row by row, in another shape. One size may
// be −1, for whatever is left.
func (x Expr) Reshape(size ...int) Expr {
	return apply(ir.Reshape, &ir.Attrs{Ints: slices.Clone(size)}, x)
}

// Broadcast repeats a scalar to fill the given shape. It returns an expression
// that already has that shape as it is.
func (x Expr) Broadcast(size ...int) Expr {
	return apply(ir.Broadcast, &ir.Attrs{Ints: slices.Clone(size)}, x)
}

// Expand repeats a scalar to the shape of like.
func (x Expr) Expand(like Expr) Expr {
	if anyStrict(x, like) {
		x = x.fitted("Expand", like.axes(), ir.NeedInPlace)
	}
	return build(ir.Expand, nil, nil, ir.Nodes(x, like))
}

// ExpandRows returns a matrix in which every row is the vector x. It has as
// many rows as like, a vector or matrix.
func (x Expr) ExpandRows(like Expr) Expr { return arrange("ExpandRows", []int{1, 0, 0, 0}, x, like) }

// ExpandCols returns a matrix in which every column is the vector x. It has as
// many columns as like has, or as many as its elements if like is a vector.
func (x Expr) ExpandCols(like Expr) Expr { return arrange("ExpandCols", []int{0, 0, 1, -1}, x, like) }

// ExpandAlong repeats x along a new axis, which has the position and length that dim
// has in like. x has one axis fewer than like, as a sum over dim has.
func (x Expr) ExpandAlong(dim Dim, like Expr) Expr {
	at, err := like.locate(dim)
	if err != nil {
		return like.refused("ExpandAlong", err)
	}
	var sources []int
	for k := range len(like.axes()) - 1 {
		sources = append(sources, 0, k)
	}
	return arrange("ExpandAlong", slices.Insert(sources, 2*at, 1, at), x, like)
}

// Transpose returns x with its axes in the given order, or reversed if none is given.
func (x Expr) Transpose(order ...Dim) Expr {
	rank := len(x.axes())
	positions, naming, err := x.locateAll(order)
	if err == nil && len(order) > 0 && len(order) != rank {
		err = fmt.Errorf("%d dimensions were given for %v", len(order), x.axes())
	}
	if err != nil {
		return x.refused("Transpose", err)
	}
	sources := make([]int, 2*rank)
	for k := range rank {
		sources[2*k+1] = rank - 1 - k
	}
	for k, at := range positions {
		sources[2*k+1] = at
	}
	return build(ir.Arrange, &ir.Attrs{Name: "Transpose", Ints: sources, Naming: naming}, nil, ir.Nodes(x))
}

// Outer returns the matrix of x[i]·y[j].
func (x Expr) Outer(y Expr) Expr { return x.ExpandCols(y).Mul(y.ExpandRows(x)) }

// arrange transposes and repeats the first argument. For each axis of the result, sources
// has the number of an argument and then that of its axis.
func arrange(name string, sources []int, args ...Expr) Expr {
	return build(ir.Arrange, &ir.Attrs{Name: name, Ints: sources}, nil, ir.Nodes(args...))
}
