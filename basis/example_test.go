package basis_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/basis"
)

func ExampleBSpline() {
	columns := basis.BSpline(autodiff.Const([]float64{1.5}), []float64{0, 1, 2, 3}, 2)
	values, _ := columns.Eval()
	fmt.Printf("%.3f\n", values)
	// Output: [0.000 0.125 0.750 0.125 0.000]
}
