package plot

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

const maxNamedFlags = 12

// A painter draws a chart that has been placed.
type painter struct {
	*area
	Chart
}

// spot returns the coordinates of a place in the panel.
func (p painter) spot(x, y float64) (across, up float64) {
	if p.Sideways {
		return y, -x
	}
	return x, y
}

func (p painter) bar(x, low, high float64, with pen) {
	if low < high {
		x0, y0 := p.spot(x, low)
		x1, y1 := p.spot(x, high)
		p.line([]float64{x0, x1}, []float64{y0, y1}, with)
	}
}

func (p painter) paint() {
	if zero := p.Y.Scale.place(0); p.Zero && p.Sideways {
		p.plumb(zero, dashed(ink, 0.9))
	} else if p.Zero {
		p.level(zero, dashed(ink, 0.9))
	}
	if p.X.Levels != nil {
		p.points()
		p.estimatesAtLevels()
	} else {
		p.bands()
		p.points()
		for k, s := range p.Series {
			p.line(s.column(func(e Estimate) float64 { return e.X }), s.column(func(e Estimate) float64 { return e.Y }), solid(hue(k), 1.8))
		}
	}
	p.flags()
}

func (s Series) column(of func(Estimate) float64) []float64 {
	values := make([]float64, len(s.Estimates))
	for i, e := range s.Estimates {
		values[i] = of(e)
	}
	return values
}

func (p painter) bands() {
	strength := 1 / math.Sqrt(float64(len(p.Series)))
	for k, s := range p.Series {
		xs := s.column(func(e Estimate) float64 { return e.X })
		band := func(low, high func(Estimate) float64, opacity float64) {
			if slices.ContainsFunc(s.Estimates, func(e Estimate) bool { return low(e) < high(e) }) {
				p.band(xs, s.column(low), s.column(high), fade(hue(k), opacity*strength))
			}
		}
		band(func(e Estimate) float64 { return e.OuterLow }, func(e Estimate) float64 { return e.OuterHigh }, 0.13)
		band(func(e Estimate) float64 { return e.Low }, func(e Estimate) float64 { return e.High }, 0.3)
	}
}

func (p painter) estimatesAtLevels() {
	along := p.Max.X - p.Min.X
	if p.Sideways {
		along = p.Max.Y - p.Min.Y
	}
	pitch := along / vg.Length(max(len(p.X.Levels)*len(p.Series), 1))
	weight := min(max(pitch/10, 0.25), 1)
	for k, s := range p.Series {
		for _, e := range s.Estimates {
			p.bar(e.X, e.OuterLow, e.OuterHigh, solid(fade(hue(k), 0.18), 9*weight))
			p.bar(e.X, e.Low, e.High, solid(hue(k), 2.2*weight))
			x, y := p.spot(e.X, e.Y)
			if weight < 0.5 {
				p.dots([]float64{x}, []float64{y}, 1.2, mix(hue(k), ink, 0.5))
			} else if p.x.has(x) && p.y.has(y) {
				p.ringed(p.at(x, y), 3*weight, hue(k))
			}
		}
	}
}

func (p painter) points() {
	count := float64(len(p.Points))
	radius := vg.Length(clamp(4.2-0.95*math.Log10(count+1), 1.2, 2.8))
	opacity := clamp(1.2-0.29*math.Log10(count+1), 0.25, 0.85)
	for series := range len(p.Series) + 1 {
		shade := ink
		if series > 0 {
			shade = mix(hue(series-1), ink, 0.15)
		}
		var xs, ys []float64
		for _, point := range p.Points {
			if point.Series != series {
				continue
			}
			p.bar(point.X, point.Y-point.Error, point.Y+point.Error, solid(fade(shade, opacity), 0.8))
			x, y := p.spot(point.X, point.Y)
			switch at := p.at(x, y); point.Shape {
			case AtLeast:
				p.arrowhead(at, radius+1.3, p.Sideways, shade)
			case AtMost:
				p.arrowhead(at, -radius-1.3, p.Sideways, shade)
			case Average:
				p.square(at, shade)
			default:
				xs = append(xs, x)
				ys = append(ys, y)
			}
		}
		p.dots(xs, ys, radius, fade(shade, opacity))
	}
}

// flags rings every flagged point, and names those whose text has a place that covers no other's.
func (p painter) flags() {
	const clearance = 5
	flagged := slices.DeleteFunc(slices.Clone(p.Points), func(point Point) bool { return point.Flag == "" })
	var taken []vg.Rectangle
	for _, point := range flagged {
		at := p.at(p.spot(point.X, point.Y))
		p.ring(at, vermillion)
		taken = append(taken, vg.Rectangle{Min: at.Sub(vg.Point{X: clearance, Y: clearance}), Max: at.Add(vg.Point{X: clearance, Y: clearance})})
	}
	for _, point := range flagged[:min(len(flagged), maxNamedFlags)] {
		at := p.at(p.spot(point.X, point.Y))
		text := p.fit(point.Flag, textStyle{8.5, true, mix(vermillion, ink, 0.2)}, (p.Max.X-p.Min.X)/2)
		for _, step := range []vg.Point{{X: 7, Y: -3}, {X: -7 - text.width, Y: -3}, {X: 0, Y: -15}, {X: -text.width, Y: -15}} {
			corner := at.Add(step)
			box := vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: text.width, Y: text.size})}
			if p.Contains(corner) && box.Max.X <= p.Max.X && !slices.ContainsFunc(taken, func(other vg.Rectangle) bool { return overlap(box, other) }) {
				taken = append(taken, box)
				p.rectangle(box.Min.X-1, box.Min.Y-1.5, box.Max.X+1, box.Max.Y-1, fade(white, 0.75))
				p.put(text, corner.X, corner.Y, flushLeft)
				break
			}
		}
	}
}

func overlap(a, b vg.Rectangle) bool {
	return a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y
}
