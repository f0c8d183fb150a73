package failure_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
)

func ExampleCatch() {
	run := func() (err error) {
		defer failure.Catch(&err)
		panic("broken")
	}
	fmt.Println(run())
	// Output: panic: broken
}
