package report

import (
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/check"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/plot"
)

const (
	maxGroupings = 3
	maxFacets    = 20
	groupDraws   = 1000
)

// showGroups draws each group's own fit. With no predictor, that is the first picture of the data.
func (r regression) showGroups() {
	for _, g := range first(r.outline.Groupings, maxGroupings) {
		if g.Levels == nil || r.categorical {
			continue
		}
		if len(r.outline.Predictors) == 0 {
			r.showLevels(g)
		} else if at := slices.IndexFunc(r.outline.Predictors, func(x formula.Input) bool { return variesWithin(x, g) }); at >= 0 {
			r.showFacets(r.outline.Predictors[at], g)
		}
	}
}

// variesWithin reports whether a number takes three or more values in the average group.
func variesWithin(x, g formula.Input) bool {
	const fewest = 3
	seen := map[[2]float64]bool{}
	for row := 0; x.Levels == nil && row < len(x.Values) && len(seen) < fewest*len(g.Levels); row++ {
		seen[[2]float64{x.Values[row], g.Values[row]}] = true
	}
	return len(seen) >= fewest*len(g.Levels)
}

func (r regression) showLevels(g formula.Input) {
	v := newView(g, 0)
	answer, err := r.ask(v, curveDraws)
	if r.failed(&r.Curves, err) {
		return
	}
	var points []check.Point
	for _, rows := range r.pointsOf(g, v.places, maxPoints/len(v.places)) {
		points = append(points, rows...)
	}
	chart := r.chart(v, answer, points)
	chart.Sideways = true
	if r.failed(&r.Curves, r.addPopulation(&chart)) {
		return
	}
	caption := "Each group's expected response is drawn from its own data towards the population's, which is the last row."
	if r.outline.SE != nil {
		caption += " A row's bar is one standard error either way."
	}
	f := chart.Figure().Titled(answer.Of + " by " + g.Name)
	f.Width = singleWidth
	r.show(&r.Curves, caption+someGroups(len(v.places), g), f)
}

// addPopulation adds a level for a group whose effects are 0.
func (r regression) addPopulation(chart *plot.Chart) error {
	query := formula.Query{Mass: r.mass, AsWritten: true, WithoutGroups: true, KeepDraws: true}
	query.Draws = curveDraws
	answer, err := r.questions.Average(r.ctx, query)
	if err != nil {
		return err
	}
	e := plot.Estimate{X: float64(len(chart.X.Levels)), Y: answer.Estimates[0].Mean}
	e.Low, e.High = r.central(answer.Estimates[0].Draws)
	chart.X.Levels = append(chart.X.Levels, "(population)")
	chart.Series[0].Estimates = append(chart.Series[0].Estimates, e)
	return nil
}

func (r regression) showFacets(x, g formula.Input) {
	const gridPoints = 25
	v := newView(x, gridPoints)
	var groups []float64
	for _, level := range sampled(upTo(len(g.Levels)), maxFacets) {
		groups = append(groups, float64(level))
		v.by.Levels = append(v.by.Levels, g.Levels[level])
	}
	v.by.Name = g.Name
	answer, err := r.ask(v, groupDraws)
	if r.failed(&r.Groups, err) {
		return
	}
	all := r.series(v, answer, false)
	var facets []*plot.Figure
	for k, points := range r.pointsOf(g, groups, maxPoints/len(groups)) {
		chart := plot.Chart{
			X: v.axis(), Y: plot.Axis{Label: answer.Of, Scale: r.scale}, Series: []plot.Series{{Estimates: all[k].Estimates}},
			PointsName: "data", EstimateName: "expected value", IntervalName: intervalName(r.mass),
		}
		for _, p := range points {
			chart.Points = append(chart.Points, r.pointIn(v, p))
		}
		facets = append(facets, chart.Figure().Titled(v.by.Levels[k]))
	}
	caption := "Each group's own fit."
	if answer.Held != nil {
		caption += " Other predictors are held at " + listed(answer.Held) + "."
	}
	r.show(&r.Groups, caption+someGroups(len(groups), g), together(answer.Of+" by "+x.Name+", for each "+g.Name, facets)...)
}

// pointsOf returns the rows of some groups, which are in order: at most so many of each, and the flagged.
func (r regression) pointsOf(g formula.Input, groups []float64, most int) [][]check.Point {
	flagged := map[int]bool{}
	for _, p := range r.Points {
		flagged[p.Row] = p.Flagged
	}
	marked, others := make([][]check.Point, len(groups)), make([][]check.Point, len(groups))
	for row, group := range g.Values {
		if k, found := slices.BinarySearch(groups, group); found && flagged[row] {
			marked[k] = append(marked[k], check.Point{Row: row, Flagged: true})
		} else if found {
			others[k] = append(others[k], check.Point{Row: row})
		}
	}
	for k := range marked {
		marked[k] = append(first(marked[k], most), sampled(others[k], most)...)
	}
	return marked
}

func someGroups(shown int, g formula.Input) string {
	if shown == len(g.Levels) {
		return ""
	}
	return fmt.Sprintf(" These are a random %d of the %s groups.", shown, grouped(len(g.Levels)))
}
