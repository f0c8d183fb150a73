// Package mixing computes the figures of one series of draws: moments and their errors,
// the narrowest interval, and rank-normalised split R-hat and effective sample sizes.
package mixing
