package autodiff

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// End stands for the length, as the upper limit of a slice.
const End = ir.End

// At returns the part of x at the given positions of its first axes: an element of a
// vector, or a row or element of a matrix. Negative indexes count from the end.
func (x Expr) At(index ...int) Expr { return apply(ir.At, &ir.Attrs{Ints: slices.Clone(index)}, x) }

// AtAlong returns the part of x at one position of a dimension.
func (x Expr) AtAlong(dim Dim, index int) Expr {
	return x.along(ir.At, ir.Attrs{Name: "AtAlong", Ints: []int{index}}, dim)
}

// Update returns x with value in place of x.At(index...). A scalar fills that part.
// It copies nothing, and nor does an At of the result, so a Go loop can fill a long vector
// from its own earlier elements.
func (x Expr) Update(value Expr, index ...int) Expr {
	if anyStrict(x, value) && len(index) < len(x.axes()) {
		value = value.fitted("Update", x.axes()[len(index):], ir.NeedPaired)
	}
	return apply(ir.Update, &ir.Attrs{Ints: slices.Clone(index)}, x, value)
}

// Col returns a column of a matrix. A negative index counts from the end.
func (x Expr) Col(j int) Expr {
	return apply(ir.At, &ir.Attrs{Name: "Col", Axis: 1, Ints: []int{j}}, x)
}

// Slice returns the elements of a vector, or the rows of a matrix, in
// [from, to). Negative limits count from the end, and to may be [End].
func (x Expr) Slice(from, to int) Expr { return apply(ir.Slice, &ir.Attrs{Ints: []int{from, to}}, x) }

// SliceCols is like [Expr.Slice] for the columns of a matrix.
func (x Expr) SliceCols(from, to int) Expr {
	return apply(ir.Slice, &ir.Attrs{Name: "SliceCols", Axis: 1, Ints: []int{from, to}}, x)
}

// SliceAlong is like [Expr.Slice] along any dimension. A part of a dimension has no name.
func (x Expr) SliceAlong(dim Dim, from, to int) Expr {
	return x.along(ir.Slice, ir.Attrs{Name: "SliceAlong", Ints: []int{from, to}}, dim)
}

// Gather returns, for each element of a constant index, that element of a
// vector or that row of a matrix. It gives each row of data its group's value.
func (x Expr) Gather(index Expr) Expr { return apply(ir.Gather, nil, x, index) }

// GatherAlong is like [Expr.Gather] along any dimension, whose place the axes of the index take.
func (x Expr) GatherAlong(dim Dim, index Expr) Expr {
	return x.along(ir.Gather, ir.Attrs{Name: "GatherAlong"}, dim, index)
}

// Choose returns one element from each row of a matrix, x[i, index[i]], or from each run
// along the last axis of an array.
func (x Expr) Choose(index Expr) Expr {
	if axes := x.axes(); anyStrict(x, index) && len(axes) > 0 {
		index = index.fitted("Choose", axes[:len(axes)-1], ir.NeedPaired)
	}
	return apply(ir.Choose, &ir.Attrs{Axis: -1}, x, index)
}
