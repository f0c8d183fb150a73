package ir

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Axis is one axis of a value. Which others it is the same as is found by [Tie].
type Axis struct {
	Len  int
	Name string // of the dimension that it runs along, or ""
}

// Axes are those of one value: none for a scalar, rows and then columns for a matrix.
type Axes []Axis

// Unnamed returns axes of the given lengths.
func Unnamed(lengths ...int) Axes {
	if len(lengths) == 0 {
		return nil
	}
	axes := make(Axes, len(lengths))
	for k, length := range lengths {
		axes[k].Len = length
	}
	return axes
}

// Lens returns the length of each axis.
func (a Axes) Lens() []int {
	if len(a) == 0 {
		return nil
	}
	lengths := make([]int, len(a))
	for k, axis := range a {
		lengths[k] = axis.Len
	}
	return lengths
}

// Size returns the number of elements.
func (a Axes) Size() int {
	size := 1
	for _, axis := range a {
		size *= axis.Len
	}
	return size
}

// Rows returns the length of the first axis, or 1 if there is none.
func (a Axes) Rows() int { return a[:min(1, len(a))].Size() }

// SameShape reports whether the lengths are the same, whatever the names.
func (a Axes) SameShape(b Axes) bool {
	return slices.EqualFunc(a, b, func(a, b Axis) bool { return a.Len == b.Len })
}

// String describes the shape: "a scalar", "a vector of 3", "a 3×2 matrix" or "a 4×3×2 array".
func (a Axes) String() string {
	switch len(a) {
	case 0:
		return "a scalar"
	case 1:
		return fmt.Sprintf("a vector of %d", a[0].Len)
	case 2:
		return fmt.Sprintf("a %d×%d matrix", a[0].Len, a[1].Len)
	}
	lengths := make([]string, len(a))
	for k, axis := range a {
		lengths[k] = strconv.Itoa(axis.Len)
	}
	return "a " + strings.Join(lengths, "×") + " array"
}

// Place describes where element i is, counted row by row: "row 3", "row 3, column 1"
// or "element [3, 1, 0]".
func (a Axes) Place(i int) string {
	switch {
	case len(a) == 0:
		return "the value"
	case len(a) == 1 || a[1:].Size() == 0:
		return fmt.Sprintf("row %d", i)
	case len(a) == 2:
		return fmt.Sprintf("row %d, column %d", i/a[1].Len, i%a[1].Len)
	}
	index := make([]string, len(a))
	for k := range a {
		stride := a[k+1:].Size()
		index[k] = strconv.Itoa(i / stride)
		i %= stride
	}
	return "element [" + strings.Join(index, ", ") + "]"
}

// Check returns an error if no value can have these axes.
func (a Axes) Check() error {
	if len(a) > MaxAxes {
		return fmt.Errorf("%d dimensions were given, but a value has at most %d", len(a), MaxAxes)
	}
	size := 1
	for _, axis := range a {
		if axis.Len < 0 {
			return fmt.Errorf("%v has a negative size", a)
		}
		if axis.Len > MaxElements/size {
			return fmt.Errorf("%v is over the limit of %d elements", a, MaxElements)
		}
		size *= max(1, axis.Len)
	}
	return nil
}
