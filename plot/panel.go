package plot

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A panel is one pair of axes and what is drawn inside them.
type panel struct {
	title  string
	remark string // set beside the title, or under it
	x, y   axis
	// The height inside the axes is height plus aspect times the panel's width.
	height, aspect vg.Length
	layers         []func(*area)
}

func (p *panel) add(layer func(*area)) { p.layers = append(slices.Clip(p.layers), layer) }

// blank returns a panel that only says why it is empty.
func blank(title, why string) *panel {
	unit := axis{span: span{0, 1}, hidden: true}
	p := &panel{title: title, x: unit, y: unit, height: 60}
	p.add(func(a *area) {
		a.box(a.x, a.y, fade(faint, 0.5))
		a.say(why)
	})
	return p
}

const lineHeight = 13

// A frame is a panel with its text set and its place known.
type frame struct {
	*panel
	cell, inner span // from left to right, with and without margins
	top, depth  vg.Length

	heading      []label // the title and the remark
	stacked      bool    // they are on lines of their own
	yTicks       []tick
	yTexts       []label
	left         vg.Length
	above, below vg.Length
}

// measureLeft sets the vertical axis, whose length must be known.
func (f *frame) measureLeft(t *typesetter) {
	f.yTicks = f.y.ticks(f.depth, func(string) vg.Length { return smallText.size })
	if !f.y.quiet {
		style := smallText
		if f.y.names != nil {
			style.colour = ink
		}
		for _, tick := range f.yTicks {
			l := t.fit(tick.text, style, max(0.36*vg.Length(f.cell.width()), 44))
			f.yTexts, f.left = append(f.yTexts, l), max(f.left, l.width+5)
		}
	}
	if f.y.caption() != "" {
		f.left += lineHeight + 2
	}
}

// measureEnds sets the heading and leaves room for the horizontal axis, whose length must be known.
func (f *frame) measureEnds(t *typesetter) {
	room := vg.Length(f.inner.width())
	f.heading = []label{t.fit(f.title, headingText, room), t.fit(f.remark, smallText, room)}
	f.stacked = f.title != "" && f.remark != "" && f.heading[0].width+f.heading[1].width+10 > room
	f.above = 3
	if f.title != "" || f.remark != "" {
		f.above += lineHeight + 2
	}
	if f.stacked {
		f.above += lineHeight - 2
	}
	if !f.x.hidden && !f.x.quiet {
		f.below = lineHeight + 2
	}
	if f.x.caption() != "" {
		f.below += lineHeight + 1
	}
}

func (f *frame) paint(p page) {
	left, right, top, bottom := vg.Length(f.inner.low), vg.Length(f.inner.high), f.top, f.top-f.depth
	a := &area{p, draw.Canvas{Rectangle: vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: right, Y: top}}}, f.x.span, f.y.span}

	if f.stacked {
		p.put(f.heading[0], left, top+5+lineHeight, flushLeft)
		p.put(f.heading[1], left, top+7, flushLeft)
	} else {
		p.put(f.heading[0], left, top+7, flushLeft)
		p.put(f.heading[1], right, top+7, flushRight)
	}

	for i, tick := range f.yTicks {
		y := a.at(f.x.low, tick.value).Y
		p.segment(left, y, right, y, solid(faint, 0.6))
		if f.yTexts != nil {
			p.put(f.yTexts[i], left-5, y-3, flushRight)
		}
	}
	caption := p.fit(f.y.caption(), bodyText, f.depth+f.below)
	caption.upright = true
	p.put(caption, vg.Length(f.cell.low)+bodyText.size, min((top+bottom)/2, top-caption.width/2), centred)

	ticks := f.x.ticks(right-left, func(text string) vg.Length { return p.set(text, smallText).width })
	if f.x.names != nil {
		ticks = f.x.spacedNames(right-left, p.typesetter)
	}
	for _, tick := range ticks {
		x := a.at(tick.value, f.y.low).X
		p.segment(x, bottom, x, bottom-3, solid(rule, 0.7))
		if !f.y.hidden {
			p.segment(x, bottom, x, top, solid(faint, 0.6))
		}
		// A number that would run into the next panel or off the page is left out.
		l := p.set(tick.text, smallText)
		if f.x.names != nil {
			l = p.fit(tick.text, textStyle{smallText.size, false, ink}, f.x.roomForName(ticks, right-left))
		}
		if !f.x.quiet && x-l.width/2 > vg.Length(f.cell.low)-gutter/2 && x+l.width/2 < right+gutter/2 {
			p.put(l, x, bottom-lineHeight, centred)
		}
	}
	p.put(p.fit(f.x.caption(), bodyText, right-left), (left+right)/2, bottom-f.below+2, centred)

	for _, layer := range f.layers {
		layer(a)
	}
	if !f.x.hidden {
		p.segment(left, bottom, right, bottom, solid(rule, 0.7))
	}
}
