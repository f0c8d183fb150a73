// Package graph is the compiler's view of an expression: a graph of flat
// float64 vectors whose lengths and data are known.
//
// Nodes are made only through a [Graph], which shares equal ones, computes
// those that depend on no input, and applies algebraic identities as it goes.
// [Graph.Gradient] adds the reverse sweep as more nodes of the same graph, so
// derivatives are simplified and scheduled like everything else.
//
// A scalar is a vector of length 1 and a matrix is stored by columns. Callers
// have checked all shapes.
package graph
