package check_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kurumi-mcmc/kurumi/check"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
)

func Example() {
	m := model.New()
	dose := m.Data("dose", []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10})
	mean := m.Param("a", dist.Normal(0, 20)).Add(m.Param("b", dist.Normal(0, 5)).Mul(dose))
	m.Observe("y", dist.Normal(mean, m.Param("sigma", dist.HalfNormal(10))),
		[]float64{2.1, 3.9, 6.2, 7.8, 10.1, 21.0, 13.8, 16.1, 18.2, 19.9})

	ctx := context.Background()
	draws, err := mcmc.Sample(ctx, m, mcmc.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	fit, err := predict.NewFit(m, draws)
	if err != nil {
		log.Fatal(err)
	}
	result, err := check.Run(ctx, fit, check.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, fault := range result.Observations[0].Faults {
		fmt.Println(fault.Kind, fault.Rows)
	}
	// Output: outliers [5]
}
