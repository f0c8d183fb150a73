package batch_test

import (
	"context"
	"fmt"
	"log"
	"maps"
	"os"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

func ExampleRun() {
	m := model.New()
	m.Observe("sold", dist.Poisson(m.Param("rate", dist.Exponential(0.1))), []float64{0})
	stores := map[string]batch.Data{
		"Kyoto": {Values: map[string]any{"sold": []int{9, 12, 7, 12}}},
		"Nara":  {Values: map[string]any{"sold": []int{2, 3, 3}}},
		"Uji":   {Values: map[string]any{"sold": []int{3, -1}}},
	}
	dir, err := os.MkdirTemp("", "fits")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	results, _ := batch.Run(context.Background(), batch.Rebind(m), maps.All(stores), dir, batch.Options{})
	for _, r := range results {
		if r.Err != nil {
			fmt.Println(r.Key, "failed")
			continue
		}
		rate, _ := r.Summary.Row("rate")
		fmt.Printf("%s %.0f\n", r.Key, rate.Mean)
	}
	// Output:
	// Kyoto 10
	// Nara 3
	// Uji failed
}
