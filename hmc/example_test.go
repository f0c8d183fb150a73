package hmc_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/hmc"
)

// ridge is a normal density with sds of 100 and a correlation of 0.9999.
type ridge struct{}

func (ridge) LogDensityGradient(x, gradient []float64) float64 {
	const correlation, precision = 0.9999, 1e-4 / (1 - 0.9999*0.9999)
	gradient[0] = precision * (correlation*x[1] - x[0])
	gradient[1] = precision * (correlation*x[0] - x[1])
	return (x[0]*gradient[0] + x[1]*gradient[1]) / 2
}

func Example() {
	chain, err := hmc.NewChain(ridge{}, []float64{1, -1}, 1, 0, hmc.Config{})
	for err == nil && chain.Warming() {
		_, err = chain.Next()
	}
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(chain.State().Tuning.Metric.Kind)
	// Output: dense
}
