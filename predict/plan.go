package predict

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A plan is a fitted model on new data, and what each site keeps of the fit.
type plan struct {
	*Fit
	given    map[string]model.Input // the new data
	sites    []model.Site
	carries  map[string]carry      // of the parameters and observations
	changes  autodiff.Substitution // from fitted data to the new data
	renewed  []autodiff.Expr       // the fitted values of sites that do not simply carry over
	forecast bool
	scoring  bool // the responses are known, and need not be drawn
	// responses are the data that ObserveExpr computes each observation from, in a forecast.
	responses map[string][]model.Input
	// mayPool is set if rows may depend on each other. joined is then the model on the
	// fitted rows followed by the new ones, if there is such a model.
	mayPool bool
	joined  []model.Site
}

func (f *Fit) newPlan(data []model.Binding) (*plan, error) {
	if f.withoutData && len(data) == 0 {
		return nil, errNoData
	}
	p := &plan{Fit: f, given: map[string]model.Input{}, carries: map[string]carry{}, changes: autodiff.Substitution{}}
	for _, b := range data {
		in, err := b.Input()
		if _, repeated := p.given[in.Name]; repeated {
			err = errors.New("it is set twice")
		}
		if err != nil {
			return nil, fmt.Errorf("Set %q: %w", in.Name, err) //nolint:staticcheck // It names the function.
		}
		p.given[in.Name] = in
	}
	return p, nil
}

// rebuild returns the sites on other inputs.
func (f *Fit) rebuild(inputs map[string]model.Input, resize func(model.Site) []trace.Dim) ([]model.Site, error) {
	var list []model.Input
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		list = append(list, inputs[name])
	}
	return f.model.Unobserved(resize, list...)
}

// build rebuilds the model, and matches its parameters to the fitted ones.
func (p *plan) build(resize func(model.Site) []trace.Dim) (err error) {
	var unset []string
	for _, in := range p.inputs {
		if next, ok := p.given[in.Name]; ok && !in.IsDim {
			p.changes[in.Value] = next.Value
		} else if !in.IsDim {
			unset = append(unset, in.Name)
		}
	}
	if p.sites, err = p.rebuild(p.given, resize); err != nil && len(unset) > 0 {
		return fmt.Errorf("%w (no new data were given for %q)", err, unset)
	} else if err != nil {
		return err
	}
	for _, site := range p.sites {
		fitted, ok := p.named[site.Name]
		if !ok {
			return blame(site, errors.New("it was declared after NewFit was called"))
		} else if !isRandom(site) {
			continue
		}
		if p.carries[site.Name], err = match(fitted.Dims, site.Dims); err != nil {
			return blame(site, err)
		}
	}
	return nil
}

// followArguments gives an observation the shape that its distribution calls for.
func followArguments(site model.Site) []trace.Dim {
	shape := site.Dist.Shape()
	if site.Kind != model.Observation || len(shape) != len(site.Dims) {
		return site.Dims
	}
	dims := slices.Clone(site.Dims)
	for k, size := range shape {
		if dims[k].Size != size {
			dims[k] = trace.Dim{Size: size}
		}
	}
	return dims
}

// planPrediction puts the data in place of the fitted ones.
func (f *Fit) planPrediction(data []model.Binding) (*plan, error) {
	p, err := f.newPlan(data)
	if err != nil {
		return nil, err
	}
	if err := p.build(followArguments); err != nil {
		return nil, err
	}
	if p.mayPool = len(data) > 0 && !p.plainlyRowwise(); p.mayPool {
		p.joined = p.join(false)
	}
	for _, site := range p.sites {
		switch site.Kind {
		case model.Parameter:
			err = p.renewParameter(site)
		case model.Observation:
			p.renewObservation(site)
		}
		if err != nil {
			return nil, blame(site, err)
		}
	}
	return p, nil
}

// changed reports whether the new data reach any of the fitted expressions.
func (p *plan) changed(exprs ...autodiff.Expr) bool {
	return reads(slices.AppendSeq(slices.Clip(p.renewed), maps.Keys(p.changes)), exprs...)
}

// renewParameter makes a parameter with an element for each row start afresh. Its
// size in the joined model shows that, even if there are as many new rows as old.
func (p *plan) renewParameter(site model.Site) error {
	c, fitted := p.carries[site.Name], p.named[site.Name]
	joined := siteNamed(p.joined, site.Name).Dims
	for k, dim := range site.Dims {
		if dim.Name != "" || c[k].unchanged() && (k >= len(joined) || joined[k].Size == dim.Size) {
			continue
		}
		if !p.isRowCount(c[k].fitted) && p.informs(fitted) {
			return errors.New("its size follows the new data, but nothing says which elements were fitted; declare it with a Dim")
		}
		c[k].from = slices.Repeat([]int{fresh}, dim.Size)
	}
	if !c.unchanged() {
		p.renewed = append(p.renewed, fitted.Value)
	}
	return nil
}

func siteNamed(sites []model.Site, name string) model.Site {
	if i := slices.IndexFunc(sites, func(s model.Site) bool { return s.Name == name }); i >= 0 {
		return sites[i]
	}
	return model.Site{}
}

func (f *Fit) isRowCount(n int) bool {
	return slices.ContainsFunc(f.sites, func(s model.Site) bool {
		return s.Kind == model.Observation && len(s.Dims) > 0 && s.Dims[0].Size == n
	})
}

// informs reports whether the fit could learn anything about a parameter.
func (f *Fit) informs(parameter model.Site) bool {
	return slices.ContainsFunc(f.sites, func(s model.Site) bool {
		return s.Name != parameter.Name && s.Kind != model.DerivedValue && reads([]autodiff.Expr{parameter.Value}, append(s.Dist.Args(), s.Value)...)
	})
}

// reads reports whether any of the expressions mentions any of the values.
func reads(values []autodiff.Expr, exprs ...autodiff.Expr) bool {
	probe := autodiff.Substitution{}
	for _, value := range values {
		probe[value] = autodiff.Expr{} // a mistake spreads to all that use it, at no cost
	}
	return slices.ContainsFunc(exprs, func(x autodiff.Expr) bool { return probe.Apply(x) != x })
}

// mayVary reports whether a distribution's formulas can follow simulated responses.
// They cannot if an argument that must be data, such as a count of trials, is one.
func (p *plan) mayVary(d dist.Distribution) bool {
	varying := autodiff.Substitution{}
	for _, site := range p.sites {
		if site.Kind == model.Observation {
			varying[site.Value] = autodiff.Input(site.Name, site.Value.Shape()...)
		}
	}
	return d.Substitute(varying).Err() == nil
}

// renewObservation marks for drawing an observation that the new data reach. The
// others keep their responses.
func (p *plan) renewObservation(site model.Site) {
	fitted := p.named[site.Name]
	_, set := p.given[site.Name]
	if len(p.given) > 0 && !set && p.carries[site.Name].unchanged() && !p.changed(append(fitted.Dist.Args(), fitted.Value)...) {
		return
	}
	delete(p.carries, site.Name)
	p.renewed = append(p.renewed, fitted.Value)
}
