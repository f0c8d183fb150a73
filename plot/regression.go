package plot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const maxPoints = 3000

// A Line is a named straight line, such as the least-squares fit.
type Line struct {
	Name             string
	Intercept, Slope float64
}

func (l Line) over(xs []float64) []float64 {
	ys := make([]float64, len(xs))
	for i, x := range xs {
		ys[i] = l.Intercept + l.Slope*x
	}
	return ys
}

// Regression shows the points (x, y) with a few of the lines that the draws of an intercept and a
// slope give, the band that holds 94% of them, and up to four named lines. With none named, it draws
// the band's median.
func Regression(x, y, intercepts, slopes []float64, named ...Line) *Figure {
	if len(intercepts) != len(slopes) {
		return failed(fmt.Errorf("there are %d intercepts and %d slopes", len(intercepts), len(slopes)))
	}
	if len(named) > 4 {
		return failed(fmt.Errorf("%d lines were named; there may be 4", len(named)))
	}
	extent := spanOf(x...).padded(0.05)
	grid := floats.Span(make([]float64, 60), max(extent.low, -largest), min(extent.high, largest))
	intercepts, slopes = evenly(intercepts, 4000), evenly(slopes, 4000)
	curves := make([][]float64, len(slopes))
	for i := range curves {
		curves[i] = Line{Intercept: intercepts[i], Slope: slopes[i]}.over(grid)
	}
	return fitted(x, y, grid, curves, named)
}

// Band is [Regression] for curves of any shape: curves[d][i] is draw d of the curve at grid[i].
// The grid may be in any order, and there need be no points.
func Band(x, y, grid []float64, curves [][]float64) *Figure {
	return fitted(x, y, grid, curves, nil)
}

func checkCurves(x, y, grid []float64, curves [][]float64) error {
	if len(x) != len(y) {
		return fmt.Errorf("x has %d values and y has %d", len(x), len(y))
	}
	if len(curves) == 0 || len(grid) < 2 {
		return errors.New("a band needs at least one draw of a curve, at two or more places")
	}
	if i := slices.IndexFunc(grid, func(v float64) bool { return !drawable(v) }); i >= 0 {
		return fmt.Errorf("place %d of the grid is %g", i, grid[i])
	}
	if d := slices.IndexFunc(curves, func(c []float64) bool { return len(c) != len(grid) }); d >= 0 {
		return fmt.Errorf("curve %d has %d values, but the grid has %d", d, len(curves[d]), len(grid))
	}
	return nil
}

func fitted(x, y, grid []float64, curves [][]float64, named []Line) *Figure {
	if err := checkCurves(x, y, grid, curves); err != nil {
		return failed(err)
	}
	order := make([]int, len(grid))
	floats.Argsort(slices.Clone(grid), order)
	order = evenly(order, 400)
	grid = pick(grid, order)
	var lower, median, upper []float64
	column := make([]float64, len(curves))
	for _, i := range order {
		for d, c := range curves {
			column[d] = c[i]
		}
		s := sampleOf(column)
		lower, median, upper = append(lower, s.central().low), append(median, s.quantile(0.5)), append(upper, s.central().high)
	}
	var few [][]float64
	for _, c := range evenly(curves, 20) {
		few = append(few, pick(c, order))
	}

	width := spanOf(grid...)
	if len(x) > 0 {
		width = width.join(spanOf(x...).padded(0.02))
	}
	p := &panel{height: 60, aspect: 0.46, x: axis{span: width.padded(0), label: "x"}}
	f := single(p)
	height := spanOf(y...).join(spanOf(lower...)).join(spanOf(upper...))
	if len(x) > 0 {
		f.explain(key{"data", dotKey, ink})
	}
	pens := []pen{solid(vermillion, 2), dashed(ink, 1.6), solid(green, 2), dashed(purple, 1.6)}
	lines := make([][]float64, len(named))
	for i, line := range named {
		lines[i] = line.over(grid)
		height = height.join(spanOf(lines[i]...))
		f.explain(key{cmp.Or(line.Name, fmt.Sprintf("line %d", i)), []keyShape{lineKey, dashKey}[i%2], pens[i].colour})
	}
	if len(named) == 0 {
		lines, pens = [][]float64{median}, []pen{solid(blue, 2)}
		f.explain(key{"median", lineKey, blue})
	}
	f.explain(key{"posterior draws", thinKey, fade(blue, 0.6)}, key{intervalName, boxKey, fade(sky, 0.25)})
	p.y = axis{span: height.padded(0.06), label: "y"}

	lost := 0
	for i := range x {
		if !drawable(x[i]) || !drawable(y[i]) {
			lost++
		}
	}
	if lost > 0 {
		f.note("%d of %d points are NaN or infinite, and are left out.", lost, len(x))
	}
	if len(x) > maxPoints {
		f.note("An even sample of the %d points is shown.", len(x))
	}
	x, y = slices.Clone(evenly(x, maxPoints)), slices.Clone(evenly(y, maxPoints))
	p.add(func(a *area) {
		crowd := len(x) > 100
		if crowd {
			a.dots(x, y, 1.5, fade(ink, 0.3))
		}
		a.band(grid, lower, upper, fade(sky, 0.25))
		for _, c := range few {
			a.line(grid, c, solid(fade(blue, 0.3), 0.6))
		}
		for i, line := range lines {
			a.line(grid, line, pens[i])
		}
		for i := range x {
			if !crowd && drawable(x[i]) && drawable(y[i]) {
				a.ringed(a.at(x[i], y[i]), 3, ink)
			}
		}
	})
	return f
}
