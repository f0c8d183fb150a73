package draws_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
)

func ExampleUnwrap() {
	angles := []float64{3, -3.1}
	mean := draws.Unwrap(angles)
	fmt.Printf("%.2f %.2f\n", mean, angles)
	// Output: 3.09 [3.00 3.18]
}
