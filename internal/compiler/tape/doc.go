// Package tape lays a graph out as a flat, read-only program and runs it.
//
// Compiling picks a kernel for each node, orders the work into stages, and
// gives every value its place. A stage is scalar code and whole-array routines,
// then one loop for each vector length. A loop takes a tile of rows through all
// of its kernels, forward and reverse sweep alike, before it goes on to the
// next, so that intermediate values never leave the first-level cache.
package tape
