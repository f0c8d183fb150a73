package hypothesis_test

import (
	"fmt"
	"log"

	"github.com/kurumi-mcmc/kurumi/hypothesis"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func ExampleTest() {
	tr, err := trace.FromChains(map[string][][]float64{
		"season[spring]": {{1, 2, 3, 2}},
		"season[winter]": {{4, 1, 5, 6}},
	})
	if err != nil {
		log.Fatal(err)
	}
	results, err := hypothesis.Test(tr, "season[winter] > season[spring]", 0.94)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0])
	// Output: season[winter] > season[spring]: 2.00 (-1.00 to 4.00), probability 0.750
}
