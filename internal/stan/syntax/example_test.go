package syntax_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
)

func ExampleParse() {
	_, err := syntax.Parse("coin.stan", "data {\n  int N\n  array[N] int y;\n}", nil)
	fmt.Println(err)
	// Output:
	// coin.stan:2:8: expected ";" after the declaration, found "array"
	//   2 |   int N
	//     |        ^
}
