package psis

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// paretoFitter fits generalised Pareto distributions by the empirical Bayes
// method of Zhang and Stephens (2009). The zero value is ready for use.
type paretoFitter struct {
	scratch, grid, logWeights []float64
	logSurvival               []float64 // log(1 - (i + 1/2)/n), for the latest n
}

// fit takes five or more positive values in increasing order. The shape is
// shrunk towards 0.5, as if by ten more values.
func (f *paretoFitter) fit(x []float64) (shape, scale float64) {
	n := float64(len(x))
	points := 30 + int(math.Sqrt(n))
	f.scratch, f.grid, f.logWeights = resized(f.scratch, len(x)), resized(f.grid, points), resized(f.logWeights, points)
	shapeAt := func(rate float64) float64 {
		vec.Scale(f.scratch, -rate, x)
		return vec.SumLog1p(f.scratch) / n
	}
	quartile := x[int(n/4+0.5)-1]
	for j := range f.grid {
		rate := 1/x[len(x)-1] + (1-math.Sqrt(float64(points)/(float64(j)+0.5)))/(3*quartile)
		k := shapeAt(rate)
		f.grid[j], f.logWeights[j] = rate, n*(math.Log(-rate/k)-k-1)
	}
	weights := f.logWeights
	vec.Affine(weights, 1, weights, -slices.Max(weights))
	vec.Exp(weights, weights)
	rate := vec.Dot(weights, f.grid) / vec.Sum(weights)
	k := shapeAt(rate)
	return (n*k + 5) / (n + 10), -k / rate
}

// quantiles stores the distribution's quantiles at (i + 1/2)/len(dst).
func (f *paretoFitter) quantiles(dst []float64, shape, scale float64) {
	if len(f.logSurvival) != len(dst) {
		f.logSurvival = resized(f.logSurvival, len(dst))
		for i := range dst {
			f.logSurvival[i] = -(float64(i) + 0.5) / float64(len(dst))
		}
		vec.Log1p(f.logSurvival, f.logSurvival)
	}
	if shape == 0 {
		vec.Scale(dst, -scale, f.logSurvival)
		return
	}
	vec.Scale(dst, -shape, f.logSurvival)
	vec.Expm1(dst, dst)
	vec.Scale(dst, scale/shape, dst)
}

func resized(x []float64, n int) []float64 { return slices.Grow(x[:0], n)[:n] }
