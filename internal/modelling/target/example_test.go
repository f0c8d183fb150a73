package target_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
)

func ExampleCompile() {
	rate := target.Site{Kind: target.Parameter, Name: "rate", Value: autodiff.Input("rate"), Dist: dist.Exponential(2)}
	posterior, err := target.Compile([]target.Site{rate}, target.Plain)
	if err != nil {
		fmt.Println(err)
		return
	}
	// The coordinate is log rate, so the density at 0 is 2·exp(−2), with the Jacobian 1.
	gradient := make([]float64, posterior.Dim())
	fmt.Printf("%.4f %v\n", posterior.NewEvaluator().LogDensityGradient([]float64{0}, gradient), gradient)
	// Output: -1.3069 [-1]
}
