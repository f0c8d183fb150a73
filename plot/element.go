package plot

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/storage/memory"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const (
	maxPanels = 24 // elements in a figure that gives each a panel
	maxChains = 16
)

var errNoDraws = errors.New("the trace has no draws")

// An element is a scalar, or one number of a larger variable.
type element struct {
	name     string
	variable string // empty for a scalar
	column   int
	angle    bool
}

// choose returns the named variables and elements of tr. With no names it returns the parameters,
// or everything if there are none.
func choose(tr trace.Draws, names []string) ([]element, error) {
	if draws.OrEmpty(tr).Len() == 0 {
		return nil, errNoDraws
	}
	variables := tr.Variables()
	var all, parameters []element
	byVariable := map[string][]element{}
	for _, v := range variables {
		first := len(all)
		for i := range v.Size() {
			e := element{name: v.ElementName(i), column: len(all), angle: v.Angle}
			if len(v.Dims) > 0 {
				e.variable = v.Name
			}
			all = append(all, e)
		}
		byVariable[v.Name] = all[first:]
		if v.Role == trace.Parameter {
			parameters = append(parameters, all[first:]...)
		}
	}
	if all == nil {
		return nil, errNoDraws
	}
	if len(names) == 0 {
		if parameters == nil {
			return all, nil
		}
		return parameters, nil
	}

	var chosen []element
	for _, name := range names {
		elements, ok := byVariable[name]
		if !ok {
			column, err := trace.Column(variables, name)
			if err != nil {
				return nil, err
			}
			elements = all[column : column+1]
		}
		chosen = append(chosen, elements...)
	}
	if chosen == nil {
		return nil, fmt.Errorf("%q has no elements", names[0])
	}
	return chosen, nil
}

// limit keeps at most n elements, taking turns among the variables so that a long one does not
// crowd out the rest.
func (f *Figure) limit(elements []element, n int) []element {
	if len(elements) <= n {
		return elements
	}
	f.note("%d of %d elements are shown. Name the others to see them.", n, len(elements))
	turns, order, taken := make([]int, len(elements)), make([]int, len(elements)), map[string]int{}
	for i, e := range elements {
		if order[i] = i; e.variable != "" {
			turns[i] = taken[e.variable]
			taken[e.variable]++
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return turns[i] - turns[j] })
	slices.Sort(order[:n])
	return pick(elements, order[:n])
}

// A series is the draws of one element. Those of an angle are unwrapped about their mean.
type series struct {
	name   string
	values []float64 // chain after chain
	chains [][]float64
	centre float64 // the mean, which for an angle is circular
	sample
}

func read(tr trace.Draws, e element) (series, error) {
	if err := memory.Check(8 * float64(tr.Len())); err != nil {
		return series{}, err
	}
	s := series{name: e.name, values: make([]float64, tr.Len())}
	if err := tr.ReadColumns([][]float64{s.values}, e.column); err != nil {
		return s, err
	}
	rest := s.values
	for _, n := range tr.Lengths() {
		s.chains, rest = append(s.chains, rest[:n]), rest[n:]
	}
	if e.angle {
		s.centre = draws.Unwrap(s.values)
	}
	s.sample = sampleOf(s.values)
	if !e.angle || math.IsNaN(s.centre) {
		s.centre = s.mean()
	}
	return s, nil
}

// nearest returns the angle that is whole turns from this one, and within π of centre.
func nearest(angle, centre float64) float64 { return centre + math.Remainder(angle-centre, 2*math.Pi) }

// each returns a figure of what build makes from the chosen elements, at most n of them.
func each(tr trace.Draws, names []string, n int, build func(*Figure, series)) *Figure {
	elements, err := choose(tr, names)
	if err != nil {
		return failed(err)
	}
	f := &Figure{}
	for _, e := range f.limit(elements, n) {
		s, err := read(tr, e)
		if err != nil {
			return failed(err)
		}
		f.noteLost(s.name, len(s.values), s.sample)
		build(f, s)
	}
	return f
}

func (f *Figure) noteLost(name string, total int, s sample) {
	if lost := total - len(s); lost > 0 && len(s) > 0 {
		f.note("%s: %d of %d values are NaN or infinite, and are left out.", name, lost, total)
	}
}

// windowOf returns the window of s, widened to hold some values, and notes what it cuts off.
func (f *Figure) windowOf(name string, s sample, hold ...float64) span {
	window := s.window().join(spanOf(hold...))
	if cut := len(s) - len(s.within(window)); cut > 0 {
		f.note("%s: %d of %d values lie in far tails, which are cut off.", name, cut, len(s))
	}
	return window
}

// shownChains returns the chains that there is room for.
func (f *Figure) shownChains(s series) [][]float64 {
	if len(s.chains) > maxChains {
		f.note("The first %d of %d chains are shown.", maxChains, len(s.chains))
	}
	return slices.Clip(s.chains[:min(len(s.chains), maxChains)])
}

func (f *Figure) explainChains(n int) {
	for c := range min(n, len(hues)) {
		name := fmt.Sprintf("chain %d", c)
		if twin := c + len(hues); twin < n {
			name = fmt.Sprintf("chains %d, %d", c, twin)
		}
		if n > 1 {
			f.explain(key{name, lineKey, hue(c)})
		}
	}
}

func pick[T any](values []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = values[place]
	}
	return picked
}
