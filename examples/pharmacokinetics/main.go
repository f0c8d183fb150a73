// Pharmacokinetics fits a population model to blood samples from eight patients, and then asks what
// three days of treatment would do to a new one. The data are simulated. docs/pharmacokinetics.md explains it.
//
//	go run ./examples/pharmacokinetics [-picture FILE]
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/plot"
	"github.com/kurumi-mcmc/kurumi/predict"
)

const toxic = 20 // mg/L

func main() {
	picture := flag.String("picture", "", "where to save the picture, as PNG, SVG or PDF")
	flag.Parse()
	if _, err := run(context.Background(), os.Stdout, mcmc.Options{}, *picture); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, options mcmc.Options, picture string) (diagnostics.Summary, error) {
	s := simulateStudy()
	m := populationModel(s)
	tr, err := mcmc.Sample(ctx, m, options)
	if err != nil {
		return diagnostics.Summary{}, err
	}
	summary := diagnostics.Summarize(tr)
	summary.Rows = slices.DeleteFunc(summary.Rows, func(row diagnostics.Row) bool { return truth[row.Name] == 0 })
	fmt.Fprintf(w, "%v\n\n", summary)
	fit, err := predict.NewFit(m, tr)
	if err != nil {
		return summary, err
	}

	var panels []*plot.Figure
	add := func(title, clock string, f *plot.Figure) {
		f.Title, f.XLabel, f.YLabel = title, clock, "mg/L"
		panels = append(panels, f)
	}
	for _, patient := range []int{1, 3} {
		dose, first := s.dose[slices.Index(s.dosed, patient)], slices.Index(s.sampled, patient)
		end := first + len(s.sampled)/len(s.patients)
		hours, curves, err := treat(ctx, fit, s.patients[patient], dose, 2)
		if err != nil {
			return summary, err
		}
		band := plot.Band(s.hour[first:end], s.measured[first:end], hours, curves)
		add(fmt.Sprintf("%s, given %.0f mg twice", s.patients[patient], dose), "hours of the study", band)
	}
	for _, dose := range []float64{200, 400} {
		hours, curves, err := treat(ctx, fit, "new", dose, 6)
		if err != nil {
			return summary, err
		}
		title := fmt.Sprintf("A new patient, %.0f mg every 12 hours", dose)
		fmt.Fprintf(w, "%s, passes %d mg/L with probability %.2f\n", title, toxic, chanceOfHarm(curves))
		add(title, "hours of treatment", plot.Band(nil, nil, hours, curves))
	}
	if picture == "" {
		return summary, nil
	}
	return summary, plot.Grid(2, panels...).Save(picture)
}

// treat returns draws of the concentration in a patient who takes a dose every 12 hours.
// One who was not in the study is drawn from the population.
func treat(ctx context.Context, fit *predict.Fit, patient string, dose float64, doses int) (hours []float64, curves [][]float64, err error) {
	hours = floats.Span(make([]float64, 24*doses), 0.5, 12*float64(doses))
	prediction, err := fit.Predict(predict.Options{},
		model.Set("patient", []string{patient}),
		model.Set("dosed", make([]int, doses)),
		model.Set("dose_hour", floats.Span(make([]float64, doses), 0, 12*float64(doses-1))),
		model.Set("dose", slices.Repeat([]float64{dose}, doses)),
		model.Set("sampled", make([]int, len(hours))),
		model.Set("hour", hours))
	if err != nil {
		return nil, nil, err
	}
	draws, err := prediction.Trace(ctx)
	if err != nil {
		return nil, nil, err
	}
	curves, err = draws.Draws("concentration")
	return hours, curves, err
}

func chanceOfHarm(curves [][]float64) float64 {
	harmed := 0.0
	for _, curve := range curves {
		if slices.Max(curve) > toxic {
			harmed++
		}
	}
	return harmed / float64(len(curves))
}
