package ode_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/ode"
)

// An amount halves every two hours, and is topped up at hour 4.
func Example() {
	const rate = 0.34657359 // log(2)/2
	amount := ode.System{
		Rate:    func(_, y ode.Expr, _ ...ode.Expr) ode.Expr { return y.Scale(-rate) },
		Initial: autodiff.Const(100),
		Doses:   []ode.Dose{{Time: autodiff.Const(4), Amount: autodiff.Const(55)}},
	}.Solve(autodiff.Const([]float64{2, 4, 6}))
	values, err := amount.Eval()
	fmt.Printf("%.3f %v\n", values, err)
	// Output: [50.000 25.000 40.000] <nil>
}
