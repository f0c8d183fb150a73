package panics_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/panics"
)

func ExampleCatch() {
	run := func() (err error) {
		defer panics.Catch(&err)
		panic("broken")
	}
	fmt.Println(run())
	// Output: panic: broken
}
