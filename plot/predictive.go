package plot

import (
	"errors"
	"fmt"
	"math"
	"slices"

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
	if err := checkSimulated(observed, simulated); err != nil {
		return failed(err)
	}
	data := sampleOf(observed)
	sets := samplesOf(simulated)
	var lows, highs []float64
	whole, total, finite := data.isWhole(), 0, 0
	for _, s := range sets {
		window := s.window()
		lows, highs = append(lows, window.low), append(highs, window.high)
		whole, total, finite = whole && s.isWhole(), total+len(observed), finite+len(s)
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

func checkSimulated(observed []float64, simulated [][]float64) error {
	if !slices.ContainsFunc(observed, drawable) || len(simulated) == 0 {
		return errors.New("a predictive check needs finite observations and at least one simulated data set")
	}
	for i, set := range simulated {
		if len(set) != len(observed) {
			return fmt.Errorf("simulated data set %d has %d values, but %d were observed", i, len(set), len(observed))
		}
	}
	return nil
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
	var bins []span
	step := math.Ceil((window.width() + 1) / maxSteps)
	for low := window.low; low <= window.high; low += step {
		bins = append(bins, span{low - 0.5, low + step - 0.5})
	}
	if step > 1 {
		f.note("Each bar covers %g whole numbers.", step)
	}
	p := f.barsPanel(data, sets, bins, bins, Linear)
	p.x.whole = true
	return p
}
