// Package evidence estimates a model's marginal likelihood from its posterior draws, by bridge
// sampling, and compares models by Bayes factors.
//
// The evidence is the density of the observed responses before any were seen, so it depends on
// every constant of the prior and the likelihood. [Bridge] refuses a model in which one is missing.
package evidence
