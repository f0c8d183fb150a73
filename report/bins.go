package report

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/check"
	"github.com/kurumi-mcmc/kurumi/plot"
)

// A bin is the mean of some rows that lie near each other along x.
type bin struct{ x, y, weight float64 }

// binned merges rows, each given as a bin, into about so many bins of equal weight. Equal values of x stay together.
func binned(rows []bin, bins int) (merged []bin) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(b bin) bool { return math.IsNaN(b.x + b.y) })
	slices.SortStableFunc(rows, func(a, b bin) int { return descending(b.x, a.x) })
	total := 0.0
	for _, r := range rows {
		total += r.weight
	}
	var sum bin
	passed := 0.0
	for i, r := range rows {
		sum = bin{sum.x + r.weight*r.x, sum.y + r.weight*r.y, sum.weight + r.weight}
		passed += r.weight
		isLast := i == len(rows)-1
		isFull := !isLast && rows[i+1].x != r.x && passed*float64(bins) >= total*float64(len(merged)+1)
		if sum.weight > 0 && (isFull || isLast) {
			merged = append(merged, bin{sum.x / sum.weight, sum.y / sum.weight, sum.weight})
			sum = bin{}
		}
	}
	return merged
}

// binsFor gives each level a bin, and otherwise more bins to more rows.
func binsFor(x check.Predictor, rows int) int {
	if x.Levels != nil {
		return math.MaxInt32
	}
	return min(max(int(math.Sqrt(float64(rows))/1.5), 3), 12)
}

func averages(bins []bin, series int) (points []plot.Point) {
	for _, b := range bins {
		points = append(points, plot.Point{X: b.x, Y: b.y, Series: series, Shape: plot.Average})
	}
	return points
}
