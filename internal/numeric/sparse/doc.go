// Package sparse factorises symmetric positive definite matrices of one sparse pattern, again and
// again, and differentiates through the Cholesky factor.
//
// [Analyse] does once all that depends on the pattern alone. Its [Plan] is read-only, so goroutines may
// share it. A [Factor] owns the memory for one matrix, and none of its methods allocates.
//
// The order is by minimum degree. Counted work then cuts the factor into blocks of three kinds: batches
// of like columns side by side in vectors, dense supernodes, and single columns in scalar code.
//
// No library serves. Gonum factorises dense and banded matrices only, github.com/james-bowman/sparse
// neither orders nor keeps an analysis, and github.com/go-sparse/sparse takes a column at a time. None
// gives the selected inverse or the pullback, which is most of a gradient's work and must share the
// factor's layout to be fast.
package sparse
