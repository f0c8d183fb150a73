// Package check resolves the names, types and overloads of a Stan program, and applies the rules on
// what each block and function may do.
//
// It accepts a few programs that stanc does not, where their meaning is plain: any integer counts as
// data, an array of integers may bound one of reals, and a truncation needs only the tail that it uses.
//
// Two things that it lets through, as stanc does, are left to whatever runs the program. A variable is
// in scope in its own initial value. A loop whose body always returns counts as returning, so a function
// may reach its end without a value.
package check
