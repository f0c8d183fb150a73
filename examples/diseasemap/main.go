// Diseasemap estimates the relative risk of a rare disease in each district of a country. Counts are
// small, so each district borrows from its neighbours through a BYM2 prior. The data are simulated,
// so the estimates are drawn beside the truth.
//
//	go run ./examples/diseasemap -out diseasemap.png
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/spatial"
)

func riskModel(c country) *model.Model {
	m := model.New()
	districts := m.Dim("district", c.names)
	sigma := m.Param("sigma", dist.HalfNormal(1))
	rho := m.Param("rho", dist.Beta(1, 1))
	logRisk := m.Param("intercept", dist.Normal(0, 1)).Add(spatial.BYM2(m, "effect", c.neighbours, sigma, rho, districts))
	m.Derived("risk", logRisk.Exp(), districts)
	m.Observe("cases", dist.PoissonLog(m.Data("expected", c.expected).Log().Add(logRisk)), c.cases, districts)
	return m
}

// estimate returns the summary of the fit, and its row for each district's risk.
func estimate(ctx context.Context, c country) (diagnostics.Summary, []diagnostics.Row, error) {
	tr, err := mcmc.Sample(ctx, riskModel(c), mcmc.Options{})
	if err != nil {
		return diagnostics.Summary{}, nil, err
	}
	summary := diagnostics.Summarize(tr)
	risks := make([]diagnostics.Row, len(c.names))
	for i, name := range c.names {
		if risks[i], err = summary.Row("risk[" + name + "]"); err != nil {
			return summary, nil, err
		}
	}
	return summary, risks, nil
}

func main() {
	out := flag.String("out", "", "draw the maps in this PNG `file`")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, *out); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, picture string) error {
	c := simulateCountry()
	summary, risks, err := estimate(ctx, c)
	if err != nil {
		return err
	}
	raw, smoothed := make([]float64, len(risks)), make([]float64, len(risks))
	covered := 0
	for i, risk := range risks {
		raw[i] = c.cases[i] / c.expected[i]
		smoothed[i] = risk.Mean
		if risk.HDILow <= c.trueRisk[i] && c.trueRisk[i] <= risk.HDIHigh {
			covered++
		}
	}
	miss := func(risks []float64) float64 {
		return floats.Distance(risks, c.trueRisk, 2) / math.Sqrt(float64(len(risks)))
	}
	fmt.Fprintln(w, summary.Text(3))
	fmt.Fprintf(w, "\nRMS error of the risks: raw %.2f, BYM2 %.2f\n", miss(raw), miss(smoothed))
	fmt.Fprintf(w, "94%% intervals hold the truth in %d of %d districts\n", covered, len(risks))
	if picture == "" {
		return nil
	}
	return drawMaps(picture, c, layer{"Cases / expected", raw}, layer{"BYM2 posterior mean", smoothed}, layer{"True risk", c.trueRisk})
}
