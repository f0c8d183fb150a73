package improper_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/improper"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/lbfgs"
)

func atOrigin(dim int, f func(x, gradient []float64) float64) *lbfgs.Cursor {
	c := &lbfgs.Cursor{LogDensity: f, At: lbfgs.NewPoint(dim), Trial: lbfgs.NewPoint(dim)}
	c.Evaluate(&c.At)
	return c
}

// sum is a standard normal in x[0] + x[1], with a prior of the given precision on x[0].
func sum(precision float64) *lbfgs.Cursor {
	return atOrigin(2, func(x, gradient []float64) float64 {
		total := x[0] + x[1]
		gradient[0] = -total - precision*x[0]
		gradient[1] = -total
		return -(total*total + precision*x[0]*x[0]) / 2
	})
}

func Example() {
	way := []float64{3, -2}
	found := improper.Ridge(sum(0), way, []float64{1, 1}, 1e13, 0.5)
	fmt.Printf("%v %.3f\n", found, way)
	// Output: true [0.707 -0.707]
}
