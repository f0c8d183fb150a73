package report

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/plot"
)

// shares returns how often each category is seen, in bins along x.
func (r regression) shares(v view) (points []plot.Point) {
	const mostRows = 20_000
	rows := sampled(upTo(r.Rows), mostRows)
	for k := range r.design.ResponseLevels() {
		var seen []bin
		for _, row := range rows {
			seen = append(seen, r.binOf(v, row, float64(count(r.outline.Responses[row] == float64(k)))))
		}
		points = append(points, averages(binned(seen, binsFor(v.x.Predictor, len(seen))), k+1)...)
	}
	return points
}

// adjustedShares returns partial residuals in bins: how often the event would be seen if the rows'
// other inputs were as the series hold them. With no other inputs they are the plain shares.
func (r regression) adjustedShares(v view, series []plot.Series) (points []plot.Point) {
	for k, s := range series {
		var seen []bin
		for _, p := range r.Points {
			if v.by.Values == nil || v.by.Values[p.Row] == float64(k) {
				b := r.binOf(v, p.Row, p.Observed-p.Fitted)
				b.y += estimateAt(s, b.x)
				seen = append(seen, b)
			}
		}
		bins := binned(seen, binsFor(v.x.Predictor, len(seen)))
		for i, b := range bins {
			bins[i].y = min(max(b.y, 0), 1)
		}
		points = append(points, averages(bins, (k+1)*count(len(series) > 1))...)
	}
	return points
}

func (r regression) binOf(v view, row int, y float64) bin {
	b := bin{v.along(v.x.Values[row]), y, 1}
	if r.outline.Weights != nil {
		b.weight = r.outline.Weights[row]
	}
	return b
}

// estimateAt interpolates a series, whose estimates are in order.
func estimateAt(s plot.Series, x float64) float64 {
	at, found := slices.BinarySearchFunc(s.Estimates, x, func(e plot.Estimate, x float64) int { return descending(x, e.X) })
	if found {
		return s.Estimates[at].Y
	} else if at == 0 || at == len(s.Estimates) {
		return math.NaN()
	}
	a, b := s.Estimates[at-1], s.Estimates[at]
	return a.Y + (b.Y-a.Y)*(x-a.X)/(b.X-a.X)
}
