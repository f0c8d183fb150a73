package autodiff

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/graph"
)

// MarkovLogSum returns the log likelihood of a hidden Markov model, with its K
// states summed out. initial holds the probabilities of the first state,
// transition[j, k] the probability of going from j to k, and logEmission[t, k]
// the log density of observation t in state k.
func MarkovLogSum(initial, transition, logEmission Expr) Expr {
	return markov("MarkovLogSum", false, initial, transition, logEmission)
}

// MarkovPosterior returns, for the arguments of [MarkovLogSum], the probability
// of each state at each step given all observations. It is for recording, and
// has no gradient.
func MarkovPosterior(initial, transition, logEmission Expr) Expr {
	return markov("MarkovPosterior", true, initial, transition, logEmission)
}

func markov(name string, wantPosterior bool, args ...Expr) Expr {
	return derive(name, func(args []Expr) (form, error) {
		initial, transition, emission := args[0].shape(), args[1].shape(), args[2].shape()
		if k := initial.rows(); len(initial) != 1 || k == 0 || !transition.Equal(Shape{k, k}) || !emission.Equal(Shape{emission.rows(), k}) {
			return form{}, fmt.Errorf("needs a vector of K, a K×K matrix and a matrix of K columns, not %v, %v and %v",
				initial, transition, emission)
		}
		f := form{lower: func(c *compiler, args []*graph.Node) *graph.Node {
			logSum, posterior := c.Markov(args[0], args[1], args[2])
			if wantPosterior {
				if !posterior.Fixed() {
					c.noGradient = name
				}
				return posterior
			}
			return logSum
		}}
		if wantPosterior {
			f.dims = emission
		}
		return f, nil
	}, args...)
}
