// Package predict simulates from a model, before or after it is fitted.
//
// [Prior] draws parameters from their priors and then data from the likelihoods.
// It shows what a model believes before it has seen any responses, and makes
// data with known parameters to test a fit on.
//
// A [Fit] joins a model to its posterior draws, from memory or from a store.
// [Fit.Predict] simulates the fitted rows again, or new rows and groups.
// [Fit.Forecast] carries the model on past its data. [Fit.LogLikelihood] scores
// each row, and [Fit.LOO] cross-validates.
package predict
