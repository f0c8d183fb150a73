package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/check"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/plot"
	"github.com/kurumi-mcmc/kurumi/predict"
)

const (
	curveDraws   = 4000
	maxSeries    = 5
	maxLevelRows = 30
)

// A view is one chart of the response along a predictor, perhaps with a series for each level of another.
type view struct {
	x, by formula.Input
	// places are where the estimates are made: numbers, or positions among the levels.
	places []float64
}

func newView(x formula.Input, gridPoints int) view {
	v := view{x: x}
	if x.Levels != nil {
		for _, level := range sampled(upTo(len(x.Levels)), maxLevelRows) {
			v.places = append(v.places, float64(level))
		}
		return v
	}
	low, high := floats.Min(x.Values), floats.Max(x.Values)
	v.places = floats.Span(make([]float64, gridPoints), low, high)
	if v.axis().Scale == plot.Log {
		floats.LogSpan(v.places, low, high)
	}
	v.places[0], v.places[gridPoints-1] = low, high // whatever the rounding
	return v
}

func (v view) axis() plot.Axis {
	a := plot.Axis{Label: v.x.Name}
	switch {
	case v.x.Levels != nil:
		a.Levels = v.cells()
	case v.x.IsDate:
		a.Scale = plot.Dates
	case v.x.IsLogged && floats.Min(v.x.Values) > 0:
		a.Scale = plot.Log
	}
	return a
}

// cells returns the places as a file would have them.
func (v view) cells() (cells []string) {
	for _, place := range v.places {
		cells = append(cells, v.x.Cell(place))
	}
	return cells
}

// along returns where something with the given value of x lies on the axis, or NaN if its level is not shown.
func (v view) along(value float64) float64 {
	if v.x.Levels == nil {
		return value
	}
	if at, found := slices.BinarySearch(v.places, value); found {
		return float64(at)
	}
	return math.NaN()
}

// showPopulation draws the response along each predictor.
func (r regression) showPopulation() {
	const gridPoints = 80
	predictors := first(r.outline.Predictors, maxPanels)
	points, remark := r.shown(len(predictors))
	var plain, crossed, sideways []*plot.Figure
	var held []string
	for _, x := range predictors {
		v := newView(x, gridPoints)
		v.by = r.partnerOf(x)
		answer, err := r.ask(v, curveDraws)
		if r.failed(&r.Curves, err) {
			continue
		}
		for _, value := range answer.Held {
			if !slices.Contains(held, value) {
				held = append(held, value)
			}
		}
		chart := r.chart(v, answer, points)
		f := chart.Figure()
		f.Width = []float64{singleWidth, halfPageWidth}[count(len(predictors) > 1)]
		title := answer.Of + " by " + strings.Join(v.names(), " and ")
		switch {
		case len(v.places) < len(x.Levels):
			sideways = append(sideways, f.Titled(fmt.Sprintf("%s: a random %d of %s levels", title, len(v.places), grouped(len(x.Levels)))))
		case chart.Sideways:
			sideways = append(sideways, f.Titled(title))
		case v.by.Levels != nil:
			crossed = append(crossed, f.Titled(title))
		default:
			plain = append(plain, f)
		}
	}
	caption := "The expected response, over the data."
	if held != nil {
		caption += " Where one predictor varies, the others are held at " + listed(held) + "."
	}
	if r.binary && (held != nil || r.outline.Groupings != nil) {
		caption += " The observed means are adjusted to match: each is the estimate plus its rows' mean residual."
	} else if held != nil {
		caption += " The rows have their own values of those, so an estimate need not lie in their midst."
	}
	if r.outline.Groupings != nil {
		caption += " Group effects are 0, so the intervals leave out how groups differ."
	}
	if more := len(r.outline.Predictors) - len(predictors); more > 0 {
		caption += fmt.Sprintf(" These are the first %d of %d predictors.", len(predictors), len(predictors)+more)
	}
	if r.categorical {
		remark = ""
	}
	r.show(&r.Curves, caption+remark, slices.Concat(crossed, together("Fit of "+r.Name, plain), sideways)...)
}

func (v view) names() []string {
	if v.by.Levels == nil {
		return []string{v.x.Name}
	}
	return []string{v.x.Name, v.by.Name}
}

// partnerOf returns a factor with few levels that interacts with x, or is its only company. It has no levels if there is none.
func (r regression) partnerOf(x formula.Input) formula.Input {
	for _, other := range r.outline.Predictors {
		isFew := other.Levels != nil && len(other.Levels) <= maxSeries
		isCompany := slices.Contains(x.Partners, other.Name) || len(r.outline.Predictors) == 2 && x.Levels == nil
		if isFew && isCompany && !r.categorical {
			return other
		}
	}
	return formula.Input{}
}

