package formula

import (
	"cmp"
	"fmt"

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
	b := builder{
		Model: model.New(), Design: d, standIn: r.responses == nil,
		priors: map[string]Prior{}, groupings: map[string]grouping{}, names: map[string]bool{d.Response(): true},
	}
	for _, p := range d.stored.Priors {
		b.priors[p.Name], b.names[p.Name] = p, true
	}
	eta := autodiff.Const(0)
	var extras []expr
	for j, c := range r.fixed {
		if d.family == ordinal && j == 0 {
			extras = append(extras, b.cutpoints())
		} else {
			eta = eta.Add(b.times(c, b.param(c.name, anyNumber)))
		}
	}
	for _, e := range d.family.extras {
		extras = append(extras, b.param(e.name, positive))
	}
	covariances := make([]covariance, len(r.groups))
	for i, g := range r.groups {
		covariances[i] = b.covariance(g)
	}
	for i, g := range r.groups {
		eta = eta.Add(b.effects(g, covariances[i]))
	}
	b.observe(r, eta, extras)
	return b.Model, b.bindings, cmp.Or(b.err, withoutCaller(b.Err()))
}

func (b *builder) observe(r rows, eta expr, extras []expr) {
	if r.offset == nil && len(eta.Shape()) == 0 { // some data must say how many rows there are
		r.offset = make([]float64, r.count)
	}
	if r.offset != nil {
		eta = eta.Add(b.data("offset", r.offset))
	}
	var trials expr
	if r.trials != nil {
		trials = b.data("trials", r.trials)
	}
	if b.standIn && b.family.allows(0) {
		r.responses = []float64{0}
	} else if b.standIn {
		r.responses = []float64{0.5}
	}
	b.Observe(b.Response(), b.family.likelihood(eta, trials, extras), r.responses)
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

func (b *builder) prior(name string, r role) dist.Distribution {
	stored, ok := b.priors[name]
	if !ok {
		b.err = cmp.Or(b.err, errNotStored("the prior", name))
		return dist.Flat()
	}
	p, err := newGivenPrior(name, stored.Distribution, 0)
	if err == nil {
		err = r.check(p)
	}
	if err != nil && stored.Default {
		err = fmt.Errorf("the data are too large or too small to give %s a default prior; rescale them", name)
	}
	if b.err = cmp.Or(b.err, err); err != nil {
		return dist.Flat()
	}
	return p.dist
}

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
