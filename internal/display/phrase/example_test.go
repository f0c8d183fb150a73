package phrase_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
)

func Example() {
	var unmixed phrase.Suspects
	unmixed.AddWithDetail("mu", 1.31, "1.31")
	unmixed.AddWithDetail("tau", 1.52, "1.52")
	fmt.Println(unmixed.List())
	fmt.Println(phrase.DescribeShare(12, 4000))
	// Output:
	// tau (1.52) and mu (1.31)
	// 12 of 4,000 draws (0.30%)
}
