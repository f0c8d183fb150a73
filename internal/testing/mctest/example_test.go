package mctest_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
)

func ExampleFamily() {
	var family mctest.Family
	family.Estimate("slope", 2.01, 0.01, 2, 0)
	fmt.Println(family.Err())

	family.Estimate("sigma", 1.25, 0.03, 1, 0.04)
	fmt.Println(family.Err())
	// Output:
	// <nil>
	// sigma is 1.25, want 1: 5.0 standard errors apart, over the bound of 3.5
}
