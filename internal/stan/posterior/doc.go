// Package posterior makes a model of a checked Stan program and its data.
//
// The data blocks are run, and the others are recorded. Densities of whole parameters become their
// priors, and densities of data become observations, so the engine sees the structure that a Go author
// would have declared. A block that cannot be recorded is interpreted at each point instead.
package posterior
