package library

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// sizeText spells the size of a value for a message, as 3 or 3×2.
func sizeText(v value.Value) string {
	if len(v.Shape) == 0 {
		return "1"
	}
	lengths := make([]string, len(v.Shape))
	for i, n := range v.Shape {
		lengths[i] = strconv.Itoa(n)
	}
	return strings.Join(lengths, "×")
}

// commonShape returns the shape of the containers among the arguments, or nil if all are scalars. It fails if two differ.
func commonShape(name string, args ...value.Value) []int {
	var first value.Value
	for _, arg := range args {
		switch {
		case len(arg.Shape) == 0:
		case len(first.Shape) == 0:
			first = arg
		case !slices.Equal(first.Shape, arg.Shape):
			value.Fail("%s: the sizes of the arguments must match, but are %s and %s", name, sizeText(first), sizeText(arg))
		}
	}
	return first.Shape
}

// matchSizes fails unless two sizes are equal, as in matchSizes(name, "the columns of x", 3, "the size of beta", 2).
func matchSizes(name, first string, a int, second string, b int) {
	if a != b {
		value.Fail("%s: %s (%d) and %s (%d) must match", name, first, a, second, b)
	}
}

// squareSize returns the rows of a matrix, and fails unless it has as many columns.
func squareSize(name string, matrix value.Value) int {
	if matrix.Shape[0] != matrix.Shape[1] {
		value.Fail("%s: the matrix must be square, but is %s", name, sizeText(matrix))
	}
	return matrix.Shape[0]
}

// integer returns the number in an int, for a size or a position.
func integer(m value.Machine, v value.Value) int { return int(m.Number(v.Cells[0])) }

// reshaped returns the same cells in another shape.
func reshaped(v value.Value, shape ...int) value.Value {
	return value.Value{Shape: shape, Cells: v.Cells}
}
