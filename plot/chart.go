package plot

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// A Chart lays estimates over data. Over numbers a series is a curve with bands, and over
// levels it is a dot with bars at each.
type Chart struct {
	X, Y   Axis
	Points []Point
	Series []Series
	// Zero draws the line Y = 0, and keeps it in view.
	Zero bool
	// Sideways turns a chart over levels, so that each has a row. Many or long names need that.
	Sideways bool
	// The legend has the names that are not empty.
	PointsName, EstimateName, IntervalName, OuterName string
}

// An Axis has numbers on a scale. With Levels, which only X may have, its values count into them from 0.
type Axis struct {
	Label  string
	Scale  Scale
	Levels []string
}

// A Point is one row of data.
type Point struct {
	X, Y float64
	// Series counts from 1, and gives the point that one's colour.
	Series int
	Shape  Shape
	// Error is the length of a bar on either side. Only a linear axis shows it.
	Error float64
	// Flag picks the point out, and is written beside it.
	Flag string
}

// A Shape says what kind of value a point is.
type Shape int

// The shapes of points.
const (
	Exact   Shape = iota
	AtLeast       // censored on the right, or to an interval that starts here
	AtMost        // censored on the left
	Average       // the mean of several rows
)

// A Series is a run of estimates. Those with names get a colour each.
type Series struct {
	Name      string
	Estimates []Estimate
}

// An Estimate has an interval, and an outer one such as that of a new observation. Each is left out if its ends are equal or NaN.
type Estimate struct{ X, Y, Low, High, OuterLow, OuterHigh float64 }

// Figure draws the chart, in one panel. Estimates far outside the range of the points are cut off.
func (c Chart) Figure() *Figure {
	if err := c.check(); err != nil {
		return failed(err)
	}
	c = c.placed()
	p := &panel{height: 60, aspect: 0.42}
	p.x, p.y = c.axes()
	if c.Sideways {
		c.turn(p)
	}
	p.add(func(a *area) { painter{a, c}.paint() })
	f := single(p)
	f.legend = c.legend()
	return f
}

func (c Chart) check() error {
	if c.Y.Levels != nil || c.Sideways && len(c.X.Levels) == 0 {
		return errors.New("only the X of a chart may have levels, and a sideways chart needs them")
	}
	if i := slices.IndexFunc(c.Points, func(p Point) bool { return p.Series < 0 || p.Series > len(c.Series) }); i >= 0 {
		return fmt.Errorf("point %d is of series %d, but there are %d", i, c.Points[i].Series, len(c.Series))
	}
	return nil
}

// placed returns a copy in the units of the axes. Over levels, series stand side by side, and points spread out.
func (c Chart) placed() Chart {
	if c.X.Levels != nil {
		c.X.Scale = Linear
	}
	x, y := c.X.Scale.place, c.Y.Scale.place
	end := func(v float64) float64 {
		if c.Y.Scale == Sqrt {
			v = max(v, 0)
		}
		return y(v)
	}
	slot := 0.0
	if c.X.Levels != nil {
		slot = 0.8 / float64(max(len(c.Series), 1))
	}
	beside := func(series int) float64 { return slot * (float64(series) - float64(len(c.Series)-1)/2) }
	c.Points = slices.DeleteFunc(slices.Clone(c.Points), func(p Point) bool {
		return !drawable(x(p.X)) || !drawable(y(p.Y)) || c.X.Levels != nil && !(span{0, float64(len(c.X.Levels) - 1)}).has(p.X)
	})
	for i, p := range c.Points {
		_, scatter := math.Modf(float64(i) * math.Phi)
		switch {
		case p.Shape == Average || p.Error > 0:
			p.X -= 0.25 * slot
		case p.Series == 0 && len(c.Series) > 1:
			p.X += (scatter - 0.5) * 0.7 * slot * float64(len(c.Series))
		default:
			p.X += (scatter - 0.5) * 0.7 * slot
		}
		if p.Series > 0 {
			p.X += beside(p.Series - 1)
		}
		p.X, p.Y = x(p.X), y(p.Y)
		if c.Y.Scale == Sqrt || c.Y.Scale == Log || !(p.Error > 0) {
			p.Error = 0
		}
		c.Points[i] = p
	}
	c.Series = slices.Clone(c.Series)
	for k, s := range c.Series {
		c.Series[k].Estimates = nil
		for _, e := range s.Estimates {
			c.Series[k].Estimates = append(c.Series[k].Estimates, Estimate{x(e.X + beside(k)), y(e.Y), end(e.Low), y(e.High), end(e.OuterLow), y(e.OuterHigh)})
		}
	}
	return c
}

