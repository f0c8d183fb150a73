package plot

import (
	"errors"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const maxPaired = 6

// Pairs plots the draws of up to six elements against each other, with divergent draws picked out.
// Where those cluster, as in the neck of a funnel, the sampler cannot follow the posterior.
func Pairs(tr trace.Draws, names ...string) *Figure {
	tr = draws.OrEmpty(tr)
	divergent, err := draws.Divergent(tr)
	if err != nil {
		return failed(err)
	}
	ordinary := make([]int, tr.Len())
	for i := range ordinary {
		ordinary[i] = i
	}
	ordinary = slices.DeleteFunc(ordinary, func(i int) bool {
		_, found := slices.BinarySearch(divergent, i)
		return found
	})

	var all []series
	var axes []axis
	f := each(tr, names, maxPaired, func(f *Figure, s series) {
		all = append(all, s)
		trouble := sampleOf(pick(s.values, divergent)).window()
		axes = append(axes, axis{span: f.windowOf(s.name, s.sample, trouble.low, trouble.high).padded(0.05), label: s.name})
	})
	if f.err != nil {
		return f
	}
	n := len(all) - 1
	if n < 1 {
		return failed(errors.New("pairs need at least two elements"))
	}

	budget := min(2000, 3000/n)
	if len(ordinary) > budget || len(divergent) > budget/4 {
		f.note("An even sample of the %d draws is shown.", tr.Len())
	}
	if len(divergent) > 0 {
		f.explain(key{"draw", dotKey, fade(blue, 0.5)}, key{"divergent draw", dotKey, vermillion})
	}
	ordinary, divergent = evenly(ordinary, budget), evenly(divergent, budget/4)
	f.columns, f.natural = slices.Repeat([]float64{1}, n), 260+110*float64(n)
	f.panels = make([]*panel, n*n)
	radius := vg.Length(1)
	if n == 1 || len(ordinary) < 200 {
		radius = 1.5
	}
	for row := range n {
		for column := range row + 1 {
			p := &panel{x: axes[column], y: axes[row+1], aspect: 0.85}
			p.x.quiet, p.y.quiet = row < n-1, column > 0
			x, y := all[column].values, all[row+1].values
			p.add(func(a *area) {
				a.dots(pick(x, ordinary), pick(y, ordinary), radius*1.1, fade(blue, 0.35))
				a.dots(pick(x, divergent), pick(y, divergent), radius+0.8, vermillion)
			})
			f.panels[row*n+column] = p
		}
	}
	return f
}
