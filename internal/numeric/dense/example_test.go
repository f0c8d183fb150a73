package dense_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/dense"
)

func Example() {
	l := make([]float64, 4)
	dense.NewCholesky(2).Factorise(l, []float64{4, 2, 2, 17})
	fmt.Println(l)
	// Output: [2 1 0 4]
}
