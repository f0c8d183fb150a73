// Package library has Stan's built-in functions: one table gives each its signatures and its implementation.
//
// An implementation moves cells, applies operations on a [value.Machine], or calls other built-in functions.
// Operators are functions too, under Stan's names for them, such as add and elt_multiply.
package library
