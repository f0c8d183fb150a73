package plot

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Rootogram is [Predictive] for counts. The heights are on a square-root scale, which shows the
// rare counts as well as the common. Small counts have a bar each and larger ones share, so that
// both the zeros and the whole tail are seen.
func Rootogram(observed []float64, simulated [][]float64) *Figure {
	if err := checkSimulated(observed, simulated); err != nil {
		return failed(err)
	}
	data, sets := sampleOf(observed), samplesOf(simulated)
	if !data.isWhole() || data[0] < 0 {
		return failed(errors.New("a rootogram needs counts, which are whole numbers from 0"))
	}
	var lows, highs []float64
	for _, s := range sets {
		lows = append(lows, s.span().low)
		highs = append(highs, s.span().high)
	}
	window := data.span().join(spanOf(sampleOf(lows).quantile(0.5), sampleOf(highs).quantile(0.5)))
	bins := rootBins(math.Floor(max(window.low, 0)), window.high)
	places := make([]span, len(bins))
	for i, bin := range bins {
		places[i] = span{float64(i) - 0.5, float64(i) + 0.5}
		if i == len(bins)-1 {
			bins[i].high = largest
		}
		if i == 0 {
			bins[i].low = min(bin.low, -0.5)
		}
	}
	f := single(nil)
	f.noteLost("observed", len(observed), data)
	p := f.barsPanel(data, sets, bins, places, Sqrt)
	stride := (len(bins) + 7) / 8
	for i := 0; i < len(bins); i += stride {
		first := max(bins[i].low+0.5, math.Floor(window.low))
		p.x.names = append(p.x.names, tick{float64(i), format(first, 0, first)})
	}
	if slices.ContainsFunc(bins[1:max(len(bins)-1, 1)], func(bin span) bool { return bin.width() > 1 }) {
		f.note("A bar covers the counts from its own number up to the next bar's.")
	}
	p.height, p.aspect, p.x.label = 20, 0.42, "value"
	f.panels[0] = p
	return f
}

// rootBins cover the counts from low to high. Their edges grow by a constant ratio, or by 1 where that is more.
func rootBins(low, high float64) (bins []span) {
	const most = 32
	ratio := 1.0
	if high-low >= most {
		ratio = math.Pow((high+1)/(low+1), 1.0/most)
	}
	for edge := low; edge <= high; {
		next := max(edge+1, math.Round(edge*ratio), math.Nextafter(edge, math.Inf(1)))
		bins = append(bins, span{edge - 0.5, next - 0.5})
		edge = next
	}
	return bins
}

// Categories is [Predictive] for responses that count into levels from 0. It has a bar for each.
func Categories(levels []string, observed []float64, simulated [][]float64) *Figure {
	if err := checkSimulated(observed, simulated); err != nil {
		return failed(err)
	}
	data := sampleOf(observed)
	if !data.isWhole() || data[0] < 0 || data.span().high >= float64(len(levels)) {
		return failed(fmt.Errorf("the observations must be positions among the %d levels, from 0", len(levels)))
	}
	var bins []span
	var names []tick
	for i, level := range levels {
		bins = append(bins, span{float64(i) - 0.5, float64(i) + 0.5})
		names = append(names, tick{float64(i), level})
	}
	f := single(nil)
	f.noteLost("observed", len(observed), data)
	p := f.barsPanel(data, samplesOf(simulated), bins, bins, Linear)
	p.x.names = names
	p.height, p.aspect = 20, 0.42
	f.panels[0] = p
	return f
}

// samplesOf sorts as many of the simulated data sets as an interval needs.
func samplesOf(simulated [][]float64) (sets []sample) {
	for _, set := range evenly(simulated, min(500, max(30, 2_000_000/len(simulated[0])))) {
		sets = append(sets, sampleOf(set))
	}
	return sets
}

// barsPanel counts the values in each bin, and draws the count at that bin's place.
func (f *Figure) barsPanel(data sample, sets []sample, bins, places []span, scale Scale) *panel {
	type bar struct {
		expected         span
		observed, median float64
	}
	bars := make([]bar, len(bins))
	tallest := 1.0
	for k, bin := range bins {
		counts := make([]float64, len(sets))
		for i, s := range sets {
			counts[i] = scale.place(float64(len(s.within(bin))))
		}
		s := sampleOf(counts)
		bars[k] = bar{s.central(), scale.place(float64(len(data.within(bin)))), s.quantile(0.5)}
		tallest = max(tallest, bars[k].observed, bars[k].expected.high)
	}
	p := &panel{
		x: axis{span: places[0].join(places[len(places)-1]).padded(0.02)},
		y: axis{span: span{0, 1.05 * tallest}, label: "count", whole: true, scale: scale},
	}
	p.add(func(a *area) {
		for k, b := range bars {
			x := places[k].at(0.5)
			a.box(places[k].padded(-0.08), span{0, b.observed}, mix(white, sky, 0.6))
			a.line([]float64{x, x}, []float64{b.expected.low, b.expected.high}, solid(ink, 1))
			a.dots([]float64{x}, []float64{b.median}, 2.3, ink)
		}
	})
	f.explain(key{"observed", boxKey, mix(white, sky, 0.6)}, key{"simulated median", dotKey, ink}, key{intervalName, rugKey, ink})
	return p
}
