package library_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/stan/eager"
	"github.com/kurumi-mcmc/kurumi/internal/stan/library"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func ExampleBind() {
	signature := library.Signatures("softmax")[0]
	softmax := library.Bind("softmax", signature, nil)
	fmt.Printf("%v: %.2f\n", signature.Result, softmax(eager.New(0), []value.Value{value.Vector([]float64{1, 1, 1, 1})}).Cells)
	// Output: vector: [0.25 0.25 0.25 0.25]
}
