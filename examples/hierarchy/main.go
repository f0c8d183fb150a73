// Hierarchy regresses rents on floor area, with a level and a slope for each city. A city with few
// flats borrows strength from the others. The data are simulated, so the truth is known.
//
//	go run ./examples/hierarchy
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

func rentModel(data flats) *model.Model {
	m := model.New()
	cities := m.Dim("city", cityNames)
	city := m.Index("city_of", cities, data.city)
	area := m.Data("log_area", data.logArea)

	// byCity declares a coefficient that varies about a common mean.
	byCity := func(name string, prior dist.Distribution) autodiff.Expr {
		mean := m.Param(name+"_mean", prior)
		spread := m.Param(name+"_spread", dist.HalfNormal(0.5))
		return m.Param(name, dist.Normal(mean, spread), cities)
	}
	level := byCity("level", dist.Normal(4, 1))
	slope := byCity("slope", dist.Normal(1, 1))
	sigma := m.Param("sigma", dist.HalfNormal(1))

	expected := level.Gather(city).Add(slope.Gather(city).Mul(area))
	m.Observe("log_rent", dist.Normal(expected, sigma), data.logRent)
	return m
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer) error {
	tr, err := mcmc.Sample(ctx, rentModel(simulateFlats()), mcmc.Options{})
	if err != nil {
		return err
	}
	summary := diagnostics.Summarize(tr)
	fmt.Fprintln(w, summary)

	fmt.Fprintf(w, "\n%-9s %5s %12s %5s %12s %5s\n", "city", "flats", "level", "true", "slope", "true")
	for i, name := range cityNames {
		level, err := summary.Row("level[" + name + "]")
		if err != nil {
			return err
		}
		slope, err := summary.Row("slope[" + name + "]")
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%-9s %5d %5.2f ± %4.2f %5.2f %5.2f ± %4.2f %5.2f\n",
			name, flatCounts[i], level.Mean, level.SD, trueLevels[i], slope.Mean, slope.SD, trueSlopes[i])
	}
	return nil
}
