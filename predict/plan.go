package predict

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A plan is a fitted model on new data, and what each site keeps of the fit.
type plan struct {
	*Fit
	given    map[string]target.Input // the new data
	sites    []target.Site
	carries  map[string]carry // of the parameters and observations
	forecast bool
	scoring  bool // the responses are known, and need not be drawn
	// responses are the data that ObserveExpr computes each observation from, in a forecast.
	responses map[string][]target.Input

	// These describe the fitted model. They change only while the plan is made.
	axes     *structure
	rows     classSet // those that have other rows or groups
	refilled classSet // those that have other data for the same elements
	settings classSet // those rows on which no observation lies, and whose number is unchanged
	replaced ir.Set   // the data that are set, and the sites that do not simply carry over
	reaches  func(*ir.Node) bool
}

func (f *Fit) newPlan(data []model.Binding, scoring bool) (*plan, error) {
	if f.withoutData && len(data) == 0 {
		return nil, errNoData
	}
	var scored []*ir.Node
	for _, site := range f.sites {
		if scoring {
			scored = append(scored, scoredBy(site)...)
		}
	}
	p := &plan{
		Fit: f, given: map[string]target.Input{}, carries: map[string]carry{}, scoring: scoring,
		axes: newStructure(f.sites, f.inputs, scored),
		rows: classSet{}, refilled: classSet{}, settings: classSet{}, replaced: ir.Set{},
	}
	p.reaches = ir.Mention(p.replaced) // a site is replaced before anything that uses it is asked about
	for _, b := range data {
		in, err := target.Binding(b).Input()
		if _, repeated := p.given[in.Name]; repeated {
			err = errors.New("it is set twice")
		}
		if err != nil {
			return nil, fmt.Errorf("Set %q: %w", in.Name, err) //nolint:staticcheck // It names the function.
		}
		p.given[in.Name] = in
	}
	for _, in := range f.inputs {
		if next, set := p.given[in.Name]; set && !in.IsDim && !next.IsDim {
			next.Value = p.layOut(in.Value, next.Value)
			p.given[in.Name] = next
		}
	}
	return p, nil
}

// build rebuilds the model, and matches its random sites to the fitted ones.
func (p *plan) build(resize func(target.Site) []trace.Dim) (err error) {
	var unset []string
	for _, in := range p.inputs {
		if _, set := p.given[in.Name]; set && !in.IsDim {
			p.replaced[ir.Of(in.Value)] = true
		} else if !in.IsDim {
			unset = append(unset, in.Name)
		}
	}
	var inputs []target.Input
	for _, name := range slices.Sorted(maps.Keys(p.given)) {
		inputs = append(inputs, p.given[name])
	}
	p.sites, err = p.unobserved(resize, inputs)
	if err != nil && len(unset) > 0 {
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
		p.carries[site.Name], err = match(fitted.Dims, site.Dims)
		if err != nil {
			return blame(site, err)
		}
	}
	return nil
}

