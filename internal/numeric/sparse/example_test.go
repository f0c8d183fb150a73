package sparse_test

import (
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/sparse"
)

func Example() {
	// H = [2 1; 1 2]
	plan := sparse.Analyse(2, []int32{1}, []int32{0}, nil, math.Inf(1))
	factor := plan.NewFactor()
	h := factor.Matrix()
	h[plan.Slot(0, 0)] = 2
	h[plan.Slot(1, 1)] = 2
	h[plan.Slot(0, 1)] = 1
	halfLogDet, _ := factor.Factorise()
	fmt.Printf("determinant %.3f\n", math.Exp(2*halfLogDet))

	// The derivative of log det H is the inverse.
	fmt.Printf("inverse[0,0] %.3f\n", factor.Pullback(2, nil, nil)[plan.Slot(0, 0)])
	// Output:
	// determinant 3.000
	// inverse[0,0] 0.667
}
