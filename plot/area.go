package plot

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The anchors of a label.
const flushLeft, centred, flushRight vg.Length = 0, 0.5, 1

// A page is a device with the means to set text on it.
type page struct {
	device
	*typesetter
}

func (p page) put(l label, x, baseline, anchor vg.Length) {
	if l.text != "" {
		l.at, l.anchor = vg.Point{X: x, Y: baseline}, anchor
		p.write(l)
	}
}

func (p page) segment(x0, y0, x1, y1 vg.Length, with pen) {
	p.stroke(through([]vg.Point{{X: x0, Y: y0}, {X: x1, Y: y1}}), with)
}

func (p page) rectangle(x0, y0, x1, y1 vg.Length, c colour) {
	p.fill(vg.Rectangle{Min: vg.Point{X: x0, Y: y0}, Max: vg.Point{X: x1, Y: y1}}.Path(), c)
}

func (p page) cross(at vg.Point, c colour) {
	for _, with := range []pen{solid(white, 3), solid(c, 1.4)} {
		r := 2.6 + with.width/4
		p.segment(at.X-r, at.Y-r, at.X+r, at.Y+r, with)
		p.segment(at.X-r, at.Y+r, at.X+r, at.Y-r, with)
	}
}

// ringed draws a dot with a white rim, which keeps it clear of whatever lies behind.
func (p page) ringed(at vg.Point, radius vg.Length, c colour) {
	p.fill(disc(at, radius+0.8), white)
	p.fill(disc(at, radius), c)
}

func (p page) ring(at vg.Point, c colour) {
	path := disc(at, 4.4)
	path.Close()
	p.stroke(path, solid(c, 1.4))
}

func (p page) square(at vg.Point, c colour) {
	p.rectangle(at.X-3.1, at.Y-3.1, at.X+3.1, at.Y+3.1, white)
	p.rectangle(at.X-2.4, at.Y-2.4, at.X+2.4, at.Y+2.4, c)
}

// arrowhead draws an open triangle that points up or to the right, or the other way if its size is negative.
func (p page) arrowhead(at vg.Point, size vg.Length, sideways bool, c colour) {
	corners := []vg.Point{{Y: 1}, {X: -0.87, Y: -0.5}, {X: 0.87, Y: -0.5}}
	for i, corner := range corners {
		if sideways {
			corner = vg.Point{X: corner.Y, Y: corner.X}
		}
		corners[i] = at.Add(corner.Scale(size))
	}
	path := through(corners)
	path.Close()
	p.stroke(path, solid(c, 0.9))
}

func through(lines ...[]vg.Point) vg.Path {
	var path vg.Path
	for _, line := range lines {
		for i, p := range line {
			if i == 0 {
				path.Move(p)
			} else {
				path.Line(p)
			}
		}
	}
	return path
}

// disc is a polygon with just enough sides to look round, which keeps crowds of dots small on disk.
func disc(at vg.Point, radius vg.Length) vg.Path {
	corners := make([]vg.Point, max(4, int(radius*4.5)))
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(corners)))
		corners[i] = at.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(radius))
	}
	return through(corners)
}

// An area is the part of a page inside a panel's axes. It draws in the data's units, and clips.
type area struct {
	page
	draw.Canvas // only its rectangle and clipping are used
	x, y        span
}

func (a *area) at(x, y float64) vg.Point {
	const far = 1e6 // keeps clipping clear of overflow
	return vg.Point{X: a.X(clamp(a.x.share(x), -far, far)), Y: a.Y(clamp(a.y.share(y), -far, far))}
}

// runs splits a line wherever a point cannot be drawn.
func (a *area) runs(xs, ys []float64) [][]vg.Point {
	runs := [][]vg.Point{nil}
	for i, x := range xs {
		if last := len(runs) - 1; drawable(x) && drawable(ys[i]) {
			runs[last] = append(runs[last], a.at(x, ys[i]))
		} else if runs[last] != nil {
			runs = append(runs, nil)
		}
	}
	return runs
}

func (a *area) line(xs, ys []float64, with pen) {
	if path := through(a.ClipLinesXY(a.runs(xs, ys)...)...); len(path) > 1 {
		a.stroke(path, with)
	}
}

func (a *area) level(y float64, with pen) {
	a.line([]float64{a.x.low, a.x.high}, []float64{y, y}, with)
}

func (a *area) plumb(x float64, with pen) {
	a.line([]float64{x, x}, []float64{a.y.low, a.y.high}, with)
}

// band fills between two lines. With no lower line it fills down to zero.
func (a *area) band(xs, lower, upper []float64, c colour) {
	if lower == nil {
		lower = make([]float64, len(xs))
	}
	var top, bottom []vg.Point
	for i := range xs {
		if j := len(xs) - 1 - i; drawable(xs[j]) && drawable(lower[j]) && drawable(upper[j]) {
			bottom = append(bottom, a.at(xs[j], lower[j]))
		}
		if drawable(xs[i]) && drawable(lower[i]) && drawable(upper[i]) {
			top = append(top, a.at(xs[i], upper[i]))
		}
	}
	if len(top) < 2 {
		return
	}
	if corners := a.ClipPolygonXY(append(top, bottom...)); len(corners) > 2 {
		a.fill(through(corners), c)
	}
}

func (a *area) box(x, y span, c colour) {
	a.band([]float64{x.low, x.high}, []float64{y.low, y.low}, []float64{y.high, y.high}, c)
}

// dots draws a crowd in a few layers, so that translucent dots darken where they pile up.
func (a *area) dots(xs, ys []float64, radius vg.Length, c colour) {
	var layers [8]vg.Path
	for i, x := range xs {
		if a.x.has(x) && a.y.has(ys[i]) {
			layers[i%len(layers)] = append(layers[i%len(layers)], disc(a.at(x, ys[i]), radius)...)
		}
	}
	for _, layer := range layers {
		if layer != nil {
			a.fill(layer, c)
		}
	}
}

// rug marks values along the bottom edge, once for each place that can be told apart.
func (a *area) rug(xs []float64, c colour) {
	var marks vg.Path
	marked := map[vg.Length]bool{}
	for _, x := range xs {
		if at := snap(a.at(x, a.y.low), 1); a.x.has(x) && !marked[at.X] {
			marked[at.X] = true
			marks.Move(at)
			marks.Line(at.Add(vg.Point{Y: 6}))
		}
	}
	if marks != nil {
		a.stroke(marks, solid(c, 0.9))
	}
}

// say writes a remark in the middle of a panel that has nothing else to show.
func (a *area) say(text string) {
	middle := a.Center()
	a.put(a.fit(text, smallText, a.Max.X-a.Min.X), middle.X, middle.Y, centred)
}
