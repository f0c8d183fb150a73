package formula

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

// builder writes a regression's rows as a model. Like a model, it keeps its first mistake.
type builder struct {
	*model.Model
	*Design
	priors    map[string]Prior
	groupings map[string]grouping
	extras    map[string]expr
	names     map[string]bool // that are taken
	err       error

	// Rows without responses become bindings, and the model gets one row to stand in for them.
	standIn  bool
	bindings []model.Binding
}

type grouping struct {
	dim   model.Dim
	index expr
}

// model declares the parameters in the order in which a summary should list them.
func (d *Design) model(r rows) (*model.Model, []model.Binding, error) {
	b := &builder{
		Model: model.New(), Design: d, standIn: r.responses == nil,
		priors: map[string]Prior{}, groupings: map[string]grouping{}, extras: map[string]expr{},
		names: map[string]bool{d.Response(): true},
	}
	for _, p := range d.stored.Priors {
		b.priors[p.Name], b.names[p.Name] = p, true
	}
	var o outcome
	if d.family == ordinal {
		o.extras, r.fixed = []expr{b.cutpoints()}, r.fixed[1:]
	}
	means := d.means(r)
	if len(means) == 0 {
		return nil, nil, errNotStored("the levels", d.formula.response.String())
	}
	linears := slices.Concat(means, r.others)
	sums := make([]expr, len(linears))
	for i, l := range linears {
		sums[i] = b.population(l)
	}
	for _, e := range d.family.extras {
		o.extras = append(o.extras, b.extra(e))
	}
	b.addVarying(sums, linears)
	for i, l := range linears {
		sums[i] = b.withOffset(sums[i], l, r.count)
		if at := slices.Index(d.family.extraNames(), l.parameter); at >= 0 {
			o.extras[at] = d.family.extras[at].fromLinear(sums[i])
		}
	}
	o.eta = sums[0]
	if d.family == categorical {
		o.eta = autodiff.StackCols(slices.Insert(sums, 0, autodiff.Const(0).Expand(sums[0]))...)
	}
	b.observe(r, o)
	return b.Model, b.bindings, cmp.Or(b.err, withoutCaller(b.Err()))
}

// population declares the coefficients that all rows share, and returns their part of a linear predictor.
func (b *builder) population(l linearRows) expr {
	sum, shrunk := autodiff.Const(0), b.horseshoeSDs(l)
	for _, c := range l.fixed {
		if sd, ok := shrunk[c.name]; ok {
			sum = sum.Add(b.times(c, b.Param(c.name, dist.Normal(0, sd))))
		} else {
			sum = sum.Add(b.times(c, b.param(c.name, anyNumber)))
		}
	}
	return sum
}

// extra declares a parameter of the family when it is first needed, unless a formula or the data give it.
func (b *builder) extra(e extra) expr {
	if !b.isOneUnknown(e) {
		return autodiff.Const(0)
	}
	if _, declared := b.extras[e.name]; !declared {
		b.extras[e.name] = b.param(e.name, e.role)
	}
	return b.extras[e.name]
}

// addVarying adds smooths and the effects of groups to each linear predictor. All their scales are declared first.
func (b *builder) addVarying(sums []expr, linears []linearRows) {
	sds, covariances := make([][]expr, len(linears)), make([][]covariance, len(linears))
	for i, l := range linears {
		for _, s := range l.smooths {
			sds[i] = append(sds[i], b.param(sdsName(s.name), positive))
		}
		for _, g := range l.groups {
			covariances[i] = append(covariances[i], b.covariance(g))
		}
	}
	for i, l := range linears {
		for k, s := range l.smooths {
			sums[i] = sums[i].Add(b.curve(s, sds[i][k]))
		}
		for k, g := range l.groups {
			sums[i] = sums[i].Add(b.effects(g, covariances[i][k]))
		}
	}
}

func (b *builder) withOffset(sum expr, l linearRows, count int) expr {
	if l.offset == nil && l.parameter == "" && len(sum.Shape()) == 0 { // some data must say how many rows there are
		l.offset = make([]float64, count)
	}
	if l.offset == nil {
		return sum
	}
	return sum.Add(b.data("offset", l.offset))
}

func (b *builder) data(name string, values []float64) expr {
	name = b.unused("values of " + name)
	if b.standIn {
		b.bindings, values = append(b.bindings, model.Set(name, values)), values[:1]
	}
	return b.Data(name, values)
}

// grouping returns the dimension of a term's groups, and each row's place in it.
func (b *builder) grouping(g groupRows) grouping {
	by := g.by.String()
	if known, ok := b.groupings[by]; ok {
		return known
	}
	dimName, indexName := b.unused(by), b.unused("index of "+by)
	if b.standIn {
		b.bindings = append(b.bindings, model.Set(dimName, g.levels), model.Set(indexName, g.codes))
		g.levels, g.codes = b.stored.Groups[by], []int{0}
	}
	dim := b.Dim(dimName, g.levels)
	b.groupings[by] = grouping{dim, b.Index(indexName, dim, g.codes)}
	return b.groupings[by]
}

func (b *builder) times(c column, coefficient expr) expr {
	if c.values == nil {
		return coefficient
	}
	return coefficient.Mul(b.data(c.name, c.values))
}

func (b *builder) param(name string, r role) expr { return b.Param(name, b.prior(name, r)) }

func (b *builder) prior(name string, r role) dist.Distribution { return b.givenPrior(name, r).dist }

// givenPrior reads a stored prior. One that is wrong is a mistake, and flat.
func (b *builder) givenPrior(name string, r role) givenPrior {
	stored, ok := b.priors[name]
	if !ok {
		b.fail(errNotStored("the prior", name))
		return givenPrior{dist: dist.Flat()}
	}
	p, err := newGivenPrior(name, stored.Distribution, 0)
	if err == nil {
		err = r.check(p)
	}
	if err != nil && stored.Default {
		err = fmt.Errorf("the data are too large or too small to give %s a default prior; rescale them", name)
	}
	if err != nil {
		b.fail(err)
		return givenPrior{dist: dist.Flat()}
	}
	return p
}

func (b *builder) fail(err error) { b.err = cmp.Or(b.err, err) }

func (b *builder) cutpoints() expr {
	levels := b.ResponseLevels()
	var labels []string
	for i := 1; i < len(levels); i++ {
		labels = append(labels, separable(levels[i-1], "|")+"|"+separable(levels[i], "|"))
	}
	return b.Param(cutpointName, dist.Ordered(b.prior(cutpointName, anyNumber)), b.Dim(b.unused("boundary"), labels))
}

// unused takes a name for data or a dimension, which no variable may share.
func (b *builder) unused(name string) string {
	for b.names[name] {
		name += "_"
	}
	b.names[name] = true
	return name
}
