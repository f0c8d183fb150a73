package mcmc_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

func ExampleSample() {
	m := model.New()
	x := m.Data("x", []float64{-3, -2, -1, 0, 1, 2, 3})
	intercept := m.Param("intercept", dist.Flat())
	slope := m.Param("slope", dist.Flat())
	sigma := m.Param("sigma", dist.HalfNormal(1))
	m.Observe("y", dist.Normal(intercept.Add(slope.Mul(x)), sigma), []float64{-5.1, -2.9, -1, 1.1, 2.9, 5.1, 6.9})

	tr, err := mcmc.Sample(context.Background(), m, mcmc.Options{Seed: 1})
	if err != nil {
		fmt.Println(err)
		return
	}
	slopes, _ := tr.Values("slope")
	fmt.Printf("%d draws, slope %.1f\n", len(slopes), stat.Mean(slopes, nil))
	// Output: 4000 draws, slope 2.0
}

func ExampleSampleFunc() {
	// A normal density with mean 3 and sd 1/2.
	logDensity := func(x, gradient []float64) float64 {
		gradient[0] = -4 * (x[0] - 3)
		return -2 * (x[0] - 3) * (x[0] - 3)
	}
	tr, err := mcmc.SampleFunc(context.Background(), 1, logDensity, mcmc.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	draws, _ := tr.Values("x[0]")
	fmt.Printf("mean %.1f, sd %.1f\n", stat.Mean(draws, nil), stat.StdDev(draws, nil))
	// Output: mean 3.0, sd 0.5
}

func ExampleSampleTo() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "fit.zarr")

	m := model.New()
	m.Observe("y", dist.Normal(m.Param("mean", dist.Normal(0, 10)), 1), []float64{4.8, 5.3, 4.9})
	s, err := mcmc.SampleTo(context.Background(), m, path, mcmc.Options{Chains: 2, Draws: 500})
	fmt.Println(s.Lengths(), err)

	// The same call goes on after a cancel or a crash.
	s, err = mcmc.Resume(context.Background(), m, path, mcmc.Options{Chains: 2, Draws: 800})
	fmt.Println(s.Lengths(), err)
	// Output:
	// [500 500] <nil>
	// [800 800] <nil>
}
