package plot

import (
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/trace"
)

var hdiName = fmt.Sprintf("%g%% HDI", 100*diagnostics.HDIMass)

// hdi falls back on the whole span where there are too few draws for an interval.
func (s sample) hdi(mass float64) span {
	low, high, err := diagnostics.HDI(s, mass)
	if err != nil {
		return s.span()
	}
	return span{low, high}
}

// Posterior shows each element's density, with its mean and its 94% highest-density interval.
func Posterior(tr trace.Draws, names ...string) *Figure {
	return each(tr, names, maxPanels, func(f *Figure, s series) {
		interval, mean := s.hdi(diagnostics.HDIMass), s.centre
		c := s.density(f.windowOf(s.name, s.sample, interval.low, interval.high))
		p := densityPanel(s.name, 1.08, c)
		f.panels = append(f.panels, p)
		switch {
		case len(s.sample) == 0:
			return
		case c.isSpike():
			p.remark = "always " + figure(mean, 0)
			p.add(func(a *area) { a.curve(c, solid(blue, 1.6), 0) })
			return
		}
		f.explain(key{"mean", dotKey, ink}, key{hdiName, lineKey, ink})
		p.remark = "mean " + figure(mean, interval.width())
		p.y.low, p.height = -0.3*p.y.high, 112
		p.add(func(a *area) {
			a.curve(c, solid(blue, 1.6), 0.16)
			y := a.Min.Y + 18
			left, right := a.at(interval.low, 0).X, a.at(interval.high, 0).X
			a.segment(left, y, right, y, solid(ink, 2))
			if a.x.has(mean) {
				at := a.at(mean, 0)
				at.Y = y
				a.ringed(at, 3, ink)
			}
			a.labelEnds(figure(interval.low, interval.width()), figure(interval.high, interval.width()), interval)
		})
	})
}

// labelEnds writes under each end of an interval, or both in one line where they would meet.
func (a *area) labelEnds(lowText, highText string, interval span) {
	style, baseline := textStyle{smallText.size, false, ink}, a.Min.Y+5
	low, high := a.set(lowText, style), a.set(highText, style)
	left := max(a.at(interval.low, 0).X, a.Min.X+low.width/2)
	right := min(a.at(interval.high, 0).X, a.Max.X-high.width/2)
	if right-left > (low.width+high.width)/2+8 {
		a.put(low, left, baseline, centred)
		a.put(high, right, baseline, centred)
		return
	}
	both := a.fit(lowText+" to "+highText, style, a.Max.X-a.Min.X)
	a.put(both, max(a.Min.X+both.width/2, min((left+right)/2, a.Max.X-both.width/2)), baseline, centred)
}

// A Fit is one of several fits to be compared.
type Fit struct {
	Name      string
	Posterior trace.Draws
	// Prior holds draws from the prior. Only [ComparePriors] uses it.
	Prior trace.Draws
}

// PriorPosterior draws each element's prior over its posterior, both from draws. A flat prior has
// no draws: it is recognised from the posterior trace, and drawn as a level line.
func PriorPosterior(prior, posterior trace.Draws, names ...string) *Figure {
	f := ComparePriors([]Fit{{Prior: prior, Posterior: posterior}}, names...)
	f.columns, f.natural = nil, 0
	return f
}

// ComparePriors is [PriorPosterior] for up to six fits, with a column for each.
func ComparePriors(fits []Fit, names ...string) *Figure {
	elements, columns, err := chooseAmong(fits, names)
	if err != nil {
		return failed(err)
	}
	f := &Figure{columns: slices.Repeat([]float64{1}, len(fits)), stacks: true, natural: max(defaultWidth, 200*float64(len(fits)))}
	f.explain(key{"prior", dashKey, orange}, key{"posterior", lineKey, blue})
	for _, e := range f.limit(elements, maxPanels/len(fits)) {
		for i, fit := range fits {
			column, ok := columns[i][e.name]
			p := blank(e.name, "not in this fit")
			if ok {
				e.column = column
				if p, err = f.priorPanel(fit, e); err != nil {
					return failed(err)
				}
			}
			p.remark = fit.Name
			f.panels = append(f.panels, p)
		}
	}
	return f
}

