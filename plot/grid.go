package plot

import (
	"fmt"
	"slices"
)

const maxGridRows = 10

// Grid sets figures of one panel each side by side, in rows of the given number of columns.
// Each keeps its title. They share a legend, and axes with the same label share a range.
func Grid(columns int, figures ...*Figure) *Figure {
	if columns < 1 || columns > 6 || len(figures) > maxGridRows*columns {
		return failed(fmt.Errorf("a grid has 1 to 6 columns and at most %d rows, not %d figures in %d columns", maxGridRows, len(figures), columns))
	}
	grid := &Figure{columns: slices.Repeat([]float64{1}, columns), stacks: true, shares: true, natural: max(defaultWidth, 180*float64(columns))}
	for i, f := range figures {
		if err := f.Err(); err != nil {
			return &Figure{err: err}
		}
		if len(f.panels) != 1 {
			return failed(fmt.Errorf("figure %d of the grid has %d panels; it must have one", i, len(f.panels)))
		}
		p := f.labelled()[0]
		if f.Title != "" {
			p.title = f.Title
		}
		grid.panels = append(grid.panels, p)
		for _, k := range f.legend {
			if k.shape == rampKey {
				k.name = "low to high, within each panel"
			}
			grid.explain(k)
		}
		for _, text := range f.notes {
			grid.note("%s", text)
		}
	}
	shareRanges(grid.panels, func(p *panel) *axis { return &p.x })
	shareRanges(grid.panels, func(p *panel) *axis { return &p.y })
	return grid
}

func shareRanges(panels []*panel, of func(*panel) *axis) {
	for _, p := range panels {
		for _, other := range panels {
			if a, b := of(p), of(other); a.label != "" && a.label == b.label && a.scale == b.scale && a.names == nil && b.names == nil {
				a.span = a.join(b.span)
			}
		}
	}
}

// labelOnce returns copies of the panels in which an axis is quiet if it repeats the one below it,
// or the one to its left.
func labelOnce(panels []*panel, columns int) []*panel {
	same := func(a, b axis) bool { return a.label != "" && a.label == b.label && a.span == b.span && a.names == nil }
	copies := make([]*panel, len(panels))
	for i, original := range panels {
		p := *original
		p.x.quiet = i+columns < len(panels) && same(p.x, panels[i+columns].x)
		p.y.quiet = i%columns > 0 && same(p.y, panels[i-1].y)
		copies[i] = &p
	}
	return copies
}
