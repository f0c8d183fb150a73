// Structural splits quarterly demand into a wandering trend, a changing season and noise, fills a gap in
// the record, and forecasts. The data are simulated, so the results are shown beside the truth.
//
//	go run ./examples/structural -out structural.png
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
)

// The states are the level, its slope, and the last three seasonal effects. Four of those sum to about 0.
var transition = autodiff.ConstArray([]float64{
	1, 1, 0, 0, 0,
	0, 1, 0, 0, 0,
	0, 0, -1, -1, -1,
	0, 0, 1, 0, 0,
	0, 0, 0, 1, 0,
}, 5, 5)

func demandModel(demand []float64) *model.Model {
	m := model.New()
	level := m.Param("level_sd", dist.HalfNormal(1))
	slope := m.Param("slope_sd", dist.HalfNormal(0.2))
	season := m.Param("season_sd", dist.HalfNormal(1))
	system := dist.StateSpace{
		Transition:   transition,
		Design:       autodiff.Const([]float64{1, 0, 1, 0, 0}),
		Shocks:       autodiff.Concat(level, slope, season, autodiff.Const([]float64{0, 0})),
		Noise:        m.Param("noise_sd", dist.HalfNormal(2)),
		InitialMean:  autodiff.Const([]float64{50, 0, 0, 0, 0}),
		InitialScale: autodiff.Const([]float64{20, 1, 5, 5, 5}),
	}
	mean, sd := system.Smooth(m.Observe("demand", system.Distribution(), demand))
	m.Derived("level", mean.Col(0))
	m.Derived("level_spread", sd.Col(0))
	return m
}

func main() {
	out := flag.String("out", "", "draw the level and the forecast in this `file`")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, *out); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, picture string) error {
	truth := simulateDemand()
	m := demandModel(truth.recorded)
	tr, err := mcmc.Sample(ctx, m, mcmc.Options{})
	if err != nil {
		return err
	}
	fit, err := predict.NewFit(m, tr)
	if err != nil {
		return err
	}
	ahead, err := fit.Forecast(predict.Options{}, len(truth.future))
	if err != nil {
		return err
	}
	intervals, err := ahead.Intervals(ctx, "demand", 0.94)
	if err != nil {
		return err
	}
	fmt.Fprintln(w, diagnostics.Summarize(tr).Text(4))
	fmt.Fprintf(w, "\n%-7s %8s %14s %7s\n", "quarter", "forecast", "94% interval", "actual")
	for i, v := range intervals {
		fmt.Fprintf(w, "%-7d %8.1f %5.1f to %5.1f %7.1f\n", len(truth.recorded)+i, v.Mean, v.Low, v.High, truth.future[i])
	}
	if picture == "" {
		return nil
	}
	paths, err := ahead.Trace(ctx)
	if err != nil {
		return err
	}
	return draw(picture, truth, tr, paths)
}
