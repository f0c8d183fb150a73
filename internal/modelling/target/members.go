package target

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Plates are compiled whole, but positions, traces and messages keep to the sites
// that were declared. This file leads back from one to the other.

// coordinates returns the inputs that stand for an unknown in a position.
func (s Site) coordinates(shape autodiff.Shape) Expr {
	if s.plate != nil {
		return autodiff.Concat(s.plate.free...)
	}
	return autodiff.Input(s.Name, shape...)
}

// bind makes value take the place of an unknown, or its elements those of the members.
func (s Site) bind(constrained autodiff.Substitution, value Expr) {
	if s.plate == nil {
		constrained[s.Value] = value
		return
	}
	for i, member := range s.plate.members {
		constrained[member.Value] = value.At(i)
	}
}

// separate lists the members of plates in their place, and all in the order of sites.
// Derived values are never joined, and are in order already.
func (a *assembly) separate(sites []Site) {
	order := make(map[string]int, len(sites))
	for i, site := range sites {
		order[site.Name] = i
	}
	a.separatePriors(order)
	a.separateUnknowns(order)
}

func (a *assembly) separateUnknowns(order map[string]int) {
	var unknowns []unknown
	for _, u := range a.unknowns {
		if u.plate == nil {
			unknowns = append(unknowns, u)
			continue
		}
		unknowns = slices.Grow(unknowns, len(u.plate.members))
		for i, declared := range u.plate.members {
			site := declared
			site.Value = a.constrained[declared.Value]
			unknowns = append(unknowns, unknown{site, declared, u.transform, u.plate.free[i], u.start + i, u.depth, u.turn})
		}
	}
	a.unknowns = inOrder(unknowns, len(order), func(u *unknown) int { return order[u.Name] })

	a.values = make([]Expr, len(unknowns))
	start := 0
	for i := range a.unknowns {
		u := &a.unknowns[i]
		u.start = start
		start += u.free.Shape().Size()
		a.values[i] = u.Value
	}
}

func (a *assembly) separatePriors(order map[string]int) {
	plates := map[string]term{}
	for _, t := range a.terms {
		if _, seen := plates[t.Name]; t.plate != nil && !seen { // its Jacobian comes later
			plates[t.Name] = t
		}
	}
	type entry struct {
		prior      trace.Prior
		logDensity Expr
	}
	var entries []entry
	for i, prior := range a.priors {
		t, joined := plates[prior.Name]
		if !joined {
			entries = append(entries, entry{prior, a.topLevel[i]})
			continue
		}
		for k, member := range t.plate.members {
			entries = append(entries, entry{priorOfElement(prior, member.Name, k), t.points.At(k)})
		}
	}
	a.priors, a.topLevel = nil, nil
	for _, e := range inOrder(entries, len(order), func(e *entry) int { return order[e.prior.Name] }) {
		a.priors = append(a.priors, e.prior)
		a.topLevel = append(a.topLevel, e.logDensity)
	}
}

func priorOfElement(whole trace.Prior, name string, k int) trace.Prior {
	prior := whole
	prior.Name = name
	prior.SD = whole.SD[k : k+1 : k+1]
	prior.Location = nil
	if whole.Location != nil && whole.Location[k] != 0 {
		prior.Location = whole.Location[k : k+1 : k+1]
	}
	return prior
}

// inOrder sorts items whose places are distinct and below a limit.
func inOrder[T any](items []T, limit int, place func(*T) int) []T {
	slots := make([]*T, limit)
	for i := range items {
		slots[place(&items[i])] = &items[i]
	}
	sorted := make([]T, 0, len(items))
	for _, item := range slots {
		if item != nil {
			sorted = append(sorted, *item)
		}
	}
	return sorted
}

// label names a plate by its first member.
func (t term) label() string {
	if t.plate != nil {
		return t.Site.label() + " or one like it"
	}
	return t.Site.label()
}

// inMember returns a fault in a plate as one in the member that holds its point.
func (f *fault) inMember() *fault {
	if f == nil || f.plate == nil || f.point < 0 || len(f.points.Shape()) == 0 {
		return f
	}
	k, from := 0, 0
	for from+f.plate.lengths[k] <= f.point {
		from += f.plate.lengths[k]
		k++
	}
	member := f.plate.members[k]
	part := func(x, like Expr, rank int) Expr {
		switch {
		case len(x.Shape()) == rank:
			return x
		case len(like.Shape()) == rank:
			return x.At(from)
		}
		return x.Slice(from, from+f.plate.lengths[k])
	}
	args := f.Dist.Args()
	for i, declared := range member.Dist.Args() {
		args[i] = part(args[i], declared, families.ArgRank(f.Dist, i))
	}
	member.Dist = families.WithArgs(member.Dist, args...)
	return &fault{term{member, part(f.points, member.Value, 0)}, f.point - from, f.value, f.coordinate}
}
