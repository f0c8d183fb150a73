// Package hmc runs one chain of Hamiltonian Monte Carlo on a log density with a
// gradient. Most programs use it through package mcmc.
//
// A [Chain] has two parts. Its sampler makes exact transitions with a [Kernel],
// which is [Static] here or the tree of package nuts, under a tuning that it
// never changes. Its warm-up is a list of stages that choose that tuning.
// Between iterations a chain is plain data, a [State], from which it resumes
// exactly. docs/sampler.md gives the methods.
package hmc
