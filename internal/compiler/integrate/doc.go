// Package integrate solves ordinary differential equations inside a compiled program.
//
// One whole step of a method, with the forward sensitivities and the estimate of its error,
// is written as formulas and compiled to a program of its own. Zeros of the Jacobian therefore
// cost nothing. A loop runs that program with many subjects in its vector lanes, and gives
// each its own time and step size.
package integrate
