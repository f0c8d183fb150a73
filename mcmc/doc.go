// Package mcmc draws from a model's posterior.
//
// [Sample] finds starting points, warms chains up, runs them on every core and
// checks the result. It returns the draws it has together with any error, and
// draws that are plainly unfit for use come with [ErrUnreliable], so a nil
// error is the one thing to test.
//
// The draws depend only on the model, its data and the [Options] other than
// Workers and Progress.
package mcmc
