package psis_test

import (
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/inference/psis"
)

// Weights u^−0.8, for a uniform u, have a Pareto tail of shape 0.8.
func Example() {
	inverses := make([]float64, 10_000)
	for i := range inverses {
		inverses[i] = 0.8 * math.Log((float64(i)+0.5)/10_000)
	}
	_, k := psis.NewSmoother(len(inverses), 1).Weights(inverses)
	fmt.Printf("k is %.1f, and should be at most %.1f\n", k, psis.GoodK(len(inverses)))
	// Output: k is 0.8, and should be at most 0.7
}
