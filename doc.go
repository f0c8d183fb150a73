// Package kurumi is a Bayesian inference engine in pure Go. It exports
// nothing itself: write a model with packages model and dist, fit it with mcmc
// or optimize, and read the result with trace and diagnostics.
package kurumi
