package target

import (
	"slices"
	"sync"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/fold"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/lower"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/latent"
)

// A guide stands for terms that are only nearly normal, or nearly constant, in a parameter's coordinates.
type guide struct {
	from, to int // the terms of the log prior that it stands for
	term     Expr
}

// findEffects returns the plan for the posterior's Gaussian effects. Unless it may
// integrate, it leaves out the other coefficients too, whose columns may be nearly collinear.
func (p *Posterior) findEffects(integrate bool) *latent.Plan {
	sites := p.linearSites()
	if !integrate {
		sites = slices.DeleteFunc(sites, func(s latent.Site) bool { return s.Prior == latent.Fixed })
	}
	if p.mode != Recentred || !slices.ContainsFunc(sites, func(s latent.Site) bool { return s.Prior != latent.Fixed }) {
		return latent.Identity(p.Dim())
	}
	terms, replaced := slices.Clone(p.rest), []Expr{zero}
	for _, g := range slices.Backward(p.guides) {
		replaced = append(replaced, terms[g.from:g.to]...)
		terms = slices.Replace(terms, g.from, g.to, g.term)
	}
	l := lower.New(graph.New(), ir.Nodes(p.inputs()...))
	lines := autodiff.Substitution{}
	for _, u := range p.unknowns {
		if c, ok := u.transform.(softClamp); ok {
			lines[u.Value] = c.line(u.free)
			integrate = false // Whatever meets the series is then inexact too.
		}
	}
	prior := l.Lower(ir.Of(lines.Apply(autodiff.Concat(terms...).Sum())))
	likelihood := l.Lower(ir.Of(lines.Apply(p.logLikelihood)))
	hidden := l.Lower(ir.Of(autodiff.Concat(replaced...).Sum()))
	if l.Err != nil || len(l.Tunables) > 0 {
		return latent.Identity(p.Dim())
	}
	prior = fold.Data(l.Graph, prior)
	return latent.Find(latent.Problem{
		Graph: l.Graph, Point: l.Point, Guide: l.Add(prior, fold.Data(l.Graph, likelihood)), Replaced: hidden, Prior: prior,
		Sites: sites, Cost: p.density.Cost(), Integrate: integrate,
	})
}

// linearSites lists the unknowns whose priors are near normal in their coordinates. Effects are those
// that share a scale, however it is spelt, and those whose priors tie their elements together.
func (p *Posterior) linearSites() (sites []latent.Site) {
	scaled := map[string]bool{}
	for _, prior := range p.priors {
		scaled[prior.Name] = prior.NonCentred
	}
	multiplied := sync.OnceValue(p.multiplied)
	var terms []Site
	for _, t := range p.terms {
		terms = append(terms, t.Site)
	}
	penalised := penalised(terms)
	for _, u := range p.unknowns {
		size := u.free.Shape().Size()
		form, isStandardised := u.transform.(standardised)
		_, isClamped := u.transform.(softClamp)
		support, _ := u.transform.(dist.Support)
		if size == 0 || !isStandardised && !isClamped && u.transform != transform(direct{}) && support.Structure != dist.ZeroSum {
			continue
		}
		site := latent.Site{Start: u.start, Size: size}
		if shape := u.free.Shape(); form.Factor {
			site.Width = shape[len(shape)-1]
		}
		switch {
		case u.Kind != Parameter:
		case isStandardised:
			site.Prior = latent.Centred
		case u.Dist.Rank() == 0 && u.Dist.IsConst() && (scaled[u.Name] || size > 1 && isAboutZero(u.Site) && multiplied()[ir.Of(u.free)]):
			site.Prior = latent.Scaled
		case scaled[u.Name], !u.Dist.IsConst(), families.IsSeries(u.Dist), penalised[ir.Of(u.free)] && size > 1:
			site.Prior = latent.Tied
		}
		sites = append(sites, site)
	}
	return sites
}

// penalised finds what the prior terms among some sites are computed from. A term that only chooses between constants is a wall, and ties nothing.
func penalised(sites []Site) ir.Set {
	var roots []*ir.Node
	for _, s := range sites {
		n := ir.Of(s.Value)
		if s.Kind == PriorTerm && (n.Op != ir.Where || !n.Args[1].IsConst() || !n.Args[2].IsConst()) {
			roots = append(roots, n)
		}
	}
	found := ir.Set{}
	for _, n := range ir.All(nil, roots...) {
		found[n] = true
	}
	return found
}

// multiplied finds the coordinates that are multiplied, element by element, by something else that varies.
// A scale may hold data, as a spectral density does, and so look to [scaledEffects] like a predictor.
func (p *Posterior) multiplied() ir.Set {
	found := ir.Set{}
	for _, n := range ir.All(nil, ir.Of(p.logLikelihood)) {
		if n.Op == ir.Mul && n.Args[0] != n.Args[1] && n.Args[0].Varies() && n.Args[1].Varies() {
			found[n.Args[0].Resolved()] = true
			found[n.Args[1].Resolved()] = true
		}
	}
	return found
}