func (c Chart) axes() (x, y axis) {
	across, data, estimates := nowhere, nowhere, nowhere
	for _, p := range c.Points {
		across = across.join(spanOf(p.X))
		data = data.join(spanOf(p.Y, p.Y-p.Error, p.Y+p.Error))
	}
	for _, s := range c.Series {
		for _, e := range s.Estimates {
			across = across.join(spanOf(e.X))
			for _, ends := range []span{{e.Low, e.High}, {e.OuterLow, e.OuterHigh}} {
				if ends.low < ends.high {
					estimates = estimates.join(spanOf(ends.low, ends.high))
				}
			}
			estimates = estimates.join(spanOf(e.Y))
		}
	}
	if !data.isPoint() && estimates != nowhere {
		near := data.padded(0.5)
		estimates = span{clamp(estimates.low, near.low, near.high), clamp(estimates.high, near.low, near.high)}
	}
	up := data.join(estimates)
	if c.Zero {
		up = up.join(spanOf(c.Y.Scale.place(0)))
	}
	x = axis{span: across.padded(0.03), label: c.X.Label, scale: c.X.Scale}
	if len(c.X.Levels) > 0 {
		x.span = span{-0.5, float64(len(c.X.Levels)) - 0.5}
		for i, level := range c.X.Levels {
			x.names = append(x.names, tick{float64(i), level})
		}
	}
	return x, axis{span: up.padded(0.05), label: c.Y.Label, scale: c.Y.Scale}
}

// turn gives each level a row, the first at the top. Rows that are too many are packed, and only some are named.
func (c Chart) turn(p *panel) {
	const tallest = 720
	rows := vg.Length(len(c.X.Levels))
	pitch := vg.Length(11 + 4*max(len(c.Series), 1))
	if len(c.Points) > 0 {
		pitch += 7
	}
	if pitch*rows > tallest && rows <= maxNamedRows*2 {
		pitch = max(tallest/rows, 12)
	} else if pitch*rows > tallest {
		pitch = min(4, tallest/2/rows)
	}
	stride := int(math.Ceil(float64(12 / pitch)))
	levels := axis{span: span{-p.x.high, -p.x.low}.padded(float64(3 / (pitch * rows))), label: p.x.label}
	for i := 0; i < len(p.x.names); i += stride {
		levels.names = append(levels.names, tick{-float64(i), p.x.names[i].text})
	}
	p.x, p.y = p.y, levels
	p.height, p.aspect = pitch*rows+6, 0
}

func (c Chart) legend() (keys []key) {
	shade := hue(0)
	for k, s := range c.Series {
		if s.Name != "" {
			keys = append(keys, key{s.Name, boxKey, hue(k)})
			shade = muted
		}
	}
	has := func(shape Shape) bool {
		return slices.ContainsFunc(c.Points, func(p Point) bool { return p.Shape == shape })
	}
	add := func(present bool, name string, shape keyShape, of colour) {
		if present && name != "" {
			keys = append(keys, key{name, shape, of})
		}
	}
	add(has(Exact), c.PointsName, dotKey, muted)
	add(has(AtLeast), "at least (censored)", upKey, muted)
	add(has(AtMost), "at most (censored)", downKey, muted)
	add(has(Average), "observed mean", squareKey, muted)
	add(slices.ContainsFunc(c.Points, func(p Point) bool { return p.Flag != "" }), "flagged", ringKey, vermillion)
	if c.Sideways {
		add(c.Series != nil, c.EstimateName, dotKey, shade)
		add(c.Series != nil, c.IntervalName, lineKey, shade)
	} else {
		add(c.Series != nil, c.EstimateName, lineKey, shade)
		add(c.Series != nil, c.IntervalName, boxKey, mix(white, shade, 0.45))
	}
	add(c.Series != nil, c.OuterName, boxKey, mix(white, shade, 0.15))
	return keys
}
