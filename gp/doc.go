// Package gp puts Gaussian processes in a model.
//
// Build a [Kernel] and give it to a [Process]. Use [Process.Marginal] when the
// responses are the process plus Normal noise, and [Process.Latent] under any
// other likelihood. Both return a [Conditional], which predicts at new points.
//
// Points are a vector, or a matrix with a row for each point. They may depend on
// parameters; when they are data, their distances are computed once, at compile
// time. Everything follows a model to data of other lengths.
//
// A gradient factorises one matrix, so for n points its time grows as n³ and its
// memory as n². [Process.HilbertSpace] is an approximation whose time grows as n.
// Mistakes are kept in the expressions, as in package autodiff.
package gp
