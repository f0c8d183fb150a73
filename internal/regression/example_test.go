package regression_test

import (
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/regression"
	"github.com/kurumi-mcmc/kurumi/table"
)

func ExampleDescribe() {
	rows, _ := table.New(table.Numbers("y", []float64{1, 3, math.NaN(), 2}))
	r, _ := formula.Build(rows, "y ~ 1", formula.Options{DropMissing: true})
	fmt.Println(regression.Describe(r, "a slice").Findings)
	// Output: [Left out 1 of 4 rows for a missing value.]
}
