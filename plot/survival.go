package plot

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Survival is [Predictive] for data that are censored on the right. It sets their Kaplan–Meier
// estimate against the survival curves of the simulated data sets, which are not censored.
func Survival(observed []float64, censored []bool, simulated [][]float64) *Figure {
	if err := checkSimulated(observed, simulated); err != nil {
		return failed(err)
	}
	if len(censored) != len(observed) {
		return failed(fmt.Errorf("there are %d marks of censoring for %d observations", len(censored), len(observed)))
	}
	const gridPoints = 200
	extent := spanOf(observed...).padded(0.02)
	grid := floats.Span(make([]float64, gridPoints), max(extent.low, -largest), min(extent.high, largest))
	sets := samplesOf(simulated)
	var lower, median, upper []float64
	shares := make([]float64, len(sets))
	for _, t := range grid {
		for i, s := range sets {
			_, ended := s.ranks(span{-largest, t})
			shares[i] = 1 - float64(ended)/float64(len(observed))
		}
		s := sampleOf(shares)
		lower = append(lower, s.central().low)
		median = append(median, s.quantile(0.5))
		upper = append(upper, s.central().high)
	}
	steps, marks := kaplanMeier(observed, censored)
	p := &panel{height: 20, aspect: 0.42, x: axis{span: extent, label: "value"}, y: axis{span: span{-0.02, 1.03}, label: "share above"}}
	p.add(func(a *area) {
		a.band(grid, lower, upper, fade(sky, 0.35))
		a.line(grid, median, solid(blue, 1.2))
		a.line(steps.xs, steps.ys, solid(ink, 1.8))
		for _, i := range evenly(indices(len(marks.xs)), 100) {
			a.arrowhead(a.at(marks.xs[i], marks.ys[i]), 3.8, true, ink)
		}
	})
	f := single(p)
	f.noteLost("observed", len(observed), sampleOf(observed))
	f.explain(key{"observed (Kaplan–Meier)", lineKey, ink}, key{"censored", rightKey, ink},
		key{"simulated median", thinKey, blue}, key{intervalName, boxKey, fade(sky, 0.35)})
	return f
}

func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// kaplanMeier returns the corners of the estimate, and the places on it of the censored values.
// It joins steps too small to see.
func kaplanMeier(times []float64, censored []bool) (steps, marks curve) {
	const smallestStep = 0.001
	order := slices.DeleteFunc(indices(len(times)), func(i int) bool { return !drawable(times[i]) })
	// A value that is censored at the time of an event was still at risk.
	late := map[bool]int{true: 1}
	slices.SortFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(times[i], times[j]), late[censored[i]]-late[censored[j]])
	})
	surviving, drawn := 1.0, 1.0
	for rank, i := range order {
		if censored[i] {
			marks.xs = append(marks.xs, times[i])
			marks.ys = append(marks.ys, surviving)
		} else {
			surviving *= 1 - 1/float64(len(order)-rank)
		}
		if rank == 0 || rank == len(order)-1 || drawn-surviving >= smallestStep {
			steps.xs = append(steps.xs, times[i], times[i])
			steps.ys = append(steps.ys, drawn, surviving)
			drawn = surviving
		}
	}
	return steps, marks
}
