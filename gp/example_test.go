package gp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/gp"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

// Counts whose log rate varies smoothly.
func ExampleProcess_Latent() {
	m := model.New()
	x := m.Data("x", []float64{0, 2, 4, 6, 8})
	kernel := gp.SquaredExponential(m.Param("alpha", dist.HalfNormal(2)), m.Param("rho", dist.Gamma(25, 8)))
	f := gp.Process{Kernel: kernel}.Latent(m, "z", x)
	m.Observe("count", dist.PoissonLog(f.Values), []float64{1, 3, 9, 4, 0})

	tr, err := mcmc.Sample(context.Background(), m, mcmc.Options{TargetAccept: 0.9})
	if err != nil {
		log.Fatal(err)
	}
	for _, v := range tr.Variables() {
		fmt.Println(v.Name, v.Size())
	}
	// Output:
	// alpha 1
	// rho 1
	// z 5
}

// With a fixed kernel, a prediction is a constant and needs no fit.
func ExampleConditional_Predict() {
	m := model.New()
	process := gp.Process{Kernel: gp.Matern52(1, 2)}
	f := process.Marginal(m, "y", m.Data("x", []float64{0}), autodiff.Const(1), []float64{3})

	next := f.Predict(autodiff.Const([]float64{0, 100}))
	mean, _ := next.Mean.Eval()
	variance, _ := next.Variance.Eval()
	fmt.Printf("%.2f %.2f\n", mean, variance)
	// Output: [1.50 0.00] [0.50 1.00]
}
