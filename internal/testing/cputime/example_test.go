package cputime_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/testing/cputime"
)

func ExampleUsed() {
	start := cputime.Used()
	fmt.Println(cputime.Used() >= start)
	// Output: true
}
