package autodiff

import (
	"fmt"
	"slices"
)

// Shape is empty for a scalar, the length of a vector, or the rows and columns
// of a matrix.
type Shape []int

// Size returns the number of elements.
func (s Shape) Size() int { return s.rows() * s.cols() }

// Equal reports whether two shapes are the same.
func (s Shape) Equal(other Shape) bool { return slices.Equal(s, other) }

// String describes the shape: "a scalar", "a vector of 3" or "a 3×2 matrix".
func (s Shape) String() string {
	switch len(s) {
	case 0:
		return "a scalar"
	case 1:
		return fmt.Sprintf("a vector of %d", s[0])
	case 2:
		return fmt.Sprintf("a %d×%d matrix", s[0], s[1])
	}
	return fmt.Sprintf("an array of %d dimensions", len(s))
}

// Place describes where element i is, for messages: "row 3" or "row 3, column 1".
func (s Shape) Place(i int) string {
	switch {
	case len(s) == 0:
		return "the value"
	case len(s) == 1 || s.cols() == 0:
		return fmt.Sprintf("row %d", i)
	}
	return fmt.Sprintf("row %d, column %d", i/s.cols(), i%s.cols())
}

func (s Shape) rows() int {
	if len(s) == 0 {
		return 1
	}
	return s[0]
}

func (s Shape) cols() int {
	if len(s) < 2 {
		return 1
	}
	return s[1]
}

func (s Shape) check() error {
	switch {
	case len(s) > 2:
		return fmt.Errorf("%d dimensions were given, but a value has at most 2", len(s))
	case s.rows() < 0 || s.cols() < 0:
		return fmt.Errorf("%v has a negative size", s)
	case s.rows() > MaxElements/max(1, s.cols()) || s.cols() > MaxElements:
		return fmt.Errorf("%v is over the limit of %d elements", s, MaxElements)
	}
	return nil
}

// Common returns the shape in which the expressions combine element by element.
func Common(exprs ...Expr) (Shape, error) {
	var common Shape
	for _, x := range exprs {
		switch shape := x.shape(); {
		case len(common) == 0:
			common = shape
		case len(shape) > 0 && !shape.Equal(common):
			return nil, fmt.Errorf("shapes differ: %v and %v", common, shape)
		}
	}
	return slices.Clone(common), nil
}

func needRank(x Expr, lowest, highest int) error {
	if rank := len(x.shape()); rank < lowest || rank > highest {
		kinds := []string{"a scalar", "a vector", "a matrix"}
		wanted := kinds[lowest]
		if highest > lowest {
			wanted += " or " + kinds[highest]
		}
		return fmt.Errorf("needs %s, not %v", wanted, x.shape())
	}
	return nil
}

func needSquare(x Expr) error {
	if s := x.shape(); len(s) != 2 || s[0] != s[1] {
		return fmt.Errorf("needs a square matrix, not %v", s)
	}
	return nil
}
