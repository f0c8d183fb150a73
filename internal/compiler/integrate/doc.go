// Package integrate solves ordinary differential equations inside a compiled program.
//
// One whole step of a method, with the forward sensitivities and the estimate of its error,
// is written as formulas and compiled to a tape of its own. Zeros of the Jacobian therefore
// cost nothing. A loop runs that tape with a subject in each vector lane, and gives each
// lane its own time and step size.
package integrate
