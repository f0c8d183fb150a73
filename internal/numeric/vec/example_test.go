package vec_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// The log likelihood of a logistic regression, and its gradient.
func Example() {
	const rows = 3
	x := []float64{1, 1, 1, -1, 0, 2} // two columns
	y := []float64{0, 1, 1}
	weights := []float64{0.5, 1}

	logit, residual, gradient := vec.Aligned(rows), vec.Aligned(rows), vec.Aligned(len(weights))
	vec.MatVec(logit, x, rows, weights)
	logLikelihood := vec.Dot(y, logit) - vec.SoftplusSum(residual, logit)
	vec.Sub(residual, y, residual)
	vec.MatTVecAdd(gradient, x, rows, residual)

	fmt.Printf("%.4f %.4f\n", logLikelihood, gradient)
	// Output: -1.0270 [0.0759 0.5293]
}
