package caller_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/caller"
)

func ExampleErrorf() {
	first := caller.Errorf("lengths %d and %d differ", 3, 4)
	fmt.Println(caller.Errorf("observation %q: %w", "y", first))
	// Output: example_test.go:10: observation "y": lengths 3 and 4 differ
}
