// Package mctest decides whether draws agree with known answers "within Monte
// Carlo error", for tests and benchmarks.
//
// A comparison passes if |difference| / sqrt(mcse² + reference mcse²) is under
// the normal bound for a family-wise error of 0.001, shared among all the
// comparisons of a [Family] (Bonferroni). Every quantity must also have bulk and
// tail effective sample sizes of at least 200, so that its MCSE can be trusted.
package mctest
