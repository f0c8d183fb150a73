package seeded_test

import (
	"fmt"

	"pgregory.net/rapid"

	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
)

// A test would pass this generator to rapid.Check, and see the same cases on every run.
func Example() {
	fmt.Println(rapid.IntRange(7, 7).Example())
	// Output: 7
}
