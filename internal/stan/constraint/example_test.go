package constraint_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/constraint"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
)

func Example() {
	c := constraint.Constraint{Kind: syntax.Simplex, Shape: []int{4}}
	theta, _ := c.Constrain(autodiff.Const(make([]float64, c.FreeSize())))
	shares, _ := theta.Eval()
	fmt.Printf("%.2f\n", shares)
	fmt.Println(c.Violation("theta", []float64{0.5, 0.5, 0.5, 0}))
	// Output:
	// [0.25 0.25 0.25 0.25]
	// theta is declared simplex, but theta sums to 1.5
}
