package value_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func ExampleValue_At() {
	matrix := value.New(2, 3)
	matrix.At(1).Cells[0] = value.Reference(7)
	fmt.Println(value.AllKnown(matrix.At(0).Cells), value.AllKnown(matrix.Cells), value.Address(matrix.Cells[3]))
	// Output: true false 7
}
