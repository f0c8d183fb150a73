package plot

import "gonum.org/v1/plot/vg"

type keyShape int

const (
	lineKey keyShape = iota
	dashKey
	thinKey
	dotKey
	boxKey
	rugKey
	crossKey
	rampKey
	upKey
	downKey
	rightKey
	squareKey
	ringKey
)

// A key is one entry in a legend.
type key struct {
	name   string
	shape  keyShape
	colour colour
}

type placedKey struct {
	key
	text label
	at   vg.Point
}

func (k key) width() vg.Length {
	switch k.shape {
	case rampKey:
		return 48
	case dashKey:
		return 17
	case dotKey, rugKey, crossKey, upKey, downKey, rightKey, squareKey, ringKey:
		return 7
	}
	return 14
}

// placeLegend sets the keys in lines above the panels, where they can hide no data.
func (l *layout) placeLegend(keys []key) {
	if len(keys) == 0 {
		return
	}
	x := margin
	for _, k := range keys {
		text := l.fit(k.name, textStyle{9, false, ink}, l.width-2*margin-k.width()-5)
		width := k.width() + 5 + text.width
		if x > margin && x+width > l.width-margin {
			x, l.height = margin, l.height+lineHeight
		}
		l.keys = append(l.keys, placedKey{k, text, vg.Point{X: x, Y: -l.height - 6}})
		x += width + 11
	}
	l.height += lineHeight + 6
}

func (k placedKey) paint(p page, pageHeight vg.Length) {
	left, right, y := k.at.X, k.at.X+k.width(), pageHeight+k.at.Y
	middle := vg.Point{X: (left + right) / 2, Y: y}
	switch k.shape {
	case lineKey:
		p.segment(left, y, right, y, solid(k.colour, 2))
	case dashKey:
		p.segment(left, y, right, y, dashed(k.colour, 1.6))
	case thinKey:
		p.segment(left, y, right, y, solid(k.colour, 0.9))
	case dotKey:
		p.fill(disc(middle, 3), k.colour)
	case boxKey:
		p.rectangle(left, y-4, right, y+4, k.colour)
	case rugKey:
		p.segment(middle.X, y-4, middle.X, y+4, solid(k.colour, 1.2))
	case crossKey:
		p.cross(middle, k.colour)
	case upKey:
		p.arrowhead(middle, 3.8, false, k.colour)
	case downKey:
		p.arrowhead(middle, -3.8, false, k.colour)
	case rightKey:
		p.arrowhead(middle, 3.8, true, k.colour)
	case squareKey:
		p.square(middle, k.colour)
	case ringKey:
		p.ring(middle, k.colour)
	case rampKey:
		for i := range contourBands {
			p.rectangle(left+k.width()*vg.Length(i)/contourBands, y-4, right, y+4, ramp(float64(i)/(contourBands-1)))
		}
	}
	p.put(k.text, right+5, y-3, flushLeft)
}
