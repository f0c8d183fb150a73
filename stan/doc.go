// Package stan runs Stan programs as they are, with no C++ compiler.
//
// [Load] or [Parse] a program, and give it data with [Program.Model]. The result is an ordinary
// model, for package mcmc or optimize. Its elements are named as Stan does, from 1: beta[1], Sigma[2,1].
//
// The language is that of Stan 2.39. A program that uses a part which is left out, such as complex
// numbers, is refused with an error that matches [errors.ErrUnsupported].
package stan
