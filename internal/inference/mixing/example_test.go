package mixing_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
)

func Example() {
	analyser := mixing.NewAnalyser(mixing.NewPlan([]int{4, 4}))
	figures := analyser.Describe([]float64{1, 2, 3, 4, 11, 12, 13, 14})
	fmt.Println(figures.Mean, figures.RHat > 2)
	// Output: 7.5 true
}
