package latent

import (
	"math/bits"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

// A role is what a coordinate is to the layer that is being found.
type role uint8

const (
	given  role = iota // part of θ
	member             // an effect of the layer
	inner              // an effect of a layer that is applied later, so its value is not known
)

// A grade says how a node depends on the members.
type grade uint8

const (
	independent grade = iota
	affine
	quadratic
	nonlinear
)

// A use says what a node depends on.
type use struct {
	grade grade
	inner bool
	// sites has a bit for each member site: effects in the low half, and others in the
	// high half. Sites may share one, which can only cost speed.
	sites   uint64
	largest int // the size of the largest of them
}

const effectBits = 1<<32 - 1

// uses holds the use of each node under a root.
type uses struct {
	*problem
	roles   []role // by coordinate
	byID    []use
	guarded map[*graph.Node]bool
}

// classify finds the uses. A product of two members is not affine, so one side's sites become given:
// the scale, and not the effect. It reports whether any did, which leaves the uses out of date.
func (p *problem) classify(roles []role) (u *uses, demoted bool) {
	u = &uses{p, roles, make([]use, p.root.ID+1), p.graph.Guarded(p.root)}
	walked := map[*graph.Node]bool{}
	for _, n := range p.graph.Live(p.root) {
		if at := u.coordinates(n); at != nil {
			u.byID[n.ID] = u.useOfCoordinates(at)
			continue
		}
		loser := u.loser(n)
		if loser != nil {
			u.demote(loser, walked)
			demoted = true
		}
		u.byID[n.ID] = u.useOf(n)
	}
	return u, demoted
}

// use is independent for a node that was made later, from given ones.
func (u *uses) use(n *graph.Node) use {
	if n.ID >= len(u.byID) {
		return use{}
	}
	return u.byID[n.ID]
}

func (u *uses) given(n *graph.Node) bool { return u.use(n) == use{} }

func (u *uses) grade(n *graph.Node) grade { return u.use(n).grade }

// coordinates returns those that a node reads straight from the point, or nil.
func (p *problem) coordinates(n *graph.Node) []int32 {
	switch {
	case n == p.point:
		return p.all
	case n.Kind == graph.Slice && n.Args[0] == p.point:
		return p.all[n.Offset:][:n.Len]
	case n.Kind == graph.Gather && n.Args[0] == p.point:
		return n.Index.At
	}
	return nil
}

func (u *uses) useOfCoordinates(at []int32) (result use) {
	for _, i := range at {
		result.inner = result.inner || u.roles[i] == inner
		if u.roles[i] == member {
			site := &u.sites[u.siteOf[i]]
			result.grade = affine
			result.sites |= site.bit
			result.largest = max(result.largest, site.Size)
		}
	}
	if result.inner && result.grade == affine {
		result.grade = nonlinear
	}
	return result
}

func (u *uses) useOf(n *graph.Node) (result use) {
	varying := 0
	for _, arg := range n.Args {
		a := u.use(arg)
		result = use{max(result.grade, a.grade), result.inner || a.inner, result.sites | a.sites, max(result.largest, a.largest)}
		if a.grade != independent {
			varying++
		}
	}
	switch {
	case result.grade == independent:
	case result.inner, u.guarded[n]: // a NaN in one coefficient would spoil the whole factor
		result.grade = nonlinear
	case varying > 1 && u.isQuadratic(n) && result.grade == affine:
		result.grade = quadratic
	case isProduct(n) && varying > 1, !isLinear(n), u.divisor(n) != nil:
		result.grade = nonlinear
	}
	return result
}

func isElementProduct(n *graph.Node) bool { return n.Is(graph.Mul) || n.Kind == graph.Dot }

// isQuadratic reports whether n is a product that goes into H, if its factors are affine.
func (p *problem) isQuadratic(n *graph.Node) bool {
	return isElementProduct(n) && (n.Args[0] == n.Args[1] || p.inPrior[n])
}

func isProduct(n *graph.Node) bool {
	return n.Is(graph.Mul) || n.Is(graph.MulZero) || n.Is(graph.Div) || n.Kind == graph.Dot || n.IsProduct() || n.Runs("solve")
}

// isLinear reports whether n is linear in each argument but a divisor.
func isLinear(n *graph.Node) bool {
	return n.Kind != graph.Elementwise && n.Kind != graph.Whole || n.Is(graph.Add) || isProduct(n) || n.Runs("recurrence")
}

// divisor returns the argument in which a product is not linear, if members reach it.
func (u *uses) divisor(n *graph.Node) *graph.Node {
	var arg *graph.Node
	switch {
	case n.Is(graph.Div), n.Runs("recurrence"):
		arg = n.Args[1]
	case n.Is(graph.MulZero), n.Runs("solve"):
		arg = n.Args[0]
	}
	if arg == nil || u.grade(arg) == independent {
		return nil
	}
	return arg
}

// loser returns the factor whose sites are to be given, if n multiplies different members.
func (u *uses) loser(n *graph.Node) *graph.Node {
	if !isProduct(n) && !n.Runs("recurrence") {
		return nil
	}
	factors := n.Args[len(n.Args)-2:]
	var sides [2]use
	for i, factor := range factors {
		sides[i] = u.use(factor)
		if factor == u.divisor(n) {
			sides[i].grade = nonlinear
		}
	}
	a, b := sides[0], sides[1]
	if a.sites == 0 || b.sites == 0 || a.sites&b.sites != 0 || a.grade == nonlinear && b.grade == nonlinear {
		return nil
	}
	// Effects win over other sites, then what is quadratic over what is not, then the larger site.
	merit := func(side use) []int {
		return []int{min(1, bits.OnesCount64(side.sites&effectBits)), int(side.grade % nonlinear), side.largest}
	}
	if slices.Compare(merit(a), merit(b)) > 0 {
		return factors[1]
	}
	return factors[0]
}

func (u *uses) demote(n *graph.Node, walked map[*graph.Node]bool) {
	for stack := []*graph.Node{n}; len(stack) > 0; {
		n, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if walked[n] || u.grade(n) == independent {
			continue
		}
		walked[n] = true
		u.byID[n.ID] = use{inner: u.byID[n.ID].inner}
		at := u.coordinates(n)
		if at == nil {
			stack = append(stack, n.Args...)
		}
		for _, i := range at {
			if u.roles[i] == member {
				u.sites[u.siteOf[i]].assign(u.roles, given)
			}
		}
	}
}

// tiedToEffects returns the bits of the sites that meet an effect in some affine vector.
func (u *uses) tiedToEffects() uint64 {
	tied := uint64(effectBits)
	for _, n := range u.graph.Live(u.root) {
		if use := u.use(n); use.grade == affine && use.sites&effectBits != 0 && n != u.point {
			tied |= use.sites
		}
	}
	return tied
}
