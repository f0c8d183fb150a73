package lower_test

import (
	"fmt"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/lower"
)

func Example() {
	matrix := ir.Of(ad.Const([]int{1, 2, 3, 4, 5, 6}).Reshape(2, 3))
	l := lower.New(graph.New(), nil)
	fmt.Println(l.Lower(matrix).Values(), l.ByRows(matrix).Values(), l.Err)
	// Output: [1 4 2 5 3 6] [1 2 3 4 5 6] <nil>
}
