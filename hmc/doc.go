// Package hmc runs one chain of Hamiltonian Monte Carlo on a log density with a
// gradient. Most programs use it through package mcmc.
//
// A [Chain] tunes itself during warm-up and then makes exact draws. Warm-up
// walks in from the start, fits a [Metric] to the draws and their gradients,
// and finds a step size. It serves any [Kernel]: [Static] here, or the tree of
// package nuts. Between iterations a chain is plain data, a [State], from which
// it resumes exactly.
package hmc
