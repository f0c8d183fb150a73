// Package sparse factorises symmetric positive definite matrices of one sparse pattern, again and
// again, and differentiates through the Cholesky factor.
//
// [Analyse] does once all that depends on the pattern alone. Its [Plan] is read-only, so goroutines may
// share it. A [Factor] owns the memory for one matrix, and none of its methods allocates.
package sparse
