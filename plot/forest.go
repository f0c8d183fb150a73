package plot

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const (
	maxForestRows   = 1000
	maxForestPanels = 12
	maxNamedRows    = 50 // in a panel; with more, the rows are packed and sorted
)

// An estimate is one fit's mark on a row. Its wide interval is nowhere if it has no draws.
type estimate struct {
	median       float64
	narrow, wide span
}

type forestRow struct {
	element
	estimates []estimate
	extent    span
}

// Forest shows each element's median with its 50% and 94% highest-density intervals, one to a row.
// Variables on different scales get axes of their own. A long variable is sorted by median.
func Forest(tr trace.Draws, names ...string) *Figure {
	return CompareForests([]Fit{{Posterior: tr}}, names...)
}

// CompareForests is [Forest] for up to six fits, side by side on each row.
func CompareForests(fits []Fit, names ...string) *Figure {
	elements, columns, err := chooseAmong(fits, names)
	if err != nil {
		return failed(err)
	}
	f := &Figure{columns: []float64{1}, natural: 480}
	var groups [][]forestRow
	for _, e := range f.limit(elements, maxForestRows/len(fits)) {
		row := forestRow{e, make([]estimate, len(fits)), nowhere}
		for i, fit := range fits {
			row.estimates[i].wide = nowhere
			column, ok := columns[i][e.name]
			if !ok {
				continue
			}
			s, err := read(fit.Posterior, element{column: column, angle: e.angle})
			if err != nil {
				return failed(err)
			}
			f.noteLost(e.name, len(s.values), s.sample)
			if len(s.sample) == 0 {
				f.note("%s has no finite draws.", e.name)
			}
			if e.angle && row.extent != nowhere && len(s.sample) > 0 { // all fits on one side of ±π
				floats.AddConst(nearest(s.centre, row.extent.at(0.5))-s.centre, s.sample)
			}
			row.estimates[i] = estimate{s.quantile(0.5), s.hdi(0.5), s.hdi(diagnostics.HDIMass)}
			row.extent = row.extent.join(row.estimates[i].wide).join(row.estimates[i].narrow)
		}
		if last := len(groups) - 1; last >= 0 && (len(groups) == maxForestPanels || belongs(groups[last], row)) {
			groups[last] = append(groups[last], row)
		} else {
			groups = append(groups, []forestRow{row})
		}
	}
	for _, rows := range groups {
		f.panels = append(f.panels, f.forestPanel(rows, len(groups) > 4))
	}

	shade := blue
	if len(fits) > 1 {
		shade = muted
		for i, fit := range fits {
			f.explain(key{cmp.Or(fit.Name, fmt.Sprintf("fit %d", i)), boxKey, hue(i)})
		}
	}
	f.explain(key{"median", dotKey, shade}, key{"50% HDI", lineKey, shade}, key{hdiName, thinKey, shade})
	return f
}

// belongs reports whether a row can share the axis of a group: it is of the same variable, or no
// row would be squashed.
func belongs(group []forestRow, row forestRow) bool {
	if last := group[len(group)-1]; row.variable != "" || last.variable != "" {
		return row.variable == last.variable
	}
	all, narrowest := row.extent, row.extent.width()
	for _, other := range group {
		all, narrowest = all.join(other.extent), min(narrowest, other.extent.width())
	}
	return narrowest >= all.width()/8
}

func (f *Figure) forestPanel(rows []forestRow, crowded bool) *panel {
	n, fits := float64(len(rows)), len(rows[0].estimates)
	pitch, stride, weight := vg.Length(7+8*fits), 1, vg.Length(1)
	if len(rows) > maxNamedRows || crowded && len(rows) > maxNamedRows/3 {
		slices.SortStableFunc(rows, func(a, b forestRow) int { return cmp.Compare(b.estimates[0].median, a.estimates[0].median) })
		f.note("Long variables are sorted by median, and only some of their rows are named.")
		pitch = min(4*vg.Length(fits), 360/vg.Length(n))
		stride, weight = int(14/pitch)+1, max(pitch/vg.Length(fits)/8, 0.2)
	}
	p := &panel{height: pitch*vg.Length(n) + 6}
	pad := float64(3 / pitch)
	p.y.span = span{-0.5 - pad, n - 0.5 + pad}
	extent := nowhere
	for r, row := range rows {
		extent = extent.join(row.extent)
		if r%stride == 0 {
			p.y.names = append(p.y.names, tick{n - 1 - float64(r), row.name})
		}
	}
	p.x.span = extent.padded(0.04)
	p.add(func(a *area) {
		a.plumb(0, solid(rule, 0.8))
		for r, row := range rows {
			for i, e := range row.estimates {
				if e.wide == nowhere {
					continue
				}
				y := n - 1 - float64(r) + (float64(fits-1)/2-float64(i))/float64(fits+1)
				a.line([]float64{e.wide.low, e.wide.high}, []float64{y, y}, solid(fade(hue(i), min(1, 0.4+float64(weight))), 1.1*weight))
				a.line([]float64{e.narrow.low, e.narrow.high}, []float64{y, y}, solid(hue(i), 3*weight))
				if weight < 1 {
					a.dots([]float64{e.median}, []float64{y}, 3*weight, mix(hue(i), ink, 0.5))
				} else if a.x.has(e.median) {
					a.ringed(a.at(e.median, y), 2.8, hue(i))
				}
			}
		}
	})
	return p
}
