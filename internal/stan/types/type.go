// Package types has the types of the Stan language, without their sizes or constraints.
package types

import (
	"slices"
	"strings"
)

// Kind is a type without its array dimensions.
type Kind uint8

// The kinds.
const (
	Void Kind = iota
	Int
	Real
	Vector
	RowVector
	Matrix
	Complex
	ComplexVector
	ComplexRowVector
	ComplexMatrix
	Tuple
	Function // a function that is passed by name
)

var kindNames = [...]string{
	"void", "int", "real", "vector", "row_vector", "matrix",
	"complex", "complex_vector", "complex_row_vector", "complex_matrix", "tuple", "function",
}

// String spells the kind as a program does.
func (k Kind) String() string { return kindNames[k] }

// Rank returns the number of indexes that a value of the kind takes.
func (k Kind) Rank() int {
	switch k {
	case Vector, RowVector, ComplexVector, ComplexRowVector:
		return 1
	case Matrix, ComplexMatrix:
		return 2
	default:
		return 0
	}
}

// Type is an array of so many dimensions, perhaps none, of one kind.
type Type struct {
	Kind   Kind
	Dims   int
	Fields []Type // of a tuple
}

// Rank returns the number of indexes that the type takes: the array's, and then the kind's.
func (t Type) Rank() int { return t.Dims + t.Kind.Rank() }

// IsScalar reports whether the type is int or real.
func (t Type) IsScalar() bool { return t.Dims == 0 && (t.Kind == Int || t.Kind == Real) }

// Equal reports whether two types are the same.
func (t Type) Equal(u Type) bool {
	return t.Kind == u.Kind && t.Dims == u.Dims && slices.EqualFunc(t.Fields, u.Fields, Type.Equal)
}

// String spells the type as a function's argument does.
func (t Type) String() string {
	name := t.Kind.String()
	if t.Kind == Tuple {
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = field.String()
		}
		name += "(" + strings.Join(fields, ", ") + ")"
	}
	if t.Dims == 0 {
		return name
	}
	return "array[" + strings.Repeat(",", t.Dims-1) + "] " + name
}

// Param is an argument of a function.
type Param struct {
	Type
	DataOnly bool
}

// Signature is one overload of a function.
type Signature struct {
	Params []Param
	Result Type
}
