package plot

import (
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/kurumi-mcmc/kurumi/trace"
)

const surfacePoints = 45

// Surface draws a function in three dimensions, with holes where it is NaN or infinite.
func Surface(f func(x, y float64) float64, x, y Range) *Figure {
	g, err := tabulate(f, x, y, surfacePoints)
	if err != nil {
		return failed(err)
	}
	return single(g.surface(axis{span: spanOf(g.z...).padded(0)}))
}

// JointSurface draws the density of two elements' draws in three dimensions.
func JointSurface(tr trace.Draws, x, y string) *Figure {
	g, f := joint(tr, x, y, surfacePoints)
	if f.err == nil {
		f.panels = []*panel{g.surface(axis{span: span{0, spanOf(g.z...).high}.padded(0), hidden: true})}
		f.columns, f.natural = []float64{1}, 480
	}
	return f
}

// A view projects the unit cube into a rectangle, seen from above the corner (1, 0, 0).
type view vg.Rectangle

func (r view) project(u, v, w float64) vg.Point {
	const turn, tilt = 0.56, 0.24 // the x axis's share of the width, and the floor's half-height
	size := vg.Rectangle(r).Size()
	return r.Min.Add(vg.Point{
		X: size.X * vg.Length(turn*u+(1-turn)*v),
		Y: size.Y * vg.Length(2*tilt*((1-turn)*(1-u)+turn*v)+(1-2*tilt)*w),
	})
}

func (g *field) surface(z axis) *panel {
	unit := axis{span: span{0, 1}, hidden: true}
	p := &panel{x: unit, y: unit, aspect: 0.68, height: 20}
	p.add(func(a *area) {
		// The numbers of a sloping axis are kept apart by its rise, which is about half its length.
		height := func(string) vg.Length { return smallText.size + 2 }
		size := a.Max.Sub(a.Min)
		zTicks := z.ticks(0.5*(size.Y-30), height)
		yTicks := g.y.ticks(0.52*(size.Y-30), height)
		xTicks := g.x.ticks(0.42*(size.Y-30), height)
		widest := func(ticks ...tick) (width vg.Length) {
			for _, t := range ticks {
				width = max(width, a.set(t.text, smallText).width)
			}
			return width + 8
		}
		r := view{
			Min: a.Min.Add(vg.Point{X: widest(slices.Concat(zTicks, xTicks)...), Y: 30}),
			Max: a.Max.Sub(vg.Point{X: widest(yTicks...)}),
		}
		edge := func(with pen, corners ...vg.Point) { a.stroke(through(corners), with) }
		grid := solid(mix(faint, rule, 0.25), 0.5)

		a.fill(through([]vg.Point{r.project(0, 0, 0), r.project(0, 0, 1), r.project(0, 1, 1), r.project(1, 1, 1), r.project(1, 1, 0), r.project(1, 0, 0)}), fade(faint, 0.35))
		edge(grid, r.project(0, 1, 0), r.project(0, 1, 1))
		for _, t := range zTicks {
			w := z.share(t.value)
			at := r.project(0, 0, w)
			edge(grid, at, r.project(0, 1, w), r.project(1, 1, w))
			if w > 0.05 { // the lowest would meet the x axis's
				a.put(a.set(t.text, smallText), at.X-5, at.Y-3, flushRight)
			}
		}
		for _, t := range xTicks {
			u := g.x.share(t.value)
			at := r.project(u, 0, 0)
			edge(grid, at, r.project(u, 1, 0), r.project(u, 1, 1))
			edge(solid(rule, 0.7), at, at.Add(vg.Point{X: -3, Y: -2}))
			a.put(a.set(t.text, smallText), at.X-4, at.Y-10, flushRight)
		}
		for _, t := range yTicks {
			v := g.y.share(t.value)
			at := r.project(1, v, 0)
			edge(grid, at, r.project(0, v, 0), r.project(0, v, 1))
			edge(solid(rule, 0.7), at, at.Add(vg.Point{X: 3, Y: -2}))
			a.put(a.set(t.text, smallText), at.X+4, at.Y-10, flushLeft)
		}
		g.paintMesh(a, r, z.span)
		edge(solid(rule, 0.7), r.project(0, 0, 1), r.project(0, 0, 0), r.project(1, 0, 0), r.project(1, 1, 0))

		// A name sits under the middle of its axis, clear of the numbers that slope away above it.
		near := r.project(1, 0, 0)
		name := func(text string, middle vg.Point, from, to vg.Length) {
			l := a.fit(text, bodyText, to-from-8)
			baseline := a.Min.Y + 4
			if l.width < 0.3*(to-from) && to-from > 160 {
				baseline = max(baseline, near.Y-4)
			}
			a.put(l, max(from+l.width/2, min(middle.X, to-l.width/2)), baseline, centred)
		}
		name(g.x.caption(), r.project(0.25, 0, 0), a.Min.X, near.X-4)
		name(g.y.caption(), r.project(1, 0.8, 0), near.X+4, a.Max.X)
		a.put(a.fit(z.caption(), smallText, size.X/3), a.Min.X, a.Max.Y-smallText.size, flushLeft)
	})
	return p
}

// paintMesh paints the cells from the back to the front, so that near ones hide far ones.
func (g *field) paintMesh(a *area, r view, z span) {
	for j := g.n - 2; j >= 0; j-- {
	cells:
		for i := range g.n - 1 {
			var corners [5]vg.Point
			var w [5]float64
			for k, step := range [5][2]int{{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}} {
				value := g.z[(i+step[0])*g.n+j+step[1]]
				if !drawable(value) {
					continue cells
				}
				w[k] = z.share(value)
				corners[k] = r.project(g.share(i+step[0]), g.share(j+step[1]), w[k])
			}
			// Light comes from the left, so slopes that fall to the right are in shade.
			fall := (w[0] + w[3] - w[1] - w[2]) * float64(g.n)
			shade := mix(ramp(0.9*(w[0]+w[1]+w[2]+w[3])/4), ink, clamp(fall/60, 0, 0.2))
			path := through(corners[:])
			a.fill(path, shade)
			a.stroke(path, solid(mix(shade, blue, 0.3), 0.35))
		}
	}
}
