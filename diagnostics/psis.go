package diagnostics

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

const (
	// shortestTail is the fewest weights that a Pareto distribution is fitted to.
	shortestTail = 5
	// logTiny is the log of the smallest normal number.
	logTiny = -1022 * math.Ln2
)

// smoother does Pareto-smoothed importance sampling (Vehtari, Simpson, Gelman,
// Yao and Gabry 2024) for one point after another, without allocating.
type smoother struct {
	tail            int // how many of the largest weights are smoothed
	sorter          mixing.Sorter
	pareto          paretoFitter
	weights, excess []float64
}

// newSmoother takes the effective sample size per draw.
func newSmoother(draws int, efficiency float64) *smoother {
	s := float64(draws)
	return &smoother{
		tail:    int(math.Ceil(min(s/5, 3*math.Sqrt(s/efficiency)))),
		weights: make([]float64, draws),
	}
}

// leaveOut returns a point's log density under the posterior without it, and the
// Pareto k of the weights 1/likelihood, given its finite log likelihoods.
func (s *smoother) leaveOut(logLikelihood []float64) (elpd, k float64) {
	low := s.sorter.Lowest(logLikelihood, s.tail+1)
	least := low[0].Value
	if least == low[len(low)-1].Value && vec.AllEqual(logLikelihood) {
		return least, 0 // equal weights are exact
	}
	vec.Affine(s.weights, -1, logLikelihood, least)
	vec.Exp(s.weights, s.weights)
	edge := min(low[s.tail].Value, least-logTiny)
	tail := low[:mixing.CountUpTo(low, math.Nextafter(edge, math.Inf(-1)))]

	// Weight times likelihood is exp(least) for every draw that is not smoothed.
	products, total := float64(len(logLikelihood)), 0.0
	smoothed, k := s.smooth(tail, math.Exp(least-edge))
	for i, weight := range smoothed {
		raw := &s.weights[tail[len(tail)-1-i].Place]
		products, total, *raw = products + weight / *raw - 1, total+weight, 0
	}
	return least + math.Log(products/(total+vec.Sum(s.weights))), k
}

// smooth returns the tail's new weights in increasing order, or none and an
// infinite k if it cannot be fitted. floor is the largest weight outside it.
func (s *smoother) smooth(tail []mixing.Entry, floor float64) (weights []float64, k float64) {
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

// logMeanExp overwrites scratch.
func logMeanExp(scratch, x []float64) float64 {
	// Any value is a safe origin unless the sum overflows.
	for origin := x[0]; ; origin = slices.Max(x) {
		vec.Affine(scratch, 1, x, -origin)
		vec.Exp(scratch, scratch)
		if sum := vec.Sum(scratch); vec.Finite(sum) {
			return origin + math.Log(sum/float64(len(x)))
		}
	}
}
