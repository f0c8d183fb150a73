package scalar_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/scalar"
)

func ExampleRun() {
	registers := []float64{2, 3, 4, 0}
	scalar.Run([]scalar.Instruction{
		{Op: scalar.MulAdd, Dst: 3, A: 0, B: 1, C: 2},
		{Op: scalar.Div, Dst: 3, A: 3, B: 2},
	}, registers)
	fmt.Println(registers[3])
	// Output: 2.5
}
