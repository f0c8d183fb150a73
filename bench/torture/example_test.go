package torture_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kurumi-mcmc/kurumi/bench/torture"
)

func Example() {
	targets, err := torture.Choose("mixed_units")
	if err != nil {
		log.Fatal(err)
	}
	fit, err := targets[0].Fit(context.Background(), 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %s, wrong = %v\n", fit.Target, fit.Verdict, fit.Wrong)
	// Output: mixed_units: silent, wrong = false
}
