package transition_test

import (
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
)

func ExampleDiverged() {
	fmt.Println(transition.Diverged(-3), transition.Diverged(-2000), transition.Diverged(math.NaN()))
	// Output: false true true
}
