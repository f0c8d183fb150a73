// Package lbfgs maximises a log density by the limited-memory BFGS method (Nocedal and Wright,
// Numerical Optimization, chapters 3 and 7). It takes one step at a time, and leaves the choice of
// coordinates and of when to stop to its caller. Steps allocate nothing.
package lbfgs
