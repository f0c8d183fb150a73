package autodiff

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/ir"
)

// End stands for the length, as the upper limit of a slice.
const End = ir.End

// At returns an element of a vector, a row of a matrix or, given two indexes,
// an element of a matrix. Negative indexes count from the end.
func (x Expr) At(index ...int) Expr { return apply(ir.At, &ir.Attrs{Ints: slices.Clone(index)}, x) }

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

// Gather returns, for each element of a constant index, that element of a
// vector or that row of a matrix. It gives each row of data its group's value.
func (x Expr) Gather(index Expr) Expr { return apply(ir.Gather, nil, x, index) }

// Choose returns one element from each row of a matrix: x[i, index[i]].
func (x Expr) Choose(index Expr) Expr { return apply(ir.Choose, &ir.Attrs{Axis: -1}, x, index) }
