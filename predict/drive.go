package predict

import (
	"maps"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
)

// A drive is what the future data and labels of a forecast say about time. It is empty
// if they lengthen no observation.
type drive struct {
	driven classSet // those that the data lengthen, and the others of the observations on them
	outrun classSet // the recursions that a future index reads past the end of
	fixed  classSet // those of a fixed size that are neither driven nor recursions
}

// findDrive must see only the user's data, and not the room that is made for responses.
func (p *plan) findDrive() drive {
	growth := p.growth()
	d := drive{driven: classSet{}, outrun: classSet{}}
	for _, site := range p.Fit.sites {
		classes := p.axes.all(site.Value)
		if site.Kind == target.Observation && slices.ContainsFunc(classes, func(c ir.Class) bool { return growth[c] > 0 }) {
			d.driven.add(classes...)
		}
	}
	if len(d.driven) == 0 {
		return d
	}
	for class, extra := range growth {
		if extra > 0 {
			d.driven.add(class)
		}
	}
	recursions, future := p.recursions(), p.substitution()
	for _, n := range p.axes.written {
		if n.Op != ir.Gather || !recursions[p.axes.Of(n.Args[0], n.Along())] {
			continue
		}
		end := float64(n.Args[0].Axes[n.Along()].Len)
		if at, _ := future.Apply(ir.As[autodiff.Expr](n.Args[1])).Find(func(i float64) bool { return i >= end }); at >= 0 {
			d.outrun.add(p.axes.Of(n.Args[0], n.Along()))
		}
	}
	maps.Copy(d.driven, d.outrun)
	d.fixed = p.sized()
	maps.DeleteFunc(d.fixed, func(c ir.Class, _ bool) bool { return d.driven[c] || recursions[c] })
	return d
}

// recursions returns the classes along which a series, a running sum or a scan goes.
func (p *plan) recursions() classSet {
	classes := classSet{}
	for _, site := range p.Fit.sites {
		if isRandom(site) && families.IsSeries(site.Dist) {
			classes.add(p.axes.of(site.Value, timeAxis(site)))
		}
	}
	for _, n := range p.axes.nodes {
		switch {
		case p.axes.leaves[n]:
		case n.Op == ir.CumSum:
			classes.add(p.axes.Of(n, n.Along()))
		case n.Op == ir.Scan:
			classes.add(p.axes.Of(n, 0))
		}
	}
	return classes
}
