package feasible_test

import (
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/feasible"
)

func ExampleRanges() {
	top, y := autodiff.Input("top"), autodiff.Const([]int{12, 70, 33})
	uniform := autodiff.Where(y.LessEq(top), top.Log().Neg(), autodiff.Const(math.Inf(-1)))
	fmt.Println(feasible.Ranges([]autodiff.Expr{uniform}, top))
	// Output: [70] [+Inf]
}
