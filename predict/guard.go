package predict

import (
	"errors"
	"maps"
	"slices"

	"github.com/kurumi-mcmc/kurumi/model"
)

// A model can be rebuilt on new rows and yet mean something else there, as when
// it centres a column by its mean. The guard tests for that at one draw: adding
// rows must not change the distributions of the rows before them.

const guardTolerance = 1e-7

var (
	errPooled = errors.New("its distribution pools over rows or groups, as a mean, sum or largest value does, so new data " +
		"would change what the fitted parameters mean; compute that summary outside the model")
	errOrdered = errors.New("its distribution depends on the rows or groups that come before, " +
		"so new ones cannot stand alone; use Forecast to carry on from the fitted ones")
)

// plainlyRowwise spares the guard its passes over the fitted data in the usual
// case: only the number of rows changed, and every operation followed it.
func (p *plan) plainlyRowwise() bool {
	rebound := maps.Clone(p.changes)
	for _, site := range p.sites {
		if site.Kind == model.Parameter && !p.carries[site.Name].unchanged() {
			return false
		}
		for _, arg := range p.named[site.Name].Dist.Args() {
			rebound.Apply(arg)
		}
	}
	for before, after := range rebound {
		if before != after && (after.Err() != nil || before.Shape().Equal(after.Shape())) {
			return false
		}
	}
	return true
}

// join returns the model on the fitted and the new data together, with the
// groups of each apart, or nil if it has no such form. If need be, data that
// were not set are repeated where they are as long as some that were.
func (p *plan) join(newFirst bool) []model.Site {
	var lengths []int
	groups := map[string]int{}
	for _, in := range p.inputs {
		if next, set := p.given[in.Name]; set && !in.IsDim {
			lengths = append(lengths, in.Value.Shape()[0])
		} else if set && newFirst {
			groups[in.Name] = len(next.Labels)
		} else if set {
			groups[in.Name] = len(in.Labels)
		}
	}
	for _, repeated := range [][]int{nil, lengths} {
		inputs := map[string]model.Input{}
		for _, first := range p.inputs {
			second, set := p.given[first.Name]
			if !set && (first.IsDim || !slices.Contains(repeated, first.Value.Shape()[0])) {
				continue
			} else if !set {
				second = first
			}
			offset := groups[first.IndexOf]
			if newFirst {
				first, second = second, first
			}
			inputs[first.Name], _ = appended(first, apart(second, offset)) // a misfit fails below
		}
		if sites, err := p.rebuild(inputs, followArguments); err == nil {
			return sites
		}
	}
	return nil
}

// withOneMoreRow returns the model on the new data and the first fitted row, if
// there is one. It shows up pooling that is hidden inside one operation.
func (p *plan) withOneMoreRow() []model.Site {
	inputs := maps.Clone(p.given)
	for _, in := range p.inputs {
		if next, set := inputs[in.Name]; set && !in.IsDim {
			inputs[in.Name], _ = appended(next, model.Input{Value: in.Value.Slice(0, 1)}) // a misfit fails below
		}
	}
	sites, _ := p.rebuild(inputs, followArguments)
	return sites
}

// apart renames the labels of a dimension, or moves an index past so many groups.
func apart(in model.Input, groups int) model.Input {
	in.Labels = slices.Clone(in.Labels)
	for i := range in.Labels {
		in.Labels[i] += "\x00"
	}
	if groups > 0 {
		in.Value = in.Value.Shift(float64(groups))
	}
	return in
}

// guard takes the fitted and the new model at the same draw.
func (p *plan) guard(fitted, next state) error {
	switch {
	case p.forecast:
		return fitted.agrees(next, false, errPooled)
	case len(p.given) == 0:
		return nil
	case !p.mayPool:
		return next.agrees(joinStates(p.withOneMoreRow(), next, next), false, errPooled)
	case p.joined == nil:
		return p.checkSummaries()
	}
	known := fitted.substitution()
	fitted.values = maps.Clone(fitted.values)
	for _, site := range fitted.sites {
		if site.Kind == model.Observation {
			fitted.values[site.Name], _ = known.Apply(site.Value).Eval() // all else in it is data
		}
	}
	joined := joinStates(p.joined, fitted, next)
	if err := fitted.agrees(joined, false, errPooled); err != nil {
		return err
	}
	if err := next.agrees(joinStates(p.join(true), next, fitted), false, errPooled); err != nil {
		return err
	}
	for _, site := range p.sites {
		if site.Kind == model.Parameter && !p.carries[site.Name].unchanged() {
			return next.agrees(joined, true, errOrdered)
		}
	}
	return nil
}

// checkSummaries is the guard for data whose length cannot change. It looks for a
// number that is computed from them alone.
func (p *plan) checkSummaries() error {
	for _, site := range p.Fit.sites {
		for x := range operations(site.Dist.Args()...) {
			if !x.IsConst() || len(x.Shape()) > 0 {
				continue
			}
			before, errBefore := x.Eval()
			after, errAfter := maps.Clone(p.changes).Apply(x).Eval()
			if errBefore == nil && errAfter == nil && !near(before[0], after[0], guardTolerance) {
				return blame(site, errPooled)
			}
		}
	}
	return nil
}
