// Package psis does Pareto-smoothed importance sampling (Vehtari, Simpson, Gelman, Yao and
// Gabry 2024): it replaces the largest weights by the quantiles of a generalised Pareto
// distribution, whose shape k says whether they can be trusted.
package psis

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (
	// shortestTail is the fewest weights that a Pareto distribution is fitted to.
	shortestTail = 5
	// logTiny is the log of the smallest normal number.
	logTiny = -1022 * math.Ln2
)

// GoodK is the highest k at which so many draws give a reliable estimate.
func GoodK(draws int) float64 { return min(1-1/math.Log10(float64(draws)), 0.7) }

// Smoother smooths one set of weights after another, without allocating.
type Smoother struct {
	tail            int // how many of the largest weights are smoothed
	sorter          mixing.Sorter
	pareto          paretoFitter
	weights, excess []float64
}

// NewSmoother takes the effective sample size per draw.
func NewSmoother(draws int, efficiency float64) *Smoother {
	s := float64(draws)
	return &Smoother{
		tail:    int(math.Ceil(min(s/5, 3*math.Sqrt(s/efficiency)))),
		weights: make([]float64, draws),
	}
}

// LeaveOut returns a point's log density under the posterior without it, and the
// Pareto k of the weights 1/likelihood, given its finite log likelihoods.
func (s *Smoother) LeaveOut(logLikelihood []float64) (elpd, k float64) {
	tail, smoothed, least, k := s.smoothInverses(logLikelihood)
	// Weight times likelihood is exp(least) for every draw that is not smoothed.
	products, total := float64(len(logLikelihood)), 0.0
	for i, weight := range smoothed {
		raw := &s.weights[tail[len(tail)-1-i].Place]
		products, total, *raw = products + weight / *raw - 1, total+weight, 0
	}
	return least + math.Log(products/(total+vec.Sum(s.weights))), k
}

// Weights returns the smoothed weights 1/exp(x) for finite x, until the next call, and their
// Pareto k. The largest is at most 1.
func (s *Smoother) Weights(x []float64) (weights []float64, k float64) {
	tail, smoothed, _, k := s.smoothInverses(x)
	for i, weight := range smoothed {
		s.weights[tail[len(tail)-1-i].Place] = weight
	}
	return s.weights, k
}

// smoothInverses stores the raw weights exp(least − x). It returns the x that have the
// largest, and what those weights become, each in increasing order.
func (s *Smoother) smoothInverses(x []float64) (tail []mixing.Entry, smoothed []float64, least, k float64) {
	low := s.sorter.Lowest(x, s.tail+1)
	least = low[0].Value
	vec.Affine(s.weights, -1, x, least)
	vec.Exp(s.weights, s.weights)
	if least == low[len(low)-1].Value && vec.AllEqual(x) {
		return nil, nil, least, 0 // equal weights are exact
	}
	edge := min(low[s.tail].Value, least-logTiny)
	tail = low[:mixing.CountUpTo(low, math.Nextafter(edge, math.Inf(-1)))]
	smoothed, k = s.smooth(tail, math.Exp(least-edge))
	return tail, smoothed, least, k
}

// smooth returns the tail's new weights in increasing order, or none and an
// infinite k if it cannot be fitted. floor is the largest weight outside it.
func (s *Smoother) smooth(tail []mixing.Entry, floor float64) (weights []float64, k float64) {
	if len(tail) < shortestTail {
		return nil, math.Inf(1)
	}
	s.excess = resized(s.excess, len(tail))
	for i, e := range tail {
		s.excess[len(tail)-1-i] = s.weights[e.Place] - floor
	}
	k, scale := s.pareto.fit(s.excess)
	if !vec.Finite(k) || !(scale > 0) {
		return nil, math.Inf(1)
	}
	s.pareto.quantiles(s.excess, k, scale)
	for i, excess := range s.excess {
		s.excess[i] = min(excess+floor, 1)
	}
	return s.excess, k
}
