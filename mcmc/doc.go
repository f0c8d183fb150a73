// Package mcmc draws from a model's posterior.
//
// [Sample] finds starting points, warms chains up, runs them on every core and
// checks the result. It returns the draws it has together with any error, and
// draws that are plainly unfit for use come with [ErrUnreliable], so a nil
// error is the one thing to test.
//
// [SampleTo] streams the draws to disk instead, with checkpoints from which
// [Resume] goes on after a cancel or a crash.
//
// The draws depend only on the model, its data and the [Options] other than
// Workers, Progress and Store. Only TimeBudget makes their number depend on the clock.
package mcmc
