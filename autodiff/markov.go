package autodiff

import "github.com/kurumi-mcmc/kurumi/internal/compiler/ir"

// MarkovLogSum returns the log likelihood of a hidden Markov model, with its K
// states summed out. initial holds the probabilities of the first state,
// transition[j, k] the probability of going from j to k, and logEmission[t, k]
// the log density of observation t in state k.
func MarkovLogSum(initial, transition, logEmission Expr) Expr {
	return apply(ir.MarkovLogSum, nil, initial, transition, logEmission)
}

// MarkovPosterior returns, for the arguments of [MarkovLogSum], the probability
// of each state at each step given all observations. It is for recording, and
// has no gradient.
func MarkovPosterior(initial, transition, logEmission Expr) Expr {
	return apply(ir.MarkovPosterior, nil, initial, transition, logEmission)
}
