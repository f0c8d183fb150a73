package verdict_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/inference/verdict"
)

func Example() {
	for _, draws := range []int{100, 1000, 10_000} {
		fmt.Println(draws, verdict.MostRHat(draws), verdict.LeastESS(4, draws))
	}
	// Output:
	// 100 1.1 10
	// 1000 1.05 100
	// 10000 1.05 100
}
