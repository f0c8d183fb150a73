package stan_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/stan"
)

func ExampleParseData() {
	data, _ := stan.ParseData("data.json", []byte(`{"N": 2, "X": [[1, 0.5], [1, NaN]]}`))
	fmt.Println(data["N"].(int), data["X"].([][]float64))
	_, err := stan.ParseData("data.json", []byte(`{"X": [[1, 0.5], [1]]}`))
	fmt.Println(err)
	// Output:
	// 2 [[1 0.5] [1 NaN]]
	// stan: data.json, line 1, in X: the array is ragged: a row of length 1 follows one of length 2
}
