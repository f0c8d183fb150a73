package plot

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg"

	"github.com/kurumi-mcmc/kurumi/trace"
)

const contourPoints, contourBands = 101, 8

// Contour shades a function in eight even bands, from its lowest value in the ranges to its highest.
// Where it is NaN or infinite, it counts as lowest.
func Contour(f func(x, y float64) float64, x, y Range) *Figure {
	g, err := tabulate(f, x, y, contourPoints)
	if err != nil {
		return failed(err)
	}
	extent := spanOf(g.z...)
	var levels []float64
	for band := 1; band < contourBands && !extent.isPoint(); band++ {
		levels = append(levels, extent.at(float64(band)/contourBands))
	}
	p := g.panel(levels)
	p.layers = slices.Insert(p.layers, 0, func(a *area) { a.box(g.x.span, g.y.span, fade(ramp(0), 0.6)) })
	picture := single(p)
	picture.explain(key{figure(extent.low, extent.width()) + " to " + figure(extent.high, extent.width()), rampKey, ink})
	return picture
}

// JointContour shades the smallest regions that hold 25%, 50%, 80% and 94% of the draws of two elements.
func JointContour(tr trace.Draws, x, y string) *Figure {
	g, f := joint(tr, x, y, contourPoints)
	if f.err != nil {
		return f
	}
	masses := []float64{0.94, 0.8, 0.5, 0.25}
	levels := make([]float64, len(masses))
	for k, mass := range slices.Backward(masses) {
		levels[k] = g.enclosing(mass)
		f.explain(key{fmt.Sprintf("%g%% of draws", 100*mass), boxKey, levelShade(k, len(levels))})
	}
	f.panels, f.columns, f.natural = []*panel{g.panel(levels)}, []float64{1}, 480
	return f
}

// enclosing returns the level above which the field sums to mass.
func (g *field) enclosing(mass float64) float64 {
	weights := make([]float64, len(g.z))
	order := make([]int, len(g.z))
	for k := range order {
		order[k], weights[k] = k, 1
		for _, i := range []int{k / g.n, k % g.n} {
			if i == 0 || i == g.n-1 { // half of this point's cell is outside
				weights[k] /= 2
			}
		}
	}
	floats.Argsort(slices.Clone(g.z), order)
	level := 0.0
	for _, k := range slices.Backward(order) {
		if mass <= 0 || g.z[k] == 0 {
			break
		}
		level, mass = g.z[k], mass-g.z[k]*weights[k]
	}
	return level
}

func levelShade(k, levels int) colour { return ramp(float64(k+1) / float64(levels)) }

// panel shades the region above each of the rising levels.
func (g *field) panel(levels []float64) *panel {
	p := &panel{x: g.x, y: g.y, aspect: 0.68}
	p.add(func(a *area) {
		for k, level := range levels {
			loops := g.outlines(level)
			for _, loop := range loops {
				for i, at := range loop {
					loop[i] = a.at(g.x.at(float64(at.X)), g.y.at(float64(at.Y)))
				}
			}
			if path := through(loops...); path != nil {
				a.fill(path, levelShade(k, len(levels)))
				a.stroke(path, solid(fade(white, 0.7), 0.4))
			}
		}
	})
	return p
}

// outlines returns closed loops, in the unit square, around the region where the field reaches
// level. It is marching squares, with the outside of the grid counted as low so that every loop
// closes. The region is always on a loop's left, so holes fill correctly. Gonum's contours are open
// lines, which cannot be filled.
func (g *field) outlines(level float64) [][]vg.Point {
	type node struct{ i, j int }
	type crossing struct{ high, low node }
	value := func(p node) (float64, bool) {
		if min(p.i, p.j) < 0 || max(p.i, p.j) >= g.n {
			return 0, false
		}
		return g.z[p.i*g.n+p.j], drawable(g.z[p.i*g.n+p.j])
	}
	isHigh := func(p node) bool {
		z, ok := value(p)
		return ok && z >= level
	}

	var starts []crossing
	next := map[crossing]crossing{}
	for i := -1; i < g.n; i++ {
		for j := -1; j < g.n; j++ {
			corners := [4]node{{i, j}, {i + 1, j}, {i + 1, j + 1}, {i, j + 1}}
			for k, from := range corners {
				if !isHigh(from) || isHigh(corners[(k+1)%4]) {
					continue
				}
				m := k + 1
				for !isHigh(corners[(m+1)%4]) {
					m++
				}
				leave := crossing{from, corners[(k+1)%4]}
				starts, next[leave] = append(starts, leave), crossing{corners[(m+1)%4], corners[m%4]}
			}
		}
	}

	var loops [][]vg.Point
	for _, c := range starts {
		var loop []vg.Point
		for following, ok := next[c]; ok; following, ok = next[c] {
			high, _ := value(c.high)
			t := 0.0
			if low, ok := value(c.low); ok {
				t = (high - level) / (high - low)
			}
			between := func(a, b int) vg.Length { return vg.Length(g.share(a)*(1-t) + g.share(b)*t) }
			loop = append(loop, vg.Point{X: between(c.high.i, c.low.i), Y: between(c.high.j, c.low.j)})
			delete(next, c)
			c = following
		}
		if loop != nil {
			loops = append(loops, append(loop, loop[0]))
		}
	}
	return loops
}
