package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"github.com/kurumi-mcmc/kurumi/conjugate"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/plot"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/report"
)

// draw writes the pictures, and the report on the Normal fit.
func draw(ctx context.Context, folder string, best *conjugate.LeastSquaresFit, posterior *conjugate.Posterior, flat, normal, wide *fit) error {
	leastSquares := plot.Line{Name: "least squares", Intercept: best.Coefficients[0], Slope: best.Coefficients[1]}
	var lines []*plot.Figure
	var fits []plot.Fit
	for _, f := range []*fit{flat, normal, wide} {
		a, errA := f.draws.Values("intercept")
		b, errB := f.draws.Values("slope")
		prior, errPrior := predict.Prior(ctx, properPriors(f.priors), predict.Options{Draws: 4000})
		if err := errors.Join(errA, errB, errPrior); err != nil {
			return err
		}
		mode := plot.Line{Name: "MAP", Intercept: f.mode[0], Slope: f.mode[1]}
		lines = append(lines, plot.Regression(xs, ys, a, b, leastSquares, mode).Titled(f.priors.String()))
		fits = append(fits, plot.Fit{Name: f.priors.String(), Posterior: f.draws, Prior: prior})
	}
	steps, err := rowByRow(posterior)
	if err != nil {
		return err
	}

	intercepts, slopes := around(posterior, 3)
	contour := plot.Contour(density(posterior), intercepts, slopes).Mark("least squares", leastSquares.Intercept, leastSquares.Slope)
	surface := plot.Surface(density(posterior), intercepts, slopes)
	figures := map[string]*plot.Figure{
		"lines":     plot.Grid(3, lines...).Titled("The same eight points under three choices of prior"),
		"conjugate": plot.Grid(2, contour, surface).Titled("The conjugate posterior density"),
		"updating":  plot.Grid(3, steps...).Titled("The conjugate posterior as the rows arrive"),
		"trace":     plot.Trace(flat.draws).Titled(flat.title),
		"posterior": plot.Posterior(flat.draws).Titled(flat.title),
		"priors":    plot.ComparePriors(fits[:2]).Titled("Priors over posteriors"),
		"forest":    plot.CompareForests(fits).Titled("The three fits"),
	}

	done := make(chan error)
	for name, figure := range figures {
		figure.Width = 640
		go func() { done <- figure.Save(filepath.Join(folder, name+".png")) }()
	}
	err = report.Save(filepath.Join(folder, "report.html"), normal.draws, report.Options{
		Title:       "Eight points under Normal priors",
		Description: "y ~ Normal(intercept + slope x, sigma)\n" + normal.title,
		Figures:     []*plot.Figure{lines[1], plot.PriorPosterior(fits[1].Prior, normal.draws)},
	})
	for range figures {
		err = errors.Join(err, <-done)
	}
	return err
}

// properPriors returns the priors that can be drawn from, which Flat cannot.
func properPriors(p priors) *model.Model {
	if !math.IsInf(p.line, 1) {
		return regression(p)
	}
	m := model.New()
	m.Param("sigma", dist.HalfNormal(p.noise))
	return m
}

// rowByRow feeds in one row at a time, each posterior being the next prior.
func rowByRow(all *conjugate.Posterior) ([]*plot.Figure, error) {
	p := all.Prior()
	intercepts, slopes := around(p, 2.2)
	steps := []*plot.Figure{plot.Contour(density(p), intercepts, slopes).Titled("prior")}
	for i := range xs {
		var err error
		if p, err = p.UpdateRow(xs[i:i+1], ys[i]); err != nil {
			return nil, err
		}
		steps = append(steps, plot.Contour(density(p), intercepts, slopes).Titled(fmt.Sprintf("after row %d", i+1)))
	}
	return steps, nil
}

// around returns the ranges within so many sds of the mean.
func around(p *conjugate.Posterior, sds float64) (intercepts, slopes plot.Range) {
	of := func(j int) plot.Range {
		return plot.Range{Name: parameters[j], Min: p.Mean()[j] - sds*p.SD()[j], Max: p.Mean()[j] + sds*p.SD()[j]}
	}
	return of(0), of(1)
}

func density(p *conjugate.Posterior) func(intercept, slope float64) float64 {
	return func(intercept, slope float64) float64 {
		logDensity, err := p.LogDensity([]float64{intercept, slope})
		if err != nil {
			return math.NaN()
		}
		return math.Exp(logDensity)
	}
}
