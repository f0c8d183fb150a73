package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg"
)

const (
	margin, gutter vg.Length = 14, 20
	flowingWidth             = 190 // the least width of a panel that flows into columns
	narrowWidth              = 400
	manyPanels               = 10 // so many stand two abreast even in a narrow figure
	maxNotes                 = 6
)

// A layout is a figure with everything placed. Until it is painted, heights count down from zero.
type layout struct {
	*typesetter
	width, height vg.Length
	lines         []label
	keys          []placedKey
	frames        []*frame
}

// labelled returns copies of the panels with the user's axis labels.
func (f *Figure) labelled() []*panel {
	if len(f.panels) != 1 {
		return f.panels
	}
	p := *f.panels[0]
	p.x.label, p.y.label = cmp.Or(f.XLabel, p.x.label), cmp.Or(f.YLabel, p.y.label)
	return []*panel{&p}
}

func (f *Figure) layOut(t *typesetter) *layout {
	width := cmp.Or(f.Width, f.natural, defaultWidth)
	columns := f.columns
	switch {
	case columns == nil:
		n := min(max(int(width/flowingWidth), 1), len(f.panels))
		if len(f.panels) == 4 && n == 3 {
			n = 2
		}
		if f.Width == 0 && n == 1 {
			width = 380
		}
		columns = slices.Repeat([]float64{1}, n)
	case f.stacks && width < narrowWidth:
		columns = slices.Repeat([]float64{1}, 1+min(len(f.panels)/manyPanels, 1))
	}

	l := &layout{typesetter: t, width: vg.Length(width), height: margin}
	if f.Title != "" {
		l.paragraph(f.Title, titleText)
		l.height += 6
	}
	l.placeLegend(f.legend)
	panels := f.labelled()
	if f.shares {
		panels = labelOnce(panels, len(columns))
	}
	l.placePanels(panels, columns)
	notes := f.notes
	if len(notes) > maxNotes {
		notes = append(slices.Clone(notes[:maxNotes-1]), fmt.Sprintf("%d more notes of this kind are left out.", len(notes)-maxNotes+1))
	}
	if len(notes) > 0 {
		l.height += 6
	}
	for _, note := range notes {
		l.paragraph(note, smallText)
	}
	l.height = vg.Length(math.Ceil(float64(l.height + margin)))
	return l
}

func (l *layout) paragraph(text string, style textStyle) {
	for _, line := range l.wrap(text, style, l.width-2*margin) {
		line.at = vg.Point{X: margin, Y: -l.height - style.size}
		l.lines = append(l.lines, line)
		l.height += 1.35 * style.size
	}
}

// placePanels lines up the axes of each row and of each column.
func (l *layout) placePanels(panels []*panel, columns []float64) {
	n := len(columns)
	room := float64(l.width - 2*margin - gutter*vg.Length(n-1))
	cells := make([]span, n)
	for c := range cells {
		start := float64(margin+gutter*vg.Length(c)) + room*floats.Sum(columns[:c])/floats.Sum(columns)
		cells[c] = span{start, start + room*columns[c]/floats.Sum(columns)}
	}

	var rows [][]*frame
	lefts := make([]float64, n)
	for row := range slices.Chunk(panels, n) {
		var depth vg.Length
		for c, p := range row {
			if p != nil {
				depth = max(depth, p.height+p.aspect*vg.Length(cells[c].width()))
			}
		}
		frames := make([]*frame, len(row))
		for c, p := range row {
			if p != nil {
				frames[c] = &frame{panel: p, cell: cells[c], depth: depth}
				frames[c].measureLeft(l.typesetter)
				lefts[c] = max(lefts[c], float64(frames[c].left))
			}
		}
		rows = append(rows, frames)
	}

	// Margins differ between columns, so share out what is left of the width again.
	room = max(room-floats.Sum(lefts), float64(n))
	start := float64(margin)
	for c := range cells {
		cells[c] = span{start, start + lefts[c] + room*columns[c]/floats.Sum(columns)}
		start = cells[c].high + float64(gutter)
	}
	for r, row := range rows {
		var above, depth, below vg.Length
		first := len(l.frames)
		for c, f := range row {
			if f != nil {
				f.cell, f.inner = cells[c], span{cells[c].low + lefts[c], cells[c].high}
				f.measureEnds(l.typesetter)
				above, depth, below = max(above, f.above), f.depth, max(below, f.below)
				l.frames = append(l.frames, f)
			}
		}
		if r > 0 {
			l.height += 10
		}
		for _, f := range l.frames[first:] {
			f.top = -l.height - above
		}
		l.height += above + depth + below
	}
}

func (l *layout) paint(d device) {
	p := page{d, l.typesetter}
	p.rectangle(0, 0, l.width, l.height, white)
	for _, line := range l.lines {
		p.put(line, line.at.X, l.height+line.at.Y, flushLeft)
	}
	for _, k := range l.keys {
		k.paint(p, l.height)
	}
	for _, f := range l.frames {
		f.top += l.height
		f.paint(p)
	}
}
