package vec

import "math"

// Quantile interpolates linearly between sorted values, as R does by default (type 7).
// It is NaN if there are none, or if they begin with a NaN, as sorting leaves them.
func Quantile(sorted []float64, p float64) float64 {
	if len(sorted) == 0 || math.IsNaN(sorted[0]) {
		return math.NaN()
	}
	below, share := math.Modf(p * float64(len(sorted)-1))
	low := sorted[int(below)]
	if share == 0 || math.IsInf(low, 0) {
		return low
	}
	return low + share*(sorted[int(below)+1]-low)
}

// MeanVariance returns the mean of x, and the mean of its squared deviations.
func MeanVariance(x []float64) (mean, variance float64) {
	mean = Sum(x) / float64(len(x))
	for _, v := range x {
		variance += (v - mean) * (v - mean)
	}
	return mean, variance / float64(len(x))
}
