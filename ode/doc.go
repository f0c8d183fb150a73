// Package ode solves ordinary differential equations inside a model, with control of the error.
//
// The right-hand side is an [autodiff.Expr], and so is the solution, which has a gradient by
// everything that went into it. A [System] may be stiff, may take doses, and may be solved
// for many subjects at once.
package ode
