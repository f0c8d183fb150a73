package interpret_test

import (
	"fmt"
	"os"

	"github.com/kurumi-mcmc/kurumi/internal/stan/check"
	"github.com/kurumi-mcmc/kurumi/internal/stan/eager"
	"github.com/kurumi-mcmc/kurumi/internal/stan/interpret"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
)

func Example() {
	program, _ := syntax.Parse("halves.stan", `transformed data {
  array[2] int halves = {7 %/% 2, -7 %/% 2};
  print("halves = ", halves);
  print(halves[3]);
}`, nil)
	_ = check.Program(program)
	in := interpret.New(program, os.Stdout)
	_, err := in.With(eager.New(0), func() { in.Run(syntax.TransformedData) })
	fmt.Println(err)
	// Output:
	// halves = [3,-3]
	// halves.stan:4:9: the index is 3, which is out of range: halves has size 2
	//   4 |   print(halves[3]);
	//     |         ^
}
