package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kurumi-mcmc/kurumi/plot"
	"github.com/kurumi-mcmc/kurumi/trace"
)

func draw(path string, truth history, posterior, forecast *trace.Trace) error {
	levels, errLevels := posterior.Draws("level")
	spreads, errSpreads := posterior.Draws("level_spread")
	paths, errPaths := forecast.Draws("demand")
	if err := errors.Join(errLevels, errSpreads, errPaths); err != nil {
		return err
	}
	// Given a draw of the scales, each quarter's level is normal. Quarters are drawn apart, which is enough for a band.
	r := rand.New(rand.NewPCG(3, 4))
	for d, level := range levels {
		for t := range level {
			level[t] += spreads[d][t] * r.NormFloat64()
		}
	}
	for d := range levels {
		levels[d] = slices.Concat(levels[d], paths[d])
	}
	var quarters, x, y []float64
	for t, demand := range slices.Concat(truth.recorded, truth.future) {
		quarters = append(quarters, float64(t))
		if !math.IsNaN(demand) {
			x, y = append(x, float64(t)), append(y, demand)
		}
	}
	figure := plot.Band(x, y, quarters, levels).Titled(fmt.Sprintf("The level, and from quarter %d the forecast of demand", len(truth.recorded)))
	figure.XLabel, figure.YLabel = "quarter", "demand"
	return figure.Save(path)
}
