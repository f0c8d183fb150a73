package autodiff_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

func Example() {
	x, y := autodiff.Input("x"), autodiff.Input("y")
	rosenbrock := x.Shift(-1).Square().Add(y.Sub(x.Square()).Square().Scale(100))

	program, err := autodiff.Compile(rosenbrock, x, y)
	if err != nil {
		fmt.Println(err)
		return
	}
	gradient := make([]float64, 2)
	value := program.NewEvaluator().Gradient([]float64{2, 3}, gradient)
	fmt.Println(value, gradient)
	// Output: 101 [802 -200]
}

// The value and the gradient are found in one pass over the rows.
func ExampleProgram_String() {
	slope := autodiff.Input("slope")
	loss := autodiff.Const([]float64{-1, 0.5, 2}).Mul(slope).Softplus().Sum()
	program, _ := autodiff.Compile(loss, slope)
	fmt.Print(program)
	// Output:
	// for 3 rows:
	//   t0 = scale x[0], data[3]
	//   t1, v2[1] = softplussum t0
	//   v2[0] = dot data[3], t1
	// return v2
}

func ExampleScan() {
	rate := autodiff.Const(0.5)
	smoothed := autodiff.Scan(func(level autodiff.Expr, x ...autodiff.Expr) autodiff.Expr {
		return level.Add(rate.Mul(x[0].Sub(level)))
	}, autodiff.Const(0), autodiff.Const([]float64{8, 8, 2}))
	fmt.Println(smoothed.Eval())
	// Output: [4 6 4] <nil>
}

func ExampleExpr_On() {
	const geo, channel = autodiff.Named("geo"), autodiff.Named("channel")
	people := autodiff.Const([]int{1, 10}).On(geo)
	spend := autodiff.Const([]int{2, 3}).On(channel)

	total := people.Mul(spend)
	byGeo, err := total.SumOver(channel).Eval()
	fmt.Println(total.Dims(), byGeo, err)
	// Output: [geo channel] [5 50] <nil>
}
