package predict

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// planForecast appends the data to the fitted ones.
func (f *Fit) planForecast(steps int, data []model.Binding) (*plan, error) {
	if steps < 1 || steps > autodiff.MaxElements {
		return nil, fmt.Errorf("predict: a forecast of %d steps; it needs at least 1, and at most %d", steps, autodiff.MaxElements)
	}
	if f.withoutData {
		return nil, errNoData
	}
	p, err := f.newPlan(data)
	if err != nil {
		return nil, err
	}
	p.forecast = true
	for _, in := range f.inputs {
		if future, ok := p.given[in.Name]; ok {
			if p.given[in.Name], err = appended(in, future); err != nil {
				return nil, fmt.Errorf("the future of %q: %w", in.Name, err)
			}
		}
	}
	if err := p.extendResponses(steps); err != nil {
		return nil, err
	}
	if err := p.build(func(site model.Site) []trace.Dim { return f.lengthen(site, steps) }); err != nil {
		return nil, err
	}
	grown, covered := false, false
	for _, site := range p.sites {
		if c := p.carries[site.Name]; c.hasFresh() {
			p.renewed, grown = append(p.renewed, p.named[site.Name].Value), grown || site.Kind == model.Observation
			covered = covered || slices.ContainsFunc(c, func(a axis) bool { return a.grew() && (a.size-a.fitted)%steps == 0 })
		}
	}
	if !grown {
		return nil, errors.New("no observation grows in this forecast; give the future part of its data and dimensions")
	}
	if !covered {
		return nil, fmt.Errorf("nothing in the model grows by %d steps, or a multiple of that; give future data for every step", steps)
	}
	return p, nil
}

// appended adds labels or rows, or the columns of a matrix whose rows cannot be added.
func appended(past, future model.Input) (model.Input, error) {
	a, b := past.Value.Shape(), future.Value.Shape()
	flat := func(a, b autodiff.Expr) autodiff.Expr { return autodiff.Concat(a.Reshape(-1), b.Reshape(-1)) }
	switch {
	case past.IsDim != future.IsDim:
		return past, errors.New("a dimension takes labels, and other data take numbers")
	case past.IsDim:
		past.Labels = slices.Concat(past.Labels, future.Labels)
		return past, nil
	case len(a) == len(b) && a[1:].Equal(b[1:]):
		past.Value = flat(past.Value, future.Value).Reshape(append(autodiff.Shape{a[0] + b[0]}, a[1:]...)...)
	case len(a) == len(b) && a[0] == b[0]:
		past.Value = flat(past.Value.T(), future.Value.T()).Reshape(a[1]+b[1], a[0]).T()
	default:
		return past, fmt.Errorf("%v cannot follow %v", b, a)
	}
	return past, past.Value.Err()
}

// extendResponses makes room in the data that observations are computed from, by
// repeating their last row.
func (p *plan) extendResponses(steps int) (err error) {
	p.responses = map[string][]model.Input{}
	set := maps.Clone(p.given)
	for _, site := range p.Fit.sites {
		if site.Kind != model.Observation {
			continue
		}
		if _, ok := set[site.Name]; ok {
			return blame(site, errors.New("a forecast takes no responses; fit the model again to use them"))
		}
		for _, in := range p.inputs {
			if _, ok := set[in.Name]; ok || in.IsDim || in.IndexOf != "" || !reads([]autodiff.Expr{in.Value}, site.Value) {
				continue
			}
			last := autodiff.Const(in.Value.Shape()[0] - 1).Broadcast(steps)
			if p.given[in.Name], err = appended(in, model.Input{Value: in.Value.Gather(last)}); err != nil {
				return blame(site, err)
			}
			p.responses[site.Name] = append(p.responses[site.Name], in)
		}
	}
	return nil
}

// timeAxis returns the dimension along which a site would grow, or -1 if it has none.
func timeAxis(site model.Site) int {
	if site.Dist.IsSeries() {
		return len(site.Dims) - site.Dist.Rank()
	}
	return min(0, len(site.Dims)-site.Dist.Rank()-1)
}

// lengthen adds steps to a site whose length neither data nor labels decide: an
// observation, a series, or a vector that is as long as an observation.
func (f *Fit) lengthen(site model.Site, steps int) []trace.Dim {
	dims, fitted, k := slices.Clone(followArguments(site)), f.named[site.Name].Dims, timeAxis(site)
	switch {
	case k < 0 || len(dims) != len(fitted) || dims[k].Name != "" || dims[k].Size != fitted[k].Size:
	case len(site.Dist.Shape()) == len(dims):
	case site.Kind == model.Observation || site.Dist.IsSeries() || len(dims) == 1 && f.isRowCount(dims[k].Size):
		dims[k].Size += steps
	}
	return dims
}

// feedback returns the data that an observation's distribution may read its own
// earlier responses from: the one that it is computed from, if they end alike.
func (p *plan) feedback(site model.Site) (model.Input, bool) {
	sources, c := p.responses[site.Name], p.carries[site.Name]
	if len(sources) != 1 || timeAxis(site) != 0 || site.Dist.IsSeries() || !c[0].grew() || !c[1:].unchanged() {
		return model.Input{}, false
	}
	extended := p.given[sources[0].Name]
	shape := extended.Value.Shape()
	numbered := make([]float64, shape.Size())
	for i := range numbered {
		numbered[i] = -float64(i) - 0.5 // few functions leave these alone
	}
	picked, err := autodiff.Substitution{sources[0].Value: constant(numbered, shape)}.Apply(p.named[site.Name].Value).Eval()
	size := site.Value.Shape().Size()
	return extended, err == nil && size <= len(numbered) && slices.Equal(picked, numbered[len(numbered)-size:])
}

// readsUnknownFuture reports whether a value reads rows that only make room.
func (p *plan) readsUnknownFuture(value autodiff.Expr) bool {
	var unknown []autodiff.Expr
	for name, sources := range p.responses {
		if _, ok := p.feedback(siteNamed(p.sites, name)); !ok {
			for _, in := range sources {
				unknown = append(unknown, p.given[in.Name].Value)
			}
		}
	}
	return reads(unknown, value)
}
