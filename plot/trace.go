package plot

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/trace"
)

var divergenceRug = key{"divergence", rugKey, ink}

// Trace shows each chain's density beside its draws, with a tick for each divergence.
// Healthy chains have the same density and overlap like a fuzzy band.
func Trace(tr trace.Draws, names ...string) *Figure {
	divergent, err := draws.Divergent(draws.OrEmpty(tr))
	if err != nil {
		return failed(err)
	}
	f := each(tr, names, maxPanels/2, func(f *Figure, s series) {
		window := f.windowOf(s.name, s.sample)
		var curves []curve
		for _, chain := range f.shownChains(s) {
			curves = append(curves, sampleOf(chain).density(window))
		}
		densities, draws := densityPanel(s.name, 1.08, curves...), f.drawsPanel(s, divergent)
		atDivergences := pick(s.values, divergent)
		densities.add(func(a *area) {
			for c, curve := range curves {
				a.curve(curve, solid(hue(c), 1.3), 0)
			}
			a.rug(atDivergences, ink)
		})
		densities.height, draws.height, draws.title = 76, 76, ""
		f.panels = append(f.panels, densities, draws)
	})
	if f.err == nil {
		f.columns, f.stacks = []float64{2, 3}, true
		f.panels[len(f.panels)-1].x.label = "draw"
	}
	return f
}

// Draws is like [Trace], without the densities.
func Draws(tr trace.Draws, names ...string) *Figure {
	divergent, err := draws.Divergent(draws.OrEmpty(tr))
	if err != nil {
		return failed(err)
	}
	return each(tr, names, maxPanels, func(f *Figure, s series) {
		p := f.drawsPanel(s, divergent)
		p.x.label = "draw"
		f.panels = append(f.panels, p)
	})
}

func (f *Figure) drawsPanel(s series, divergent []int) *panel {
	if len(s.sample) == 0 {
		return blank(s.name, "no finite draws")
	}
	chains := f.shownChains(s)
	f.explainChains(len(chains))
	var lines []curve
	var marks []float64
	longest, start := 2, 0
	for _, chain := range chains {
		longest = max(longest, len(chain))
	}
	for _, chain := range chains {
		lines = append(lines, envelope(chain, (longest+199)/200))
		for ; len(divergent) > 0 && divergent[0] < start+len(chain); divergent = divergent[1:] {
			marks = append(marks, float64(divergent[0]-start))
			f.explain(divergenceRug)
		}
		start += len(chain)
	}

	p := &panel{title: s.name, height: 96, x: axis{span: span{0, float64(longest)}, whole: true}, y: axis{span: s.span().padded(0.08)}}
	p.add(func(a *area) {
		for c, line := range lines {
			a.line(line.xs, line.ys, solid(fade(hue(c), max(0.5, 0.9-0.1*float64(c))), 0.6))
			if len(line.xs) <= 30 {
				a.dots(line.xs, line.ys, 1.6, hue(c))
			}
		}
		a.rug(marks, ink)
	})
	return p
}

// envelope keeps the lowest and highest of each run of draws, in their order. Unlike thinning,
// that loses no excursion.
func envelope(chain []float64, run int) curve {
	var c curve
	start := 0
	for part := range slices.Chunk(chain, run) {
		extent := spanOf(part...)
		low, high := slices.Index(part, extent.low), slices.Index(part, extent.high)
		for _, i := range slices.Compact([]int{min(low, high), max(low, high)}) {
			y := math.NaN()
			if extent != nowhere {
				y = part[i]
			}
			c.xs, c.ys = append(c.xs, float64(start+i)), append(c.ys, y)
		}
		start += len(part)
	}
	return c
}
