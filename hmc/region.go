package hmc

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// describeRegion takes log mass = mean log density + entropy, and for the entropy
// that of the normal which the metric whitens. Any density has E[(x - c)·gradient] = -dim,
// so half of that product is a control variate; for a normal it leaves no noise.
func (w *warmup) describeRegion() {
	h, metric, dim := &w.History, &w.sampler.tuning.Metric, w.sampler.dim
	centre := h.mean(metric)
	way, peaks := make([]float64, dim), make([]float64, h.len())
	for j, logDensity := range h.LogDensities {
		vec.Sub(way, h.Positions[j*dim:][:dim], centre)
		peaks[j] = logDensity - vec.Dot(way, h.Gradients[j*dim:][:dim])/2
	}
	peak, variance := vec.MeanVariance(peaks)
	// Under a metric that misses a ridge the variate only adds noise, which would excuse any shortfall.
	if level, plain := vec.MeanVariance(h.LogDensities); plain < variance {
		peak, variance = level+float64(dim)/2, plain
	}
	// Three standard errors from nine effective draws, and an error in every scale.
	w.Region = transition.Region{Draws: h.len(), LogMass: peak + metric.logVolume(), Error: math.Sqrt(variance) + float64(dim)*math.Sqrt(w.Misfit)/2}
	if !vec.Finite(w.Region.LogMass + w.Region.Error) {
		w.Region = transition.Region{}
	}
}
