package tracetest_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/testing/tracetest"
)

func ExampleValue() {
	fmt.Printf("%.2f\n", tracetest.Value(2, 17, 5))
	// Output: 2017005.33
}
