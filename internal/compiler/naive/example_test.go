package naive_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/naive"
)

func ExampleEval() {
	x := autodiff.Input("x", 2)
	fmt.Println(naive.Eval(ir.Of(x.Square().CumSum()), ir.Nodes(x), []float64{3, 4}, []float64{0, 1}))
	// Output: [{9 0} {25 8}]
}
