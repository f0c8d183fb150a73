package optimize_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/optimize"
)

func ExampleMAP() {
	m := model.New()
	mu := m.Param("mu", dist.Flat())
	sigma := m.Param("sigma", dist.HalfNormal(10))
	m.Observe("y", dist.Normal(mu, sigma), []float64{4, 6, 3, 7})

	best, err := optimize.MAP(context.Background(), m, optimize.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(best)
	// Output:
	// mu     5
	// sigma  1.57625
	// log density -10.0492
}

func ExampleLaplace() {
	m := model.New()
	mu := m.Param("mu", dist.Flat())
	m.Observe("y", dist.Normal(mu, 1), []float64{4, 6, 3, 7})

	tr, err := optimize.Laplace(context.Background(), m, optimize.Options{})
	if err != nil {
		log.Fatal(err)
	}
	draws, err := tr.Values("mu")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f ± %.1f\n", stat.Mean(draws, nil), stat.StdDev(draws, nil))
	// Output: 5.0 ± 0.5
}

func ExamplePathfinder() {
	m := model.New()
	m.Observe("calls", dist.Poisson(m.Param("rate", dist.Gamma(2, 1))), []float64{14, 19, 17, 12})
	a, err := optimize.Pathfinder(context.Background(), m, optimize.Options{})
	if err != nil {
		log.Fatal(err)
	}
	rates, _ := a.Draws.Values("rate")
	fmt.Printf("rate %.0f\n", stat.Mean(rates, nil))
	// Output: rate 13
}