func (r regression) ask(v view, draws int) (*formula.Answer, error) {
	query := formula.Query{
		Mass: r.mass, AsWritten: true, KeepDraws: true,
		At: map[string][]string{v.x.Name: v.cells()}, Options: predict.Options{Draws: draws},
	}
	if v.by.Levels != nil {
		query.At[v.by.Name] = v.by.Levels
	}
	return r.questions.Conditional(r.ctx, query, v.names()...)
}

// chart has a series for each category of the response, or each level of the view's second predictor.
func (r regression) chart(v view, answer *formula.Answer, points []check.Point) plot.Chart {
	chart := plot.Chart{
		X: v.axis(), Y: plot.Axis{Label: answer.Of, Scale: r.scale},
		PointsName: "data", EstimateName: "expected value", IntervalName: intervalName(r.mass),
	}
	chart.Sideways = len(chart.X.Levels) > maxLevelsAcross
	levels := r.design.ResponseLevels()
	switch {
	case r.categorical || r.binary && levels == nil:
		chart.Y.Label = "probability of " + answer.Of
	case levels != nil:
		chart.Y.Label = "P(" + answer.Of + " = " + levels[1] + ")"
	}
	// A new row has no standard error, and a single trial no interval worth drawing.
	if !r.binary && !r.categorical && r.outline.Trials == nil && r.outline.SE == nil {
		chart.OuterName = "of a new row"
	}
	chart.Series = r.series(v, answer, chart.OuterName != "")
	if r.categorical {
		chart.Points = r.shares(v)
	} else if r.binary {
		chart.Points = r.adjustedShares(v, chart.Series)
	}
	for _, p := range points {
		if r.categorical || r.binary && v.x.Levels != nil && !p.Flagged {
			continue
		}
		chart.Points = append(chart.Points, r.pointIn(v, p))
	}
	return chart
}

func (r regression) series(v view, answer *formula.Answer, withNew bool) []plot.Series {
	all := make([]plot.Series, len(answer.Estimates)/len(v.places))
	for i, e := range answer.Estimates {
		k := e.Row / len(v.places)
		if r.categorical {
			k = i % len(all)
			all[k].Name = e.Category
		} else if v.by.Levels != nil {
			all[k].Name = v.by.Name + " = " + v.by.Levels[k]
		}
		drawn := plot.Estimate{X: v.along(v.places[e.Row%len(v.places)]), Y: e.Mean}
		drawn.Low, drawn.High = r.central(e.Draws)
		if withNew {
			drawn.OuterLow, drawn.OuterHigh = r.central(e.NewDraws)
		}
		all[k].Estimates = append(all[k].Estimates, drawn)
	}
	for _, s := range all {
		if withNew && v.x.Levels == nil {
			smoothOuter(s.Estimates, r.scale == plot.Linear && !r.discrete)
		}
	}
	return all
}

// central returns the interval with equal tails. Unlike an HDI, it is the same on any scale, and moves smoothly along a curve.
func (s *study) central(draws []float64) (low, high float64) {
	if len(draws) == 0 {
		return math.NaN(), math.NaN()
	}
	slices.Sort(draws)
	outside := int((1 - s.mass) / 2 * float64(len(draws)))
	return draws[outside], draws[len(draws)-1-outside]
}

// smoothOuter averages out the noise of simulation among neighbours. About the curve, that leaves its bends alone.
func smoothOuter(estimates []plot.Estimate, aboutCurve bool) {
	const reach = 3
	raw := slices.Clone(estimates)
	for i := range estimates {
		steps := min(reach, i, len(raw)-1-i)
		near := raw[i-steps : i+steps+1]
		if aboutCurve {
			near = raw[max(i-reach, 0):min(i+reach+1, len(raw))]
		}
		var low, high float64
		for _, e := range near {
			shift := float64(count(aboutCurve)) * (raw[i].Y - e.Y)
			low += (e.OuterLow + shift) / float64(len(near))
			high += (e.OuterHigh + shift) / float64(len(near))
		}
		estimates[i].OuterLow, estimates[i].OuterHigh = low, high
	}
}

func (r regression) pointIn(v view, p check.Point) plot.Point {
	drawn := r.point(p)
	drawn.X, drawn.Y = v.along(v.x.Values[p.Row]), r.outline.Responses[p.Row]
	if r.outline.Trials != nil {
		drawn.Y /= r.outline.Trials[p.Row]
	}
	if r.outline.SE != nil {
		drawn.Error = r.outline.SE[p.Row]
	}
	if v.by.Values != nil {
		drawn.Series = 1 + int(v.by.Values[p.Row])
	}
	return drawn
}

// listed joins the first few of some phrases.
func listed(phrases []string) string {
	const most = 12
	phrases = slices.Clone(phrases)
	for i, phrase := range phrases {
		phrases[i] = strings.Replace(phrase, " = ", "\u00a0=\u00a0", 1)
	}
	if len(phrases) > most {
		return strings.Join(phrases[:most], ", ") + fmt.Sprintf(" and %d more", len(phrases)-most)
	}
	return strings.Join(phrases, ", ")
}
