package hmc

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// drawHistory holds the warm-up draws that still describe the posterior, oldest
// first. Positions and Gradients have one run of values for each draw.
type drawHistory struct {
	Positions, Gradients []float64
	LogDensities         []float64
}

func (h *drawHistory) len() int { return len(h.LogDensities) }

func (h *drawHistory) dim() int { return len(h.Positions) / h.len() }

// reserve makes room for more draws, so that add need not allocate.
func (h *drawHistory) reserve(draws, dim int) {
	h.Positions = slices.Grow(h.Positions, draws*dim)
	h.Gradients = slices.Grow(h.Gradients, draws*dim)
	h.LogDensities = slices.Grow(h.LogDensities, draws)
}

func (h *drawHistory) add(p *point, dim int) {
	h.Positions = append(h.Positions, p.position[:dim]...)
	h.Gradients = append(h.Gradients, p.gradient[:dim]...)
	h.LogDensities = append(h.LogDensities, p.logDensity)
}

func (h *drawHistory) dropOldest(draws int) {
	values := draws * h.dim()
	h.Positions = append(h.Positions[:0], h.Positions[values:]...)
	h.Gradients = append(h.Gradients[:0], h.Gradients[values:]...)
	h.LogDensities = append(h.LogDensities[:0], h.LogDensities[draws:]...)
}

// drifted reports whether the older half of the draws was made on the way in:
// its log density is at another level, or its gradients are larger all round.
func (h *drawHistory) drifted() bool {
	dim, half := h.dim(), h.len()/2
	older, _ := vec.MeanVariance(h.LogDensities[:half])
	newer, variance := vec.MeanVariance(h.LogDensities[half:])
	// A normal posterior's log density has variance dim/2.
	if math.Abs(newer-older) > 2*math.Sqrt(max(variance, float64(dim)/2)) {
		return true
	}

	ratio := sumSquares(h.Gradients[:half*dim], dim)
	vec.Div(ratio, ratio, sumSquares(h.Gradients[len(h.Gradients)-half*dim:], dim))
	ratio = slices.DeleteFunc(ratio, func(r float64) bool { return !(r > 0 && vec.Finite(r)) })
	// The second term allows for noise.
	return vec.SumLog(ratio)/float64(dim) > 0.5+2/math.Sqrt(float64(half*dim))
}

// strays counts the first draws, up to a quarter, that each have a coordinate far outside the
// newer half's. Among many coordinates one that was late to arrive hardly shows in the log density.
func (h *drawHistory) strays() (count int) {
	dim, half := h.dim(), h.len()/2
	newer := drawHistory{Positions: h.Positions[half*dim:], LogDensities: h.LogDensities[half:]}
	variances, last := newer.variances(), h.Positions[len(h.Positions)-dim:]
	isStray := func(draw []float64) bool {
		for i, x := range draw {
			if (x-last[i])*(x-last[i]) > straySDs*straySDs*variances[i] {
				return true
			}
		}
		return false
	}
	for count < half/2 && isStray(h.Positions[count*dim:][:dim]) {
		count++
	}
	return count
}

func sumSquares(runs []float64, dim int) []float64 {
	sums := make([]float64, dim)
	for run := range slices.Chunk(runs, dim) {
		vec.MulAdd(sums, run, run, sums)
	}
	return sums
}

// mean estimates the mean with the gradients as control variates, which is exact for
// a normal that the metric matches.
func (h *drawHistory) mean(metric *linearMetric) []float64 {
	dim, share := h.dim(), 1/float64(h.len())
	mean, pull := make([]float64, dim), make([]float64, dim)
	for j := range h.len() {
		vec.Axpy(mean, share, h.Positions[j*dim:][:dim], mean)
		vec.Axpy(pull, share, h.Gradients[j*dim:][:dim], pull)
	}
	vec.Add(mean, mean, metric.apply(metric.applyTransposed(pull)))
	return mean
}

// variances returns that of each coordinate.
func (h *drawHistory) variances() []float64 {
	dim, share := h.dim(), 1/float64(h.len())
	mean, squares, way := make([]float64, dim), make([]float64, dim), make([]float64, dim)
	for position := range slices.Chunk(h.Positions, dim) {
		vec.Sub(way, position, h.Positions[:dim])
		vec.Axpy(mean, share, way, mean)
		vec.MulAdd(squares, way, way, squares)
	}
	vec.Mul(mean, mean, mean)
	vec.Axpby(squares, share, squares, -1, mean)
	return squares
}