func (f *Figure) priorPanel(fit Fit, e element) (*panel, error) {
	posterior, err := read(fit.Posterior, e)
	if err != nil {
		return nil, err
	}
	f.noteLost(e.name, len(posterior.values), posterior.sample)
	window := f.windowOf(e.name, posterior.sample)
	after := posterior.density(window)

	fit.Prior = draws.OrEmpty(fit.Prior)
	var values []float64
	if _, err := trace.Column(fit.Prior.Variables(), e.name); err == nil { // An element that the prior lacks is noted below.
		values, err = fit.Prior.Values(e.name)
		if err != nil {
			return nil, err
		}
	}
	if e.angle {
		for i, v := range values {
			values[i] = nearest(v, posterior.centre)
		}
	}
	prior := sampleOf(values)
	flat := len(prior) == 0 && hasFlatPrior(fit.Posterior, e)
	if len(prior) == 0 && !flat {
		if fit.Prior.Len() == 0 {
			return nil, fmt.Errorf("%q has no draws from its prior", e.name)
		}
		f.note("%s has no finite draws from its prior.", e.name)
	}
	reach := prior.window()
	before := prior.density(reach)
	p := densityPanel(e.name, 1.08, after, before)
	if !window.isPoint() && reach.width() > 12*window.width() && reach.has(window.at(0.5)) {
		// All of so wide a prior would leave the posterior a sliver.
		near := window.padded(1.5)
		p.x.span = span{max(near.low, p.x.low), min(near.high, p.x.high)}
	}
	p.height = 80
	p.add(func(a *area) {
		a.curve(after, solid(blue, 1.6), 0.16)
		a.curve(before, dashed(orange, 1.8), 0.08)
		if flat {
			y := a.y.at(0.08)
			a.box(a.x, span{0, y}, fade(orange, 0.08))
			a.level(y, dashed(orange, 1.8))
		}
	})
	if flat {
		f.note("A flat prior has no height of its own. Its level line is only a symbol.")
	}
	return p, nil
}

// hasFlatPrior reports whether the element's log prior is the same at every draw.
func hasFlatPrior(tr trace.Draws, e element) bool {
	name := e.variable
	if name == "" {
		name = e.name
	}
	chains, err := tr.LogPrior(name)
	extent := sampleOf(chains...).span()
	return err == nil && extent.low == extent.high
}

// chooseAmong returns the chosen elements of any of the fits, and each fit's columns by name.
func chooseAmong(fits []Fit, names []string) ([]element, []map[string]int, error) {
	if len(fits) < 1 || len(fits) > 6 {
		return nil, nil, fmt.Errorf("%d fits were given; there must be 1 to 6", len(fits))
	}
	var elements []element
	seen, columns := map[string]bool{}, make([]map[string]int, len(fits))
	known, unknown := map[string]bool{}, map[string]error{}
	for i, fit := range fits {
		variables := draws.OrEmpty(fit.Posterior).Variables()
		present := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			_, _, err := trace.Locate(variables, name)
			if err != nil {
				_, err = trace.Column(variables, name)
			}
			known[name], unknown[name] = known[name] || err == nil, err
			return err != nil
		})
		chosen, err := choose(fit.Posterior, present)
		if err != nil {
			return nil, nil, err
		}
		if len(present) == 0 && len(names) > 0 {
			continue
		}
		columns[i] = map[string]int{}
		for _, e := range chosen {
			columns[i][e.name] = e.column
			if !seen[e.name] {
				seen[e.name], elements = true, append(elements, e)
			}
		}
	}
	for _, name := range names {
		if !known[name] {
			return nil, nil, unknown[name]
		}
	}
	return elements, columns, nil
}
