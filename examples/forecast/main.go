// Forecast predicts weekly sales in several stores. Each store's level wanders as a random walk, the
// stores share what a promotion is worth, and a store that has not opened yet is drawn from the others.
// The data are simulated, so the forecast is printed beside what then happened.
//
//	go run ./examples/forecast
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
	"github.com/kurumi-mcmc/kurumi/predict"
)

// salesModel has a row for each store and a column for each week.
func salesModel(past sales) *model.Model {
	m := model.New()
	stores := m.Dim("store", openStores)
	promotion := m.Data("promotion", past.promotion)
	weeks := model.SizeOf(promotion)

	typical := m.Param("typical", dist.Normal(4, 2)) // log sales
	spread := m.Param("spread", dist.HalfNormal(1))
	drift := m.Param("drift", dist.HalfNormal(0.2))
	level := m.Param("level", dist.GaussianRandomWalk(0, drift, dist.Normal(typical, spread)), stores, weeks)
	lift := m.Param("lift", dist.Normal(0, 1))

	m.ObserveMatrix("sold", dist.PoissonLog(level.Add(lift.Mul(promotion).ExpandRows(level))), past.sold, stores, weeks)
	return m
}

// forecast returns the summary of the fit, and an interval for each store and coming week.
func forecast(ctx context.Context, past sales, promotions []float64) (diagnostics.Summary, []predict.Interval, error) {
	m := salesModel(past)
	tr, err := mcmc.Sample(ctx, m, mcmc.Options{})
	if err != nil {
		return diagnostics.Summary{}, nil, err
	}
	summary := diagnostics.Summarize(tr)
	fit, err := predict.NewFit(m, tr)
	if err != nil {
		return summary, nil, err
	}
	ahead, err := fit.Forecast(predict.Options{}, len(promotions), model.Set("promotion", promotions), model.Set("store", []string{newStore}))
	if err != nil {
		return summary, nil, err
	}
	intervals, err := ahead.Intervals(ctx, "sold", 0.94)
	return summary, intervals, err
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer) error {
	past, future := simulateSales()
	summary, intervals, err := forecast(ctx, past, future.promotion)
	if err != nil {
		return err
	}
	fmt.Fprintln(w, summary.Text(8))
	fmt.Fprintf(w, "\n%-14s %9s %8s %13s %7s\n", "store, week", "promotion", "forecast", "94% interval", "actual")
	for i, v := range intervals {
		store, week := i/futureWeeks, i%futureWeeks
		fmt.Fprintf(w, "%-14s %9.0f %8.0f %6.0f to %3.0f %7.0f\n", v.Name, future.promotion[week], v.Mean, v.Low, v.High, future.sold.At(store, week))
	}
	return nil
}