// followArguments gives an observation the shape that its distribution calls for.
func followArguments(site target.Site) []trace.Dim {
	shape := site.Dist.Shape()
	if site.Kind != target.Observation || len(shape) != len(site.Dims) {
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
func (f *Fit) planPrediction(data []model.Binding, scoring bool) (*plan, error) {
	p, err := f.newPlan(data, scoring)
	if err != nil {
		return nil, err
	}
	if err := p.build(followArguments); err != nil {
		return nil, err
	}
	observed := p.observed()
	p.findRows(observed)
	isSet, following := ir.Mention(maps.Clone(p.replaced)), p.following()
	for _, site := range p.sites {
		fitted := p.named[site.Name]
		_, set := p.given[site.Name]
		switch {
		case site.Kind == target.Parameter:
			if err := p.renewParameter(fitted, observed, following[ir.Of(fitted.Value)]); err != nil {
				return nil, blame(site, err)
			}
		case site.Kind != target.Observation:
		// The observations that the new data reach are drawn. The others keep their responses.
		case len(data) == 0, set, !p.carries[site.Name].unchanged(), isSet(ir.Of(fitted.Value)), p.changed(fitted.Dist.Args()...):
			delete(p.carries, site.Name)
			p.replaced[ir.Of(fitted.Value)] = true
		}
	}
	return p, nil
}

// changed reports whether the new data reach any of the fitted expressions.
func (p *plan) changed(exprs ...autodiff.Expr) bool {
	return slices.ContainsFunc(ir.Nodes(exprs...), p.reaches)
}

// substitution puts the new data in place of the fitted ones.
func (p *plan) substitution() autodiff.Substitution {
	s := autodiff.Substitution{}
	for _, in := range p.inputs {
		if next, set := p.given[in.Name]; set && !in.IsDim {
			s[in.Value] = next.Value
		}
	}
	return s
}

// growth returns by how much the new data lengthen each class that they are set on.
func (p *plan) growth() map[ir.Class]int {
	growth := map[ir.Class]int{}
	for _, in := range p.inputs {
		next, set := p.given[in.Name]
		if set && in.IsDim {
			growth[p.axes.ofDim(in.Name)] = len(next.Labels) - len(in.Labels)
		}
		for k, size := range in.Value.Shape() {
			if shape := next.Value.Shape(); k < len(shape) {
				growth[p.axes.of(in.Value, k)] = shape[k] - size
			}
		}
	}
	return growth
}

// findRows decides along which axes the new data have other rows or groups. Other
// labels or lengths show that. Data of the fitted shape have them along the axes on
// which observations lie, the first and any with a name; or else along their first axis,
// unless something holds that or it has one element.
func (p *plan) findRows(observed classSet) {
	for class, extra := range p.growth() {
		if extra != 0 {
			p.rows[class] = true
		}
	}
	var data []autodiff.Expr
	for _, in := range p.inputs {
		next, set := p.given[in.Name]
		if set && !in.IsDim {
			data = append(data, in.Value)
		} else if set && !slices.Equal(next.Labels, in.Labels) {
			p.rows[p.axes.ofDim(in.Name)] = true
		}
	}
	for _, site := range p.Fit.sites {
		if _, set := p.given[site.Name]; set {
			data = append(data, site.Value)
		}
	}
	leftBehind, sized := p.leftBehind(), p.sized()
	for _, x := range data {
		classes := p.axes.all(x)
		k := slices.IndexFunc(classes, func(c ir.Class) bool { return observed[c] })
		switch {
		case len(classes) == 0, slices.ContainsFunc(classes, func(c ir.Class) bool { return p.rows[c] }):
		case k >= 0:
			for j, name := range x.Dims() {
				if j == k || name != "" && observed[classes[j]] {
					p.rows[classes[j]] = true
				}
			}
		case leftBehind[classes[0]] || sized[classes[0]] || x.Shape()[0] == 1:
			p.refilled[classes[0]] = true
		default:
			p.rows[classes[0]] = true
			p.settings[classes[0]] = true
		}
	}
}

// following returns the values whose size can follow new data. A parameter that is sized
// by its prior is one only if an array in that prior is made from another.
func (f *Fit) following() ir.Set {
	following := ir.Set{}
	for _, in := range f.inputs {
		if !in.IsDim {
			following[ir.Of(in.Value)] = true
		}
	}
	follows := ir.Mention(following) // a site is added before anything that uses it is asked about
	for _, site := range f.sites {
		value := ir.Of(site.Value)
		switch {
		case site.Kind == target.Observation, site.Kind == target.Parameter && slices.ContainsFunc(site.Dims, isNamed):
			following[value] = true
		case site.Follows[0].Node == value:
			following[value] = slices.ContainsFunc(ir.Nodes(site.Dist.Args()...), func(arg *ir.Node) bool {
				return len(arg.Axes) > 0 && follows(arg)
			})
		case len(site.Follows) > 0:
			following[value] = true
		}
	}
	return following
}

func isNamed(dim trace.Dim) bool { return dim.Name != "" }

// renewParameter makes a parameter start afresh along the rows that give it its size.
func (p *plan) renewParameter(fitted target.Site, observed classSet, follows bool) error {
	c := p.carries[fitted.Name]
	for k, dim := range fitted.Dims {
		class := p.axes.of(fitted.Value, k)
		followsRows := follows && fitted.Follows[k].Node != nil && p.rows[class]
		if dim.Name != "" || c[k].unchanged() && !followsRows {
			continue
		}
		if !observed[class] && p.informs(fitted) {
			return errors.New("its size follows the new data, but nothing says which elements were fitted; declare it with a Dim")
		}
		c[k].from = slices.Repeat([]int{fresh}, c[k].size)
	}
	if !c.unchanged() {
		p.replaced[ir.Of(fitted.Value)] = true
	}
	return nil
}

// informs reports whether the fit could learn anything about a parameter.
func (f *Fit) informs(parameter target.Site) bool {
	reads := ir.Dependence(ir.SetOf(ir.Of(parameter.Value)))
	return slices.ContainsFunc(f.sites, func(s target.Site) bool {
		used := ir.Nodes(append(s.Dist.Args(), s.Value)...)
		return s.Name != parameter.Name && s.Kind != target.DerivedValue && slices.ContainsFunc(used, reads)
	})
}
