package calibrate

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// negligible is the p-value under which a bound serves as well as the exact figure.
const negligible = 1e-12

// uniformity returns the p-value of equally likely bins, given their counts.
//
// The count up to each edge between bins is binomial. The statistic is the
// smallest tail probability at any edge, and the p-value is the chance that
// uniform ranks reach one as small somewhere.
func uniformity(counts []int) float64 {
	e := ecdf{bins: len(counts)}
	for _, count := range counts {
		e.total += count
	}
	least, below := 1.0, 0
	for edge := 1; edge < e.bins; edge++ {
		below += counts[edge-1]
		least = min(least, e.tail(edge, below))
	}
	if bound := 2 * float64(e.bins-1) * least; bound < negligible {
		return bound
	}
	return e.crossing(least * (1 + 1e-9)) // Mirror images tie, whatever their rounding.
}

// An ecdf is the running count of total uniform ranks through a number of bins.
type ecdf struct{ bins, total int }

// tail returns the smaller of P(count ≤ below) and P(count ≥ below) at an edge.
func (e ecdf) tail(edge, below int) float64 {
	atLeast := func(bins, count int) float64 {
		if count == 0 {
			return 1
		}
		return mathext.RegIncBeta(float64(count), float64(e.total-count+1), float64(bins)/float64(e.bins))
	}
	return min(atLeast(edge, below), atLeast(e.bins-edge, e.total-below))
}

// band returns the range of counts at an edge whose tails are above a level. It
// starts from an earlier edge's, because both ends only rise.
func (e ecdf) band(edge, low, high int, level float64) (int, int) {
	middle := (edge*e.total + e.bins - 1) / e.bins
	for low <= middle && e.tail(edge, low) <= level {
		low++
	}
	for high = max(high, low-1); high < e.total && e.tail(edge, high+1) > level; {
		high++
	}
	return low, high
}

// crossing returns the chance that some edge has a tail of at most level. The
// counts are independent Poisson variables given their total, so the mass that
// is still inside the band moves from edge to edge by one convolution.
func (e ecdf) crossing(level float64) float64 {
	if e.total == 0 {
		return 1
	}
	rate := float64(e.total) / float64(e.bins)
	steps := make([]float64, min(e.total, int(rate+12*math.Sqrt(rate))+30)+1)
	for count := range steps {
		steps[count] = distuv.Poisson{Lambda: rate}.Prob(float64(count))
	}
	crossed, inside, low, high := 0.0, []float64{1}, 0, 0
	for edge := 1; edge < e.bins && len(inside) > 0; edge++ {
		moved, first := make([]float64, len(inside)+len(steps)-1), low
		for i, mass := range inside {
			floats.AddScaled(moved[i:][:len(steps)], mass, steps)
		}
		low, high = e.band(edge, low, high, level)
		rest := distuv.Poisson{Lambda: rate * float64(e.bins-edge)}
		inside = inside[:0]
		for i, mass := range moved {
			if count := first + i; count >= low && count <= high {
				inside = append(inside, mass)
			} else {
				crossed += mass * rest.Prob(float64(e.total-count))
			}
		}
	}
	return min(1, crossed/distuv.Poisson{Lambda: float64(e.total)}.Prob(float64(e.total)))
}

// fold returns the counts by distance from the nearer end.
func fold(counts []int) []int {
	folded := make([]int, len(counts)/2)
	for i := range folded {
		folded[i] = counts[i] + counts[len(counts)-1-i]
	}
	return folded
}
