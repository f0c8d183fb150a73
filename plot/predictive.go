package plot

import (
	"errors"
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
)

// central returns the interval with equal tails that holds the usual share of s.
func (s sample) central() span {
	const tail = (1 - diagnostics.HDIMass) / 2
	return span{s.quantile(tail), s.quantile(1 - tail)}
}

var intervalName = fmt.Sprintf("%g%% interval", 100*diagnostics.HDIMass)

// Predictive compares observed data with data sets simulated from the model, one slice for each,
// as [trace.Trace.Draws] returns them. Whole numbers are shown as counts, with an interval for each
// bar; other data as densities.
func Predictive(observed []float64, simulated [][]float64) *Figure {
	data := sampleOf(observed)
	if len(data) == 0 || len(simulated) == 0 {
		return failed(errors.New("a predictive check needs finite observations and at least one simulated data set"))
	}
	for i, set := range simulated {
		if len(set) != len(observed) {
			return failed(fmt.Errorf("simulated data set %d has %d values, but %d were observed", i, len(set), len(observed)))
		}
	}
	var sets []sample
	var lows, highs []float64
	whole, total, finite := data.isWhole(), 0, 0
	for _, set := range evenly(simulated, min(500, max(30, 2_000_000/len(observed)))) {
		s := sampleOf(set)
		window := s.window()
		sets, lows, highs = append(sets, s), append(lows, window.low), append(highs, window.high)
		whole, total, finite = whole && s.isWhole(), total+len(set), finite+len(s)
	}

	f := single(nil)
	f.noteLost("observed", len(observed), data)
	if finite < total {
		f.note("%.3g%% of the simulated values are NaN or infinite, and are left out.", 100-100*float64(finite)/float64(total))
	}
	window := data.window().join(spanOf(sampleOf(lows).quantile(0.25), sampleOf(highs).quantile(0.75)))
	if cut := len(data) - len(data.within(window)); cut > 0 {
		f.note("%d of %d observations lie in far tails, which are cut off.", cut, len(data))
	}
	if whole {
		f.panels[0] = f.countsPanel(data, sets, window)
	} else {
		f.panels[0] = f.densitiesPanel(data, evenly(sets, 40), window)
	}
	f.panels[0].height, f.panels[0].aspect, f.panels[0].x.label = 20, 0.42, "value"
	return f
}

func (f *Figure) densitiesPanel(data sample, sets []sample, window span) *panel {
	observed := data.densityAcross(window)
	curves, peaks := []curve{observed}, []float64{}
	for _, s := range sets {
		c := s.densityAcross(window)
		curves, peaks = append(curves, c), append(peaks, c.peak())
	}
	p := densityPanel("", 1.05, curves...)
	// One sharply peaked simulation must not flatten the rest.
	if usual := 1.5 * max(observed.peak(), sampleOf(peaks).quantile(0.8)); usual > 0 {
		p.y.high = min(p.y.high, usual)
	}
	p.add(func(a *area) {
		for _, c := range curves[1:] {
			a.curve(c, solid(fade(sky, 0.45), 0.7), 0)
		}
		a.curve(observed, solid(ink, 2), 0)
		if len(data) <= 200 {
			a.rug(data, ink)
		}
	})
	f.explain(key{"observed", lineKey, ink}, key{"simulated data sets", thinKey, sky})
	return p
}

func (f *Figure) countsPanel(data sample, sets []sample, window span) *panel {
	type bar struct {
		x, expected      span
		observed, median float64
	}
	var bars []bar
	step, tallest := math.Ceil((window.width()+1)/maxSteps), 0.0
	for low := window.low; low <= window.high; low += step {
		x := span{low - 0.5, low + step - 0.5}
		counts := make([]float64, len(sets))
		for i, s := range sets {
			counts[i] = float64(len(s.within(x)))
		}
		s := sampleOf(counts)
		b := bar{x, s.central(), float64(len(data.within(x))), s.quantile(0.5)}
		bars, tallest = append(bars, b), max(tallest, b.observed, b.expected.high)
	}
	p := &panel{
		x: axis{span: bars[0].x.join(bars[len(bars)-1].x).padded(0.02), whole: true},
		y: axis{span: span{0, 1.05 * max(tallest, 1)}, label: "count", whole: true},
	}
	p.add(func(a *area) {
		for _, b := range bars {
			x := b.x.at(0.5)
			a.box(b.x.padded(-0.08), span{0, b.observed}, mix(white, sky, 0.6))
			a.line([]float64{x, x}, []float64{b.expected.low, b.expected.high}, solid(ink, 1))
			a.dots([]float64{x}, []float64{b.median}, 2.3, ink)
		}
	})
	if step > 1 {
		f.note("Each bar covers %g whole numbers.", step)
	}
	f.explain(key{"observed", boxKey, mix(white, sky, 0.6)}, key{"simulated median", dotKey, ink}, key{intervalName, rugKey, ink})
	return p
}
