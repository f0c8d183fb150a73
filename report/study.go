package report

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/check"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/plot"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const (
	maxPanels     = 9    // of predictors, in one section
	maxPoints     = 1500 // in one panel
	sectionPoints = 4500
	// More levels than this need a row each.
	maxLevelsAcross = 6
)

// An exhibit is some figures with their caption. One that could not be made has only a caption.
type exhibit struct {
	Caption  string
	Pictures []picture
}

// A study sets a fit beside its data.
type study struct {
	ctx     context.Context
	mass    float64
	gallery *gallery

	Curves, Checks, Residuals, Slopes, Groups []exhibit
}

// show adds figures to a section. What the data or the draws do not allow is said, and fails no report.
func (s *study) show(section *[]exhibit, caption string, figures ...*plot.Figure) {
	e := exhibit{Caption: caption}
	for _, f := range figures {
		if s.failed(section, f.Err()) {
			return
		}
		e.Pictures = append(e.Pictures, s.gallery.drawForBoth(f.Title, f))
	}
	if e.Pictures != nil {
		*section = append(*section, e)
	}
}

func (s *study) failed(section *[]exhibit, err error) bool {
	if err != nil {
		*section = append(*section, exhibit{Caption: fmt.Sprintf("A picture is left out: %s.", failure.Message(err, nil))})
	}
	return err != nil
}

// together sets figures of one panel each in a grid, where they share their axes and their legend.
func together(title string, figures []*plot.Figure) []*plot.Figure {
	if len(figures) == 0 {
		return nil
	}
	columns := []int{1, 2, 3, 2, 3, 3, 3, 3, 3, 5, 4, 4, 5, 5, 5, 4, 6, 6, 5, 5}[min(len(figures), 20)-1]
	grid := plot.Grid(columns, figures...).Titled(title)
	grid.Width = []float64{singleWidth, 760, pageWidth}[min(columns, 3)-1]
	return []*plot.Figure{grid}
}

func percent(mass float64) string { return fmt.Sprintf("%.10g%%", 100*mass) }

func intervalName(mass float64) string { return percent(mass) + " interval" }

// A subject is one observation of the model, as the pictures show it.
type subject struct {
	check.Observation
	where     func(row int) string
	censoring []float64 // in the codes of a formula's outline, or nil
	scale     plot.Scale
	// binary and categorical responses say little one by one, so their means are drawn.
	binary, categorical bool
	discrete, hasGroups bool
}

// newSubject also flags the row at which a finding of curvature says that it is worst.
func newSubject(o check.Observation, where func(row int) string) subject {
	o.Points = slices.Clone(o.Points)
	for _, f := range o.Faults {
		for i, p := range o.Points {
			o.Points[i].Flagged = p.Flagged || f.Kind == check.Curvature && slices.Index(f.Rows, p.Row) == 0
		}
	}
	return subject{Observation: o, where: where}
}

// point leaves the coordinates to the caller.
func (s subject) point(p check.Point) (drawn plot.Point) {
	if p.Flagged {
		drawn.Flag = s.where(p.Row)
	}
	switch {
	case s.censoring == nil:
	case s.censoring[p.Row] > 0:
		drawn.Shape = plot.AtLeast
	case s.censoring[p.Row] < 0:
		drawn.Shape = plot.AtMost
	}
	return drawn
}

// shown returns the points for each of so many panels, and a sentence if they are not all of the rows.
func (s subject) shown(panels int) (points []check.Point, remark string) {
	const extremes = 10
	points = s.Points
	if most := min(maxPoints, sectionPoints/max(panels, 1)); len(points) > most {
		points = slices.SortedStableFunc(slices.Values(points), func(a, b check.Point) int {
			return descending(math.Abs(a.Residual)+100*float64(count(a.Flagged)), math.Abs(b.Residual)+100*float64(count(b.Flagged)))
		})
		kept := extremes + max(slices.IndexFunc(points, func(p check.Point) bool { return !p.Flagged }), 0)
		kept = min(kept, most/2)
		points = append(points[:kept:kept], sampled(points[kept:], most-kept)...)
	}
	if len(points) < len(s.Points) {
		remark = fmt.Sprintf(" The points are %s of %s rows: a random sample, and those that fit worst.", grouped(len(points)), grouped(s.Rows))
	} else if len(points) < s.Rows {
		remark = fmt.Sprintf(" The points are the %s of %s rows that were checked.", grouped(len(points)), grouped(s.Rows))
	}
	return points, remark
}

// sampled returns at most n items, in their order. They are the same every time.
func sampled[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	places := rand.New(rand.NewPCG(1, 1)).Perm(len(items))[:n]
	slices.Sort(places)
	return pickAt(items, places)
}

func pickAt[T any](items []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = items[place]
	}
	return picked
}

func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// spreadingScale returns one that spreads out positive values, if most of them crowd near 0.
func spreadingScale(values []float64) plot.Scale {
	values = slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(values) == 0 {
		return plot.Linear
	}
	low, high := floats.Min(values), floats.Max(values)
	slices.Sort(values)
	switch crowded := values[len(values)/2] < high/6; {
	case !crowded || low < 0 || low == 0 && high < 10:
		return plot.Linear
	case low == 0:
		return plot.Sqrt
	default:
		return plot.Log
	}
}

// compare fills in the sections that need the data, and returns the summary with the checks' findings.
// If the checks cannot be made, the verdict says why. Only a regression has an outline.
func (s *study) compare(summary diagnostics.Summary, draws trace.Draws, options Options) (_ diagnostics.Summary, outline *formula.Outline) {
	var result *check.Result
	var err error
	if options.Regression != nil {
		result, outline, err = s.ofRegression(options.Regression, draws)
	} else if options.Fit != nil {
		result, err = s.ofModel(options.Fit)
	}
	if err != nil {
		return summary.WithFit(diagnostics.FitCheck{Skipped: []string{"The cause: " + failure.Message(err, nil) + "."}}, nil), nil
	}
	return result.AddTo(summary), outline
}
