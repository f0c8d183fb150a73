package plot

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/vg"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const rankBins, maxLag = 20, 40

// Rank shows where each chain's draws rank among those of all chains. Chains that agree give level
// histograms, at the height of the dashed lines.
func Rank(tr trace.Draws, names ...string) *Figure {
	return each(tr, names, maxPanels, func(f *Figure, s series) {
		if len(s.sample) == 0 {
			f.panels = append(f.panels, blank(s.name, "no finite draws"))
			return
		}
		chains := f.shownChains(s)
		n := float64(len(chains))
		p := &panel{
			title: s.name, height: max(96, 14*vg.Length(n)),
			x: axis{span: span{0, 100}, label: "rank among all draws (%)"}, y: axis{span: span{0, n}, label: "chain"},
		}
		histograms, tallest := make([][]float64, len(chains)), 1.4
		for c, chain := range chains {
			histograms[c] = rankHistogram(chain, s.sample)
			tallest = max(tallest, floats.Max(histograms[c]))
			p.y.names = append(p.y.names, tick{n - float64(c) - 0.7, fmt.Sprint(c)})
		}
		p.add(func(a *area) {
			a.box(a.x, a.y, white)
			for c, histogram := range histograms {
				base, unit := n-1-float64(c), 0.92/tallest
				for b, height := range histogram {
					x := span{float64(b) * 100 / rankBins, float64(b+1) * 100 / rankBins}
					a.box(x.padded(-0.06), span{base, base + height*unit}, fade(hue(c), 0.85))
				}
				a.level(base+unit, dashed(ink, 0.6))
			}
		})
		f.explain(key{"expected if the chains agree", dashKey, ink})
		f.panels = append(f.panels, p)
	})
}

// rankHistogram returns heights that average 1. Tied draws are spread over the ranks that they share.
func rankHistogram(chain []float64, all sample) []float64 {
	heights, own := make([]float64, rankBins), sampleOf(chain)
	scale := rankBins / float64(len(all))
	for _, v := range own {
		first, end := all.ranks(span{v, v})
		tie := span{float64(first) * scale, float64(end) * scale}
		for b := int(tie.low); b < rankBins && float64(b) < tie.high; b++ {
			overlap := min(tie.high, float64(b+1)) - max(tie.low, float64(b))
			heights[b] += overlap / tie.width() * rankBins / float64(len(own))
		}
	}
	return heights
}

// Autocorrelation shows how each chain's draws correlate with those up to 40 steps later.
func Autocorrelation(tr trace.Draws, names ...string) *Figure {
	return each(tr, names, maxPanels, func(f *Figure, s series) {
		chains := f.shownChains(s)
		lines, y, shortest := make([][]float64, len(chains)), span{-0.2, 1}, math.MaxInt
		for c, chain := range chains {
			if lines[c] = autocorrelation(chain); lines[c] != nil {
				y, shortest = y.join(spanOf(lines[c]...)), min(shortest, len(chain))
			}
		}
		if shortest == math.MaxInt {
			f.panels = append(f.panels, blank(s.name, "draws are constant or not finite"))
			return
		}
		p := &panel{title: s.name, height: 96, x: axis{span: span{0, maxLag}, label: "lag"}, y: axis{span: y.padded(0.04)}}
		noise, lags := 1.96/math.Sqrt(float64(shortest)), floats.Span(make([]float64, maxLag+1), 0, maxLag)
		p.add(func(a *area) {
			a.box(a.x, span{-noise, noise}, fade(rule, 0.35))
			for c, line := range lines {
				a.line(lags[:len(line)], line, solid(hue(c), 1.1))
			}
		})
		f.explainChains(len(chains))
		f.explain(key{"95% range for independent draws", boxKey, fade(rule, 0.35)})
		f.panels = append(f.panels, p)
	})
}

// autocorrelation returns nil for a chain that is constant or not finite.
func autocorrelation(chain []float64) []float64 {
	extent := spanOf(chain...)
	if extent.isPoint() || slices.ContainsFunc(chain, func(v float64) bool { return !drawable(v) }) {
		return nil
	}
	z := make([]float64, len(chain))
	for i, v := range chain {
		z[i] = extent.share(v)
	}
	floats.AddConst(-stat.Mean(z, nil), z)
	correlations := make([]float64, min(maxLag+1, len(z)))
	for lag := range correlations {
		correlations[lag] = floats.Dot(z[lag:], z[:len(z)-lag])
	}
	floats.Scale(1/correlations[0], correlations)
	return correlations
}

// Energy compares the spread of the sampler's energy with that of its changes from draw to draw.
// If the changes are much narrower, the sampler is slow to reach the posterior's tails.
func Energy(tr trace.Draws) *Figure {
	if draws.OrEmpty(tr).Len() == 0 {
		return failed(errNoDraws)
	}
	var levels, changes []float64
	var fractions []string
	for c := range tr.NumChains() {
		stats, err := tr.Stats(c)
		if err != nil {
			return failed(err)
		}
		energies := mixing.Energies(stats)
		for i := 1; i < len(energies); i++ {
			changes = append(changes, energies[i]-energies[i-1])
		}
		text := "undefined"
		if fraction, err := diagnostics.BFMI(energies); err == nil {
			text = fmt.Sprintf("%.2f", fraction)
		}
		fractions = append(fractions, text)
		floats.AddConst(-sampleOf(energies).mean(), energies)
		levels = append(levels, energies...)
	}

	marginal, transition := sampleOf(levels), sampleOf(changes)
	curves := []curve{marginal.density(marginal.window()), transition.density(transition.window())}
	p := densityPanel("", 1.08, curves...)
	p.height, p.aspect, p.x.label = 20, 0.36, "energy"
	p.add(func(a *area) {
		a.curve(curves[0], solid(blue, 1.6), 0.2)
		a.curve(curves[1], dashed(orange, 1.8), 0)
	})
	f := single(p)
	f.explain(key{"energy, less its mean", lineKey, blue}, key{"change between draws", dashKey, orange})
	f.note("E-BFMI by chain: %s. Under 0.3 is a problem.", strings.Join(fractions, ", "))
	return f
}
