// Package autodiff differentiates expressions of scalars, vectors, matrices and arrays.
//
// Build an [Expr] from [Input] and [Const] leaves, [Compile] it once, and give
// each goroutine an [Evaluator]. Compiling simplifies the graph, folds data
// away where that is exact, and lays the forward and reverse sweeps out as one
// flat program, so that a gradient allocates nothing.
//
// A scalar combines with any shape. Values whose axes have names, from [Expr.On] or
// a model's dimensions, combine by name: geo × week with week × channel gives
// geo × week × channel. Any other two shapes must be equal, or be made so by a call such
// as [Expr.ExpandRows]. Indexes count from 0, and flat slices hold matrices and arrays
// row by row, with the last axis varying fastest.
//
// Building returns no errors. An expression keeps its first mistake, with the
// file and line that made it, and [Expr.Err] or [Compile] returns it.
// Expressions are immutable and safe to share between goroutines.
package autodiff
