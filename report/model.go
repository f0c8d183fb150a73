package report

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/check"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/family"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/plot"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const maxObservations = 3

var families = family.Of[dist.Distribution, dist.Support, dist.LocationScale]()

// ofModel fills in the sections for any model's first few observations, and returns the checks of all.
func (s *study) ofModel(fit *predict.Fit) (*check.Result, error) {
	result, err := check.Run(s.ctx, fit, check.Options{})
	if err != nil {
		return nil, err
	}
	m, _, err := fit.Parts()
	if err != nil {
		return nil, err
	}
	definition, err := m.Definition()
	if err != nil {
		return nil, err
	}
	// Observations with faults come first.
	observations := slices.Clone(result.Observations)
	slices.SortStableFunc(observations, func(a, b check.Observation) int { return len(b.Faults) - len(a.Faults) })
	for _, o := range first(observations, maxObservations) {
		site := definition.Sites[slices.IndexFunc(definition.Sites, func(site target.Site) bool { return site.Name == o.Name })]
		if site.Kind == target.Observation {
			s.showObservation(fit, site, o)
		}
	}
	return result, nil
}

func (s *study) showObservation(fit *predict.Fit, site target.Site, o check.Observation) {
	v := trace.Variable{Name: site.Name, Dims: site.Dims}
	of := newSubject(o, v.ElementName)
	isAlone := o.Rows == v.Size() || o.Rows == 0 // and not one of many short ones, taken together
	if !isAlone {
		of.where = func(row int) string { return "no. " + grouped(row+1) }
	}
	of.discrete = site.Dist.Support().Discrete
	of.binary = of.discrete && !slices.ContainsFunc(o.Points, func(p check.Point) bool { return p.Observed != 0 && p.Observed != 1 })
	s.showAlongData(fit, of, isAlone && !families.IsMarked(site.Dist))
	if isAlone {
		s.showSimulations(fit, site, of)
	}
	s.showResiduals(of)
}

// showAlongData draws the responses along each predictor, with their fitted values. Along the only one, those are a curve.
func (s *study) showAlongData(fit *predict.Fit, of subject, canPredict bool) {
	if !of.fittedVaries() {
		return
	}
	predictors := of.leadingPredictors(maxPanels)
	points, remark := of.shown(len(predictors))
	var figures []*plot.Figure
	for _, x := range predictors {
		chart := plot.Chart{X: plot.Axis{Label: x.Name, Levels: x.Levels}, Y: plot.Axis{Label: of.Name}, PointsName: "data"}
		for _, p := range points {
			drawn := of.point(p)
			drawn.X, drawn.Y = x.Values[p.Row], p.Observed
			chart.Points = append(chart.Points, drawn)
		}
		if len(of.Predictors) == 1 && of.isFunctionOf(x) {
			chart.EstimateName = "expected value"
			chart.Series = []plot.Series{s.fittedCurve(fit, of, x, canPredict, &chart)}
		} else {
			chart.EstimateName = "local mean of the fitted values"
			chart.Series = []plot.Series{of.trend(x, func(p check.Point) bin { return bin{x.Values[p.Row], p.Fitted, 1} })}
		}
		figures = append(figures, chart.Figure())
	}
	if of.R2 != nil {
		remark += " R² is " + fixed(of.R2.Mean, 2) + "."
	}
	s.show(&s.Curves, "The expected response, over the data."+remark, together("Fit of "+of.Name, figures)...)
}

// isFunctionOf reports whether rows with the same x have the same fitted value.
func (s subject) isFunctionOf(x check.Predictor) bool {
	fitted := map[float64]float64{}
	for _, p := range s.Points {
		if other, seen := fitted[x.Values[p.Row]]; seen && math.Abs(other-p.Fitted) > 1e-9*math.Abs(other) {
			return false
		}
		fitted[x.Values[p.Row]] = p.Fitted
	}
	return true
}

// fittedCurve has bands if the rows are few enough to predict, and then names them in the chart's legend.
func (s *study) fittedCurve(fit *predict.Fit, of subject, x check.Predictor, canPredict bool, chart *plot.Chart) (curve plot.Series) {
	const mostPlaces, leastDraws = 200, 200
	points := slices.SortedFunc(slices.Values(of.Points), func(a, b check.Point) int { return descending(x.Values[b.Row], x.Values[a.Row]) })
	points = slices.CompactFunc(points, func(a, b check.Point) bool { return x.Values[a.Row] == x.Values[b.Row] })
	if len(points) > mostPlaces {
		points = slices.Concat(points[:1], sampled(points[1:len(points)-1], mostPlaces), points[len(points)-1:])
	}
	var intervals []predict.Interval
	if draws := min(5*simulatedValues/of.Rows, curveDraws); canPredict && draws >= leastDraws {
		prediction, err := fit.Predict(predict.Options{Draws: draws})
		if err == nil {
			intervals, err = prediction.Intervals(s.ctx, of.Name, s.mass)
		}
		if !s.failed(&s.Curves, err) {
			chart.IntervalName = intervalName(s.mass)
			chart.OuterName = []string{"of a new row", ""}[count(of.binary)]
		}
	}
	for _, p := range points {
		e := plot.Estimate{X: x.Values[p.Row], Y: p.Fitted}
		if chart.IntervalName != "" {
			e.Low, e.High = intervals[p.Row].MeanLow, intervals[p.Row].MeanHigh
		}
		if chart.OuterName != "" {
			e.OuterLow, e.OuterHigh = intervals[p.Row].Low, intervals[p.Row].High
		}
		curve.Estimates = append(curve.Estimates, e)
	}
	if x.Levels == nil {
		smoothOuter(curve.Estimates, chart.OuterName != "" && !of.discrete)
	}
	return curve
}

// showSimulations leaves out data that are censored or weighted, which plain simulations would not resemble.
func (s *study) showSimulations(fit *predict.Fit, site target.Site, of subject) {
	responses, err := site.Responses.Eval()
	weights, weightsErr := site.Weights.Eval()
	if err != nil || weightsErr != nil || !vec.AllEqual(weights) || families.IsMarked(site.Dist) {
		return
	}
	rows := sampled(slices.DeleteFunc(upTo(len(responses)), func(row int) bool { return math.IsNaN(responses[row]) }), maxSimulatedRows)
	prediction, err := fit.Predict(simulationsFor(len(responses)))
	if len(rows) < 2 || s.failed(&s.Checks, err) {
		return
	}
	data := replication{observed: pickAt(responses, rows), discrete: of.discrete}
	if data.sets, err = simulated(s.ctx, prediction, site.Name, rows); !s.failed(&s.Checks, err) {
		s.showReplication(of, data, someRows(len(rows), len(responses)))
	}
}
