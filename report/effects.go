package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/plot"
)

// intervals draws elements one to a row, on an axis that shows 0.
func (s *study) intervals(elements []element, name func(element) string, label string) *plot.Figure {
	chart := plot.Chart{
		Y: plot.Axis{Label: label}, Zero: true, Sideways: true, Series: make([]plot.Series, 1),
		EstimateName: "mean", IntervalName: percent(s.mass) + " HDI",
	}
	for i, e := range elements {
		chart.X.Levels = append(chart.X.Levels, name(e))
		chart.Series[0].Estimates = append(chart.Series[0].Estimates, plot.Estimate{X: float64(i), Y: e.Mean, Low: e.HDILow, High: e.HDIHigh})
	}
	f := chart.Figure()
	f.Width = halfPageWidth
	return f
}

// reach is how far an element's interval goes from 0.
func (e element) reach() float64 { return max(math.Abs(e.HDILow), math.Abs(e.HDIHigh)) }

// showSlopes gives each linear predictor's coefficients one axis. Those that would be specks on it get another.
func (s *study) showSlopes(elements []element, outline *formula.Outline) {
	const speck, mostFigures = 1.0 / 25, 6
	var figures []*plot.Figure
	for _, names := range outline.Slopes {
		left := slices.DeleteFunc(slices.Clone(elements), func(e element) bool {
			return len(e.variable.Dims) > 0 || !slices.Contains(names, e.Name) || !(e.reach() < math.Inf(1))
		})
		for title := "Coefficients"; len(left) > 0 && len(figures) < mostFigures; title = "Coefficients on a smaller scale" {
			least := speck * slices.MaxFunc(left, func(a, b element) int { return descending(b.reach(), a.reach()) }).reach()
			visible := slices.DeleteFunc(slices.Clone(left), func(e element) bool { return e.reach() < least })
			left = slices.DeleteFunc(left, func(e element) bool { return e.reach() >= least })
			figures = append(figures, s.intervals(visible, func(e element) string { return e.Name }, "").Titled(title))
		}
	}
	s.show(&s.Slopes, "The dashed line is 0, or no effect.", figures...)
}

// showGroupEffects draws each array that has a value for each group, sorted. The elements are in the trace's order.
func (s *study) showGroupEffects(elements []element) {
	const mostFigures, mostRows = 8, 300
	var figures []*plot.Figure
	caption := "How far each group lies from the population, which is the dashed line."
	for len(elements) > 0 && len(figures) < mostFigures {
		v := elements[0].variable
		effects := slices.Clone(elements[:v.Size()])
		elements = elements[v.Size():]
		if !strings.Contains(v.Name, "|") || strings.HasSuffix(v.Name, "|basis") {
			continue
		}
		slices.SortStableFunc(effects, func(a, b element) int { return descending(a.Mean, b.Mean) })
		title := v.Name
		if len(effects) > mostRows {
			title = fmt.Sprintf("%s, at %d even ranks of %s", v.Name, mostRows, grouped(len(effects)))
			ranks := upTo(mostRows)
			for i := range ranks {
				ranks[i] = i * (len(effects) - 1) / (mostRows - 1)
			}
			effects = pickAt(effects, ranks)
		}
		figures = append(figures, s.intervals(effects, element.label, "").Titled(title))
	}
	s.show(&s.Groups, caption, figures...)
}
