package batchtest_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/testing/batchtest"
)

func ExampleSets() {
	for key, data := range batchtest.Sets(2) {
		fmt.Println(key, len(data.Values["y"].([]float64)))
	}
	// Output:
	// 0 50
	// 1 50
}
