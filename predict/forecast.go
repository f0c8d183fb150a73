package predict

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// planForecast appends the data to the fitted ones.
func (f *Fit) planForecast(steps int, data []model.Binding) (*plan, error) {
	if steps < 1 || steps > autodiff.MaxElements {
		return nil, failure.Errorf("predict", "a forecast of %d steps; it needs at least 1, and at most %d", steps, autodiff.MaxElements)
	}
	if f.withoutData {
		return nil, errNoData
	}
	p, err := f.newPlan(data, false)
	if err != nil {
		return nil, err
	}
	p.forecast = true
	for _, in := range f.inputs {
		if future, ok := p.given[in.Name]; ok {
			p.given[in.Name], err = extended(in, future, p.labelledAxis(in))
			if err != nil {
				return nil, fmt.Errorf("the future of %q: %w", in.Name, err)
			}
		}
	}
	drive := p.findDrive()
	if err := p.extendResponses(steps, drive.fixed); err != nil {
		return nil, err
	}
	if err := p.build(p.lengthen(steps, drive)); err != nil {
		return nil, err
	}
	grown, covered := false, false
	for _, site := range p.sites {
		c := p.carries[site.Name]
		if c.hasFresh() {
			p.replaced[ir.Of(p.named[site.Name].Value)] = true
			grown = grown || site.Kind == target.Observation
		}
		for k, a := range c {
			counts := len(drive.driven) == 0 || drive.driven[p.axes.of(p.named[site.Name].Value, k)]
			covered = covered || counts && a.grew() && (a.size-a.fitted)%steps == 0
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

// labelledAxis returns the first axis of some data whose dimension has future labels, or else 0.
func (p *plan) labelledAxis(data target.Input) int {
	for k := range data.Value.Shape() {
		for name, in := range p.given {
			if in.IsDim && p.axes.ofDim(name) == p.axes.of(data.Value, k) {
				return k
			}
		}
	}
	return 0
}

// extended returns an input with its future labels or data after the past ones.
func extended(past, future target.Input, usual int) (_ target.Input, err error) {
	switch {
	case past.IsDim != future.IsDim:
		err = errors.New("a dimension takes labels, and other data take numbers")
	case past.IsDim:
		past.Labels = slices.Concat(past.Labels, future.Labels)
	default:
		past.Value, err = appended(past.Value, future.Value, usual)
	}
	return past, err
}

// appended joins two constants along the one axis on which their lengths differ, or
// along the usual one if they have one shape.
func appended(past, future autodiff.Expr, usual int) (autodiff.Expr, error) {
	a, b := past.Shape(), future.Shape()
	k, differences := usual, 0
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			k = i
			differences++
		}
	}
	if len(a) != len(b) || len(a) == 0 || differences > 1 {
		return autodiff.Expr{}, fmt.Errorf("%v cannot follow %v", b, a)
	}
	first, errFirst := past.Eval()
	second, errSecond := future.Eval()
	if err := cmp.Or(errFirst, errSecond); err != nil {
		return autodiff.Expr{}, err
	}
	both := make([]float64, 0, len(first)+len(second))
	m, n := a[k:].Size(), b[k:].Size()
	for i := range a[:k].Size() {
		both = append(both, first[i*m:][:m]...)
		both = append(both, second[i*n:][:n]...)
	}
	a[k] += b[k]
	return autodiff.ConstArray(both, a...), nil
}

// extendResponses makes room in the data that observations are computed from, by
// repeating their last row.
func (p *plan) extendResponses(steps int, fixed classSet) (err error) {
	p.responses = map[string][]target.Input{}
	set, growth := maps.Clone(p.given), p.growth()
	for _, site := range p.Fit.sites {
		if site.Kind != target.Observation {
			continue
		}
		if _, ok := set[site.Name]; ok {
			return blame(site, errors.New("a forecast takes no responses; fit the model again to use them"))
		}
		for _, in := range p.inputs {
			if _, ok := set[in.Name]; ok || in.IsDim || in.IndexOf != "" || !mentions([]autodiff.Expr{in.Value}, site.Value) {
				continue
			}
			k, extra := p.labelledAxis(in), steps
			if fixed[p.axes.of(in.Value, k)] {
				continue
			}
			if labels := growth[p.axes.of(in.Value, k)]; labels > 0 {
				extra = labels
			}
			last := autodiff.Const(in.Value.Shape()[k] - 1).Broadcast(extra)
			p.given[in.Name], err = extended(in, target.Input{Value: in.Value.GatherAlong(autodiff.Axis(k), last)}, k)
			if err != nil {
				return blame(site, err)
			}
			p.responses[site.Name] = append(p.responses[site.Name], in)
		}
	}
	return nil
}

// timeAxis returns the dimension along which a site would grow, or -1 if it has none.
func timeAxis(site target.Site) int {
	if families.IsSeries(site.Dist) {
		return len(site.Dims) - site.Dist.Rank()
	}
	return min(0, len(site.Dims)-site.Dist.Rank()-1)
}

// lengthen returns the function that gives sites their future steps.
func (p *plan) lengthen(steps int, d drive) func(target.Site) []trace.Dim {
	time := p.findTime(steps, d)
	return func(site target.Site) []trace.Dim {
		dims, fitted := slices.Clone(followArguments(site)), p.named[site.Name]
		for k := range min(len(dims), len(fitted.Dims)) {
			if dims[k].Name == "" && dims[k].Size == fitted.Dims[k].Size {
				dims[k].Size += time[p.axes.of(fitted.Value, k)]
			}
		}
		return dims
	}
}

// findTime returns by how much each class of time grows: as its data do, or by steps if it
// has none and nothing holds it. Time runs along each series, along a recursion that an index
// outruns, and along the rows of an observation that grows in no other way.
func (p *plan) findTime(steps int, d drive) map[ir.Class]int {
	growth, time := p.growth(), map[ir.Class]int{}
	for class, extra := range growth {
		if extra > 0 {
			p.rows[class] = true
		}
	}
	var series, observations []target.Site
	for _, site := range p.Fit.sites {
		if isRandom(site) && families.IsSeries(site.Dist) {
			series = append(series, site)
		} else if site.Kind == target.Observation && timeAxis(site) >= 0 {
			observations = append(observations, site)
		}
	}
	leftBehind, sized := p.leftBehind(), p.sized()
	for _, site := range slices.Concat(series, observations) {
		grows := false
		for k := range site.Dims {
			if class := p.axes.of(site.Value, k); p.rows[class] {
				time[class] = max(time[class], growth[class])
				grows = true
			}
		}
		class := p.axes.of(site.Value, timeAxis(site))
		_, hasData := growth[class]
		held := hasData || d.fixed[class] || leftBehind[class] || sized[class] && p.isPooled(class)
		if !held && (!grows || families.IsSeries(site.Dist)) {
			p.rows[class] = true
			time[class] = steps
		}
	}
	for class := range d.outrun {
		if _, hasData := growth[class]; !hasData && !leftBehind[class] {
			p.rows[class] = true
			time[class] = steps
		}
	}
	return time
}

// isPooled reports whether any distribution pools over a class, whose elements are then
// no steps in time.
func (p *plan) isPooled(class ir.Class) bool {
	pooled := p.pooling(classSet{class: true}, func(*ir.Node, int, int) bool { return true })
	return slices.ContainsFunc(p.axes.written, func(n *ir.Node) bool {
		_, found := pooled(n)
		return found
	})
}

// feedback returns the data that an observation's distribution may read its own
// earlier responses from: the one that it is computed from, if they end alike.
func (p *plan) feedback(site target.Site) (target.Input, bool) {
	sources, c := p.responses[site.Name], p.carries[site.Name]
	if len(sources) != 1 || timeAxis(site) != 0 || families.IsSeries(site.Dist) || !c[0].grew() || !c[1:].unchanged() {
		return target.Input{}, false
	}
	n := ir.Of(p.named[site.Name].Value)
	for n != ir.Of(sources[0].Value) && keepsLastRows(n) {
		n = n.Operands()[0]
	}
	return p.given[sources[0].Name], n == ir.Of(sources[0].Value)
}

// keepsLastRows reports whether n is its first operand, less any rows at the start.
func keepsLastRows(n *ir.Node) bool {
	switch n.Op {
	case ir.Slice:
		return n.Along() == 0 && n.Attrs.Ints[0] >= 0 && n.Attrs.Ints[1] == ir.End
	case ir.Compose, ir.Rename, ir.Expand, ir.Reshape:
		return n.Axes.SameShape(n.Operands()[0].Axes)
	}
	return false
}

// readsUnknownFuture reports whether a value reads rows that only make room.
func (p *plan) readsUnknownFuture(value autodiff.Expr) bool {
	if len(p.responses) == 0 {
		return false
	}
	var unknown []autodiff.Expr
	for _, site := range p.sites {
		if _, fed := p.feedback(site); !fed {
			for _, in := range p.responses[site.Name] {
				unknown = append(unknown, p.given[in.Name].Value)
			}
		}
	}
	return mentions(unknown, value)
}
