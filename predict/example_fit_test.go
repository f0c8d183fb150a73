package predict_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
)

func ExampleFit_Predict() {
	m := model.New()
	x := m.Data("x", []float64{1, 2, 3, 4})
	m.Observe("y", dist.Normal(m.Param("slope", dist.Flat()).Mul(x), 1), []float64{3, 6, 9, 12})

	ctx := context.Background()
	tr, err := mcmc.Sample(ctx, m, mcmc.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fit, err := predict.NewFit(m, tr)
	if err != nil {
		log.Fatal(err)
	}
	prediction, err := fit.Predict(predict.Options{}, model.Set("x", []float64{6}))
	if err != nil {
		log.Fatal(err)
	}
	rows, err := prediction.Intervals(ctx, "y", 0.94)
	if err != nil {
		log.Fatal(err)
	}
	y := rows[0]
	fmt.Printf("the line is at %.0f, between %.0f and %.0f\n", y.Mean, y.MeanLow, y.MeanHigh)
	fmt.Printf("a new point falls between %.0f and %.0f\n", y.Low, y.High)
	// Output:
	// the line is at 18, between 16 and 20
	// a new point falls between 15 and 21
}
