package cmdstan_test

import (
	"context"
	"os"

	"github.com/kurumi-mcmc/kurumi/internal/app/cmdstan"
)

func ExampleCargo_Run() {
	program := cmdstan.Cargo{Name: "coin_model", Source: "parameters { real<lower=0, upper=1> p; }"}
	program.Run(context.Background(), []string{"sample", "algorithm=hmc", "engine=static"}, os.Stdout, os.Stdout)
	// Output: Error: engine=static is not supported by Kurumi: use nuts
}
