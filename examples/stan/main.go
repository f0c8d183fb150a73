// Stan runs a Stan program that is embedded in the binary, on data from Go. It estimates how often
// each of five machines fails, and the chance that it gets through next year. The data are made up.
//
//	go run ./examples/stan
//
// The command fits the same program:
//
//	kurumi sample examples/stan/failures.stan examples/stan/failures.json
package main

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"log"
	"os"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/stan"
	"github.com/kurumi-mcmc/kurumi/trace"
)

//go:embed failures.stan
var source string

var (
	years    = []float64{6, 4.5, 0.5, 3, 1}
	failures = []int{7, 2, 3, 6, 0}
)

func fit(ctx context.Context) (*trace.Trace, error) {
	program, err := stan.Parse("failures.stan", source) // A service would do this once, at start-up.
	if err != nil {
		return nil, err
	}
	m, err := program.Model(map[string]any{"N": len(years), "years": years, "failures": failures})
	if err != nil {
		return nil, err
	}
	return mcmc.Sample(ctx, m, mcmc.Options{})
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer) error {
	tr, err := fit(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "%-7s %10s %16s %20s\n", "machine", "on its own", "partially pooled", "no failure next year")
	for i := range years {
		machine := i + 1 // Stan counts from 1.
		rate, err := tr.Values(fmt.Sprintf("rate[%d]", machine))
		if err != nil {
			return err
		}
		next, err := tr.Values(fmt.Sprintf("next_year[%d]", machine))
		if err != nil {
			return err
		}
		quiet := floats.Count(func(count float64) bool { return count == 0 }, next)
		fmt.Fprintf(w, "%-7d %10.1f %16.1f %19.0f%%\n",
			machine, float64(failures[i])/years[i], stat.Mean(rate, nil), 100*float64(quiet)/float64(len(next)))
	}
	return nil
}
