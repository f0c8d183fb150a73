package predict_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
)

func ExamplePrior() {
	m := model.New()
	rate := m.Param("rate", dist.Gamma(6, 2))
	m.Observe("count", dist.Poisson(rate), make([]float64, 10)) // only the length matters

	tr, err := predict.Prior(context.Background(), m, predict.Options{})
	if err != nil {
		log.Fatal(err)
	}
	counts, _ := tr.Values("count[0]")
	fmt.Printf("the prior expects a count of about %.0f\n", stat.Mean(counts, nil))
	// Output: the prior expects a count of about 3
}
