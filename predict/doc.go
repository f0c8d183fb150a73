// Package predict simulates from a model.
//
// [Prior] draws parameters from their priors and then data from the likelihoods.
// It shows what a model believes before it has seen any responses, and makes
// data with known parameters to test a fit on.
package predict
