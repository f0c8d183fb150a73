package check_test

import (
	"fmt"
	"log"

	"github.com/kurumi-mcmc/kurumi/internal/stan/check"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
)

func ExampleProgram() {
	p, err := syntax.Parse("line.stan", `
data { vector[9] x, y; }
parameters { vector[9] slope; }
model { y ~ normal(slope * x, 1); }`, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(check.Program(p))
	// Output:
	// line.stan:4:26: "*" does not apply to vector and vector
	//   4 | model { y ~ normal(slope * x, 1); }
	//     |                          ^
	// Write .* to multiply element by element, or use dot_product.
}
