package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/check"
	"github.com/kurumi-mcmc/kurumi/plot"
)

const residualName = "quantile residual"

// showResiduals draws them against the normal's quantiles, the fitted values and the predictors.
func (s *study) showResiduals(of subject) {
	if len(of.Points) == 0 {
		return
	}
	predictors := of.leadingPredictors(maxPanels - 2)
	points, remark := of.shown(len(predictors) + 2)
	figures := []*plot.Figure{s.normalQuantiles(of)}
	if of.fittedVaries() {
		x := check.Predictor{Name: "fitted value"}
		scale := plot.Linear
		if of.scale != plot.Linear {
			scale = plot.Log
		}
		figures = append(figures, residualsAlong(of, points, x, scale, func(p check.Point) float64 { return p.Fitted }))
	}
	for _, x := range predictors {
		figures = append(figures, residualsAlong(of, points, x, plot.Linear, func(p check.Point) float64 { return x.Values[p.Row] }))
	}
	caption := "If the model is right, quantile residuals are standard normal, whatever the family: they follow the line of the first panel."
	if len(figures) > 1 {
		caption += " In the others they lie evenly about 0, and so do any local means, which are blue."
	}
	caption += of.tiltRemark()
	if of.censoring != nil {
		caption += " That of a censored row is drawn at random from those it could have."
	}
	s.show(&s.Residuals, caption+remark, together("Residuals of "+of.Name, figures)...)
}

func (s subject) fittedVaries() bool {
	return !s.categorical && slices.ContainsFunc(s.Points, func(p check.Point) bool {
		return math.Abs(p.Fitted-s.Points[0].Fitted) > 1e-12*math.Abs(p.Fitted)
	})
}

func (s subject) tiltRemark() string {
	if !s.hasGroups || !s.fittedVaries() {
		return ""
	}
	return " The fit draws small groups towards the rest, which may tilt the points upwards along the fitted values."
}

// leadingPredictors puts first those that a fault runs along, and leaves out those with many levels.
func (s subject) leadingPredictors(most int) []check.Predictor {
	blamed := map[string]bool{}
	for _, f := range s.Faults {
		for _, f := range append([]check.Fault{f}, f.Symptoms...) {
			blamed[f.Predictor] = true
		}
	}
	predictors := slices.DeleteFunc(slices.Clone(s.Predictors), func(p check.Predictor) bool {
		return len(p.Levels) > 2*maxLevelsAcross && !blamed[p.Name]
	})
	slices.SortStableFunc(predictors, func(a, b check.Predictor) int { return count(blamed[b.Name]) - count(blamed[a.Name]) })
	predictors = first(predictors, most)
	for i, p := range predictors {
		predictors[i] = asLevels(p)
	}
	return predictors
}

// asLevels takes an indicator, such as 0 or 1, as a factor, so that its points spread out.
func asLevels(p check.Predictor) check.Predictor {
	low, high := slices.Min(p.Values), slices.Max(p.Values)
	if p.Levels != nil || high-low > 1 || slices.ContainsFunc(p.Values, func(v float64) bool { return v != low && v != high }) {
		return p
	}
	codes := make([]float64, len(p.Values))
	for row, v := range p.Values {
		codes[row] = float64(count(v == high))
	}
	return check.Predictor{Name: p.Name, Values: codes, Levels: []string{fmt.Sprintf("%.6g", low), fmt.Sprintf("%.6g", high)}}
}

func residualChart(x plot.Axis) plot.Chart {
	return plot.Chart{X: x, Y: plot.Axis{Label: residualName}, Zero: true, PointsName: "rows"}
}

func residualsAlong(of subject, points []check.Point, x check.Predictor, scale plot.Scale, at func(check.Point) float64) *plot.Figure {
	const fewestForTrend = 20
	chart := residualChart(plot.Axis{Label: x.Name, Levels: x.Levels, Scale: scale})
	for _, p := range points {
		drawn := of.point(p)
		drawn.X, drawn.Y = at(p), p.Residual
		chart.Points = append(chart.Points, drawn)
	}
	if len(of.Points) >= fewestForTrend {
		chart.Series = []plot.Series{of.trend(x, func(p check.Point) bin { return bin{at(p), p.Residual, 1} })}
	}
	return chart.Figure()
}

// trend joins local means along x, of the rows that are a fair sample.
func (s subject) trend(x check.Predictor, of func(check.Point) bin) (trend plot.Series) {
	var rows []bin
	for _, p := range s.Points {
		if p.Tested {
			rows = append(rows, of(p))
		}
	}
	for _, b := range binned(rows, binsFor(x, len(rows))) {
		trend.Estimates = append(trend.Estimates, plot.Estimate{X: b.x, Y: b.y})
	}
	return trend
}

// normalQuantiles is a QQ plot of the rows that are a fair sample. A flagged row outside the sample is at the end.
func (s *study) normalQuantiles(of subject) *plot.Figure {
	const tail, middle, gridPoints = 40, 200, 40
	points := slices.DeleteFunc(slices.Clone(of.Points), func(p check.Point) bool { return !p.Tested && !p.Flagged })
	slices.SortFunc(points, func(a, b check.Point) int { return descending(b.Residual, a.Residual) })
	n := float64(len(points))
	chart := residualChart(plot.Axis{Label: "normal quantile"})
	for rank, p := range points {
		if p.Flagged || rank < tail || rank >= len(points)-tail || rank%(len(points)/middle+1) == 0 {
			drawn := of.point(p)
			drawn.X, drawn.Y = distuv.UnitNormal.Quantile((float64(rank)+0.5)/n), p.Residual
			chart.Points = append(chart.Points, drawn)
		}
	}
	// The k-th of n sorted uniform values is Beta(k, n + 1 − k).
	var line plot.Series
	for i := 0; i < gridPoints && n > 1; i++ {
		z := distuv.UnitNormal.Quantile(0.5/n) * (1 - 2*float64(i)/(gridPoints-1))
		k := n*distuv.UnitNormal.CDF(z) + 0.5
		end := func(p float64) float64 {
			return distuv.UnitNormal.Quantile(distuv.Beta{Alpha: k, Beta: n + 1 - k}.Quantile(p))
		}
		line.Estimates = append(line.Estimates, plot.Estimate{X: z, Y: z, OuterLow: end((1 - s.mass) / 2), OuterHigh: end((1 + s.mass) / 2)})
	}
	chart.Series = []plot.Series{line}
	chart.OuterName = intervalName(s.mass) + " by chance"
	return chart.Figure()
}

// againstFitted sets the responses against their fitted values.
func againstFitted(of subject) *plot.Figure {
	chart := plot.Chart{
		X: plot.Axis{Label: "fitted value", Scale: of.scale}, Y: plot.Axis{Label: of.Name, Scale: of.scale},
		PointsName: "rows", EstimateName: "equal",
	}
	var rows []bin
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range of.Points {
		low, high = min(low, p.Fitted), max(high, p.Fitted)
		if p.Tested {
			rows = append(rows, bin{p.Fitted, p.Observed, 1})
		}
	}
	chart.Series = []plot.Series{{Estimates: []plot.Estimate{{X: low, Y: low}, {X: high, Y: high}}}}
	if of.binary {
		chart.Points = averages(binned(rows, binsFor(check.Predictor{}, len(rows))), 0)
		return chart.Figure()
	}
	points, _ := of.shown(maxPanels / 2)
	for _, p := range points {
		drawn := of.point(p)
		drawn.X, drawn.Y = p.Fitted, p.Observed
		chart.Points = append(chart.Points, drawn)
	}
	return chart.Figure()
}
