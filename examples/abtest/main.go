// Abtest compares three versions of a web page by the share of visitors who buy, and gives each
// one's probability of being the best. The counts are made up.
//
//	go run ./examples/abtest
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

var (
	pages    = []string{"A", "B", "C"}
	visitors = []float64{1200, 1180, 610}
	buyers   = []float64{54, 71, 34}
)

func experiment() *model.Model {
	m := model.New()
	page := m.Dim("page", pages)
	rate := m.Param("rate", dist.Beta(1, 1), page)
	m.Observe("buyers", dist.Binomial(m.Data("visitors", visitors), rate), buyers, page)
	return m
}

// compare returns how often each page is the best, and the rate that is given up on average by
// choosing it. Any question about the posterior is an average over its draws.
func compare(draws [][]float64) (best, loss []float64) {
	best, loss = make([]float64, len(pages)), make([]float64, len(pages))
	share := 1 / float64(len(draws))
	for _, rates := range draws {
		winner := floats.MaxIdx(rates)
		best[winner] += share
		for i, rate := range rates {
			loss[i] += share * (rates[winner] - rate)
		}
	}
	return best, loss
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer) error {
	tr, err := mcmc.Sample(ctx, experiment(), mcmc.Options{})
	if err != nil {
		return err
	}
	draws, err := tr.Draws("rate")
	if err != nil {
		return err
	}
	best, loss := compare(draws)

	fmt.Fprintf(w, "%-4s %7s %16s %8s %14s\n", "page", "rate", "94% HDI", "P(best)", "expected loss")
	for i, rate := range diagnostics.Summarize(tr).Rows {
		fmt.Fprintf(w, "%-4s %7.4f %6.4f to %6.4f %8.2f %14.4f\n", pages[i], rate.Mean, rate.HDILow, rate.HDIHigh, best[i], loss[i])
	}
	return nil
}
