package cluster_test

import (
	"context"
	"fmt"
	"log"
	"maps"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/cluster"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// A whole worker.
func ExampleCluster_Serve() {
	m := model.New()
	m.Observe("sold", dist.Poisson(m.Param("rate", dist.Exponential(0.1))), []float64{0})

	c, err := cluster.Dial(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(c.Serve(context.Background(), "sales", batch.Rebind(m)))
}

func ExampleCluster_Run() {
	c, err := cluster.Dial(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	stores := map[string]batch.Data{
		"Kyoto": {Values: map[string]any{"sold": []int{9, 12, 7, 10}}},
		"Nara":  {Values: map[string]any{"sold": []int{2, 4, 4}}},
	}
	results, err := c.Run(context.Background(), cluster.Named("sales"), maps.All(stores), "fits", batch.Options{})
	for _, r := range results {
		fmt.Println(r.Key, r.Summary)
	}
	fmt.Println(err)
}

func ExampleStatus() {
	fmt.Println(cluster.Status{Running: true, Workers: 2, Progress: batch.Progress{Total: 500, Done: 120, Failed: 1}})
	// Output: running, workers: 2; 120 of 500 fits done, 1 failed
}
