package special_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/special"
)

func Example() {
	// The chance that a Gamma(3, 1) variable exceeds 1000 underflows, but its log does not.
	fmt.Printf("%.6f\n", special.LogGammaQ(nil, 3, 1000)[0])
	// Output: -986.875637
}
