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
	priors map[string]Prior
	dims   map[string]model.Dim
	names  map[string]bool // that are taken
	err    error
}

// model declares the parameters in the order in which a summary should list them.
func (d *Design) model(r rows) (*model.Model, error) {
	b := builder{Model: model.New(), priors: map[string]Prior{}, dims: map[string]model.Dim{}, names: map[string]bool{d.Response(): true}}
	for _, p := range d.stored.Priors {
		b.priors[p.Name], b.names[p.Name] = p, true
	}
	eta := autodiff.Const(0)
	var extras []expr
	for j, c := range r.fixed {
		if d.family == ordinal && j == 0 {
			extras = append(extras, b.cutpoints(d.ResponseLevels()))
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
	if r.offset != nil {
		eta = eta.Add(autodiff.Const(r.offset))
	}
	b.Observe(d.Response(), d.family.likelihood(eta.Broadcast(r.count), autodiff.Const(r.trials), extras), r.responses)
	return b.Model, cmp.Or(b.err, withoutCaller(b.Err()))
}

func (b *builder) times(c column, coefficient expr) expr {
	if c.values == nil {
		return coefficient
	}
	return coefficient.Mul(autodiff.Const(c.values))
}

func (b *builder) param(name string, r role) expr { return b.Param(name, b.prior(name, r)) }

func (b *builder) prior(name string, r role) dist.Distribution {
	stored, ok := b.priors[name]
	if !ok {
		b.err = cmp.Or(b.err, errNotStored("the prior", name))
		return dist.Flat()
	}
	p, err := parsePrior(stored.String())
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

func (b *builder) cutpoints(levels []string) expr {
	var labels []string
	for i := 1; i < len(levels); i++ {
		labels = append(labels, separable(levels[i-1], "|")+"|"+separable(levels[i], "|"))
	}
	return b.Param(cutpointName, dist.Ordered(b.prior(cutpointName, anyNumber)), b.Dim(b.unused("boundary"), labels))
}

// unused takes a name for a dimension, which no variable may share.
func (b *builder) unused(name string) string {
	for b.names[name] {
		name += "_"
	}
	b.names[name] = true
	return name
}
