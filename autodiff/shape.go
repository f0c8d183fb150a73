package autodiff

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// Shape is the length of each axis: none for a scalar, and rows and then columns for a matrix.
type Shape []int

// Size returns the number of elements.
func (s Shape) Size() int {
	size := 1
	for _, length := range s {
		size *= length
	}
	return size
}

// Equal reports whether two shapes are the same.
func (s Shape) Equal(other Shape) bool { return slices.Equal(s, other) }

// String describes the shape: "a scalar", "a vector of 3" or "a 3×2 matrix".
func (s Shape) String() string { return ir.Unnamed(s...).String() }

// Place describes where element i is, for messages: "row 3" or "row 3, column 1".
func (s Shape) Place(i int) string { return ir.Unnamed(s...).Place(i) }

// Common returns the shape in which the expressions combine element by element.
func Common(exprs ...Expr) (Shape, error) {
	axes, err := ir.Common(ir.Nodes(exprs...)...)
	return axes.Lens(), err
}
