package calibrate_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/kurumi-mcmc/kurumi/calibrate"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

func ExampleRun() {
	m := model.New()
	rate := m.Param("rate", dist.Gamma(2, 1))
	m.Observe("visits", dist.Poisson(rate), make([]float64, 7)) // only the length matters

	result, err := calibrate.Run(context.Background(), m, calibrate.Options{Replications: 50})
	fmt.Println(result.Quantities[0], err)
	// Output: rate is calibrated <nil>
}

// A model with a transform of its own is tested against a plain spelling.
func ExampleRun_simulator() {
	plain := model.New()
	plain.Param("rate", dist.Gamma(2, 1))

	mine := model.New()
	rate := mine.Derived("rate", mine.Param("log_rate", dist.Flat()).Exp())
	mine.AddLogPrior("prior", dist.Gamma(2, 1).LogDensity(rate)) // without the Jacobian

	result, err := calibrate.Run(context.Background(), mine, calibrate.Options{Replications: 60, Simulator: plain})
	fmt.Println(errors.Is(err, calibrate.ErrMiscalibrated))
	for _, q := range result.Faults() {
		fmt.Println(q.Name, "is", q.Fault)
	}
	// Output:
	// true
	// rate is too low
}
