// Eightschools estimates the effect of coaching on test scores in eight schools. Each school's own
// estimate is noisy, so a hierarchy pulls it towards the others, by as much as the data suggest.
//
// The data are from Rubin (1981), "Estimation in parallel randomized experiments".
//
//	go run ./examples/eightschools
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

var (
	names          = []string{"A", "B", "C", "D", "E", "F", "G", "H"}
	estimates      = []float64{28, 8, -3, 7, -1, 1, 18, 12}
	standardErrors = []float64{15, 10, 16, 11, 9, 11, 10, 18}
)

func eightSchools() *model.Model {
	m := model.New()
	school := m.Dim("school", names)
	mu := m.Param("mu", dist.Normal(0, 5))    // the mean effect
	tau := m.Param("tau", dist.HalfCauchy(5)) // how much the schools differ

	// There is no need for a non-centred form: the effects are integrated out, and then drawn exactly.
	effect := m.Param("effect", dist.Normal(mu, tau), school)

	m.Observe("estimate", dist.Normal(effect, m.Data("standard_error", standardErrors)), estimates, school)
	return m
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer) error {
	tr, err := mcmc.Sample(ctx, eightSchools(), mcmc.Options{})
	if err != nil {
		return err
	}
	summary := diagnostics.Summarize(tr)
	fmt.Fprintln(w, summary)

	fmt.Fprintf(w, "\n%-6s %10s %16s\n", "school", "on its own", "partially pooled")
	for i, name := range names {
		effect, err := summary.Row("effect[" + name + "]")
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%-6s %5.0f ± %2.0f %10.1f ± %3.1f\n", name, estimates[i], standardErrors[i], effect.Mean, effect.SD)
	}
	return nil
}
