// Package value has the values of a running Stan program, and the operations on them.
//
// A container holds cells, and a cell is a number or a reference to the result of an
// operation. So indexing, assigning and rearranging move cells, whether or not they depend
// on parameters, and only arithmetic goes through a [Machine].
package value

import "math"

// Value is a scalar, a rectangular container or a tuple. Integers are whole numbers.
// It may share its slices with a variable, so only the interpreter's assignments change them.
type Value struct {
	// Shape has an array's dimensions, and then those of a vector, row vector or matrix.
	Shape []int
	// Cells are the elements, row by row: the last axis varies fastest.
	Cells []Cell
	// Fields take the place of Cells in a tuple. In an array of tuples the Shape of each starts with the array's.
	Fields []Value
}

// Cell is a number or, if [IsKnown] says not, a reference that only its [Machine] can read.
// A reference is a signalling NaN, which no arithmetic produces.
type Cell = float64

const (
	// ReferenceBits is the room in a reference.
	ReferenceBits = 50
	referenceTag  = 0xFFF4 >> 2
)

// IsKnown reports whether a cell is a number.
func IsKnown(c Cell) bool { return math.Float64bits(c)>>ReferenceBits != referenceTag }

// Reference returns the cell that holds an address.
func Reference(address uint64) Cell {
	return math.Float64frombits(referenceTag<<ReferenceBits | address)
}

// Address is the inverse of [Reference].
func Address(c Cell) uint64 { return math.Float64bits(c) & (1<<ReferenceBits - 1) }

// Same reports whether two cells are the same number or the same reference.
func Same(a, b Cell) bool { return math.Float64bits(a) == math.Float64bits(b) }

// AllKnown reports whether every cell is a number.
func AllKnown(cells []Cell) bool {
	for _, c := range cells {
		if !IsKnown(c) {
			return false
		}
	}
	return true
}

// MaxCells limits the elements of one value.
const MaxCells = 1 << 27

// Scalar returns the value of one cell.
func Scalar(c Cell) Value { return Value{Cells: []Cell{c}} }

// Vector returns the value with one axis that holds the cells.
func Vector(cells []Cell) Value { return Value{Shape: []int{len(cells)}, Cells: cells} }

// New returns zeros in a shape. It fails if a length is negative or there are too many.
func New(shape ...int) Value { return Value{Shape: shape, Cells: make([]Cell, Size(shape))} }

// Size returns the number of elements in a shape. It fails as [New] does.
func Size(shape []int) int {
	size := 1
	for _, n := range shape {
		if n < 0 {
			Fail("a size is %d, but must not be negative", n)
		}
		if size *= n; size > MaxCells || n > MaxCells {
			Fail("a value of size %v is over the limit of %d elements", shape, MaxCells)
		}
	}
	return size
}

// At returns the part of a container at position i of its first axis, counted from 0. It shares its cells.
func (v Value) At(i int) Value {
	part := Value{Shape: v.Shape[1:]}
	if v.Fields != nil {
		for _, field := range v.Fields {
			part.Fields = append(part.Fields, field.At(i))
		}
		return part
	}
	size := len(v.Cells) / v.Shape[0]
	part.Cells = v.Cells[i*size : (i+1)*size]
	return part
}
