package check

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/special"
)

// prepareCategories is for responses that have no order, so that a shift of their residuals means nothing.
func (e *examination) prepareCategories(v *view) (err error) {
	const mostCategories = 6
	counts := make([]float64, int(slices.Max(e.responses))+1)
	for _, row := range e.rows {
		counts[int(e.responses[row])]++
	}
	var outputs []autodiff.Expr
	for _, category := range lowest(mostCategories, len(counts), func(k int) float64 { return -counts[k] }) {
		e.categories = append(e.categories, float64(category))
		outputs = append(outputs, v.dist.LogDensity(v.responses.Scale(0).Shift(float64(category))))
	}
	e.logChances, err = v.compile(outputs...)
	return err
}

// categoryCurvature tests each category against the rest, and keeps the strongest curve along each axis.
func (e *examination) categoryCurvature(arguments []float64) (faults []Fault) {
	intervals, chances := make([]interval, e.tested), make([]float64, e.tested)
	for k, logChances := range e.logChances(arguments) {
		for i, row := range e.rows[:e.tested] {
			threshold := -special.NormalLogQuantile(min(max(logChances[i], -1e4), -1e-300))
			chances[i] = math.Exp(logChances[i])
			intervals[i] = interval{math.Inf(-1), threshold}
			if e.responses[row] == e.categories[k] {
				intervals[i] = interval{threshold, math.Inf(1)}
			}
		}
		for _, f := range e.curvature(intervals, e.axesWith(chances), level/float64(len(e.categories))) {
			if at := slices.IndexFunc(faults, f.isSame); at < 0 {
				faults = append(faults, f)
			} else if f.evidence > faults[at].evidence {
				faults[at] = f
			}
		}
	}
	return faults
}
