package vectorise_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/vectorise"
)

func ExampleVectoriser_Join() {
	slope := autodiff.Input("slope")
	lanes := ir.Nodes(slope.Mul(autodiff.Const(2)), slope.Mul(autodiff.Const([]float64{3, 5})))
	joined := vectorise.New().Join(lanes, []int{1, 2})
	fmt.Println(joined.Op, joined.Args[0].Name(), joined.Args[1].Known())
	// Output: Mul slope [2 3 5]
}
