package latent

import (
	"math/bits"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

// parts sorts the terms of a log density by how they depend on the members.
type parts struct {
	squares []square // each adds −weight·form²/2
	linear  []square // each adds its form
	// rest is the sum of all other terms. It sees the members only through the cuts.
	rest        *graph.Node
	cuts        []*graph.Node
	mixed       bool // the rest takes a product or a recurrence of members
	doubtful    bool // some quadratic term may not be concave
	priorInRest bool
}

type square struct {
	form   []term
	weight term
	rows   int
	other  []term // if not nil, the second factor in place of form
	// inBlock counts the first terms of form, whose products with one another are left to a [block].
	inBlock int
}

func plainSquare(form []term, rows int) square {
	return square{form: form, weight: constant(1), rows: rows}
}

// terms returns those of both factors.
func (s square) terms() []term { return slices.Concat(s.form, s.other) }

// sort finds the parts. H must be definite wherever the density is finite. If all terms are quadratic, a
// proper posterior sees to that, and so does a proper prior for one site's own. Otherwise the rest may be what makes
// it proper, as in x² − x⁴, and only the squares that are plainly concave are taken.
func (f *forms) sort() parts {
	p := f.sortTrusting(func(*graph.Node) bool { return true })
	if len(p.cuts) == 0 || !p.doubtful {
		return p
	}
	return f.sortTrusting(func(n *graph.Node) bool {
		a, b := f.use(n.Args[0]).sites, f.use(n.Args[1]).sites
		return f.inPrior[n] && !p.priorInRest && a == b && bits.OnesCount64(a) == 1
	})
}

// sortTrusting passes weights from the root down through sums, as a reverse sweep passes adjoints.
func (f *forms) sortTrusting(trusts func(*graph.Node) bool) parts {
	p := parts{rest: f.Scalar(0)}
	live := slices.Clone(f.Live(f.root))
	weights := map[*graph.Node]*graph.Node{f.root: f.Scalar(1)}
	var others []*graph.Node
	for _, n := range slices.Backward(live) {
		weight := weights[n]
		if weight == nil || f.grade(n) == independent || f.passDown(n, weight, weights) || f.take(&p, n, weight, trusts) {
			continue
		}
		others = append(others, n)
		p.priorInRest = p.priorInRest || f.inPrior[n]
		p.rest = f.Add(p.rest, f.Sum(f.Mul(weight, n)))
	}
	p.cuts, p.mixed = f.cutsUnder(others)
	return p
}

// passDown gives a sum's weight to its terms, and reports whether n is one.
func (f *forms) passDown(n, weight *graph.Node, weights map[*graph.Node]*graph.Node) bool {
	if f.coordinates(n) != nil || n.Len > 1 && f.grade(n) == affine {
		return false
	}
	give := func(to, share *graph.Node) {
		if f.grade(to) == independent {
			return
		}
		if to.Len < n.Len && n.Kind != graph.Concat {
			share = f.Sum(f.Broadcast(share, n.Len))
		}
		if weights[to] != nil {
			share = f.Add(weights[to], share)
		}
		weights[to] = share
	}
	a, b := n.Args[0], n.Args[len(n.Args)-1]
	scales := n.Is(graph.Mul) || n.Kind == graph.Dot || n.Is(graph.MulZero) && a.Fixed()
	switch {
	case n.Is(graph.Add):
		give(a, weight)
		give(b, weight)
	case n.Kind == graph.Sum, n.Kind == graph.Broadcast:
		give(a, weight)
	case scales && f.given(a):
		give(b, f.Mul(weight, a))
	case scales && f.given(b):
		give(a, f.Mul(weight, b))
	case n.Is(graph.Div) && f.given(b):
		give(a, f.Div(weight, b))
	case n.Kind == graph.Scatter:
		weights[a] = f.Add(orZero(f.Graph, weights[a]), f.Gather(f.Broadcast(weight, n.Len), n.Index))
	case n.Kind == graph.Concat:
		from := 0
		for _, part := range n.Args {
			give(part, f.Slice(f.Broadcast(weight, n.Len), from, part.Len))
			from += part.Len
		}
	default:
		return false
	}
	return true
}

func orZero(g *graph.Graph, n *graph.Node) *graph.Node {
	if n == nil {
		return g.Scalar(0)
	}
	return n
}

// take adds weight·n to the squares or the linear terms, if it is one.
func (f *forms) take(p *parts, n, weight *graph.Node, trusts func(*graph.Node) bool) bool {
	if form := f.of(n); form != nil {
		factor := f.factor(weight)
		p.linear = append(p.linear, plainSquare(each(form, func(t term) term { return f.times(t, factor, n.Len) }), n.Len))
		return true
	}
	if !f.isQuadratic(n) || f.of(n.Args[0]) == nil || f.of(n.Args[1]) == nil {
		return false
	}
	a, b := n.Args[0], n.Args[1]
	if a != b || !weight.NonPositive() {
		p.doubtful = true
		if !trusts(n) {
			return false
		}
	}
	s := square{form: f.of(a), weight: f.factor(weight), rows: max(a.Len, b.Len)}
	if a != b {
		s.other = f.of(b)
	}
	s.weight.scale *= -2
	if !f.reaches(s.terms(), s.weight) {
		return false
	}
	p.squares = append(p.squares, s)
	return true
}

// cutsUnder returns the affine nodes through which other nodes see the members.
func (f *forms) cutsUnder(nodes []*graph.Node) (cuts []*graph.Node, mixed bool) {
	seen := map[*graph.Node]bool{}
	for stack := slices.Clone(nodes); len(stack) > 0; {
		n := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if seen[n] || f.grade(n) == independent {
			continue
		}
		seen[n] = true
		isLeaf := f.coordinates(n) != nil
		repeats := !isLeaf && (n.Kind == graph.Gather || n.Kind == graph.Broadcast) && n.Len > n.Args[0].Len
		switch {
		case !repeats && f.of(n) != nil:
			cuts = append(cuts, n)
		case !isLeaf:
			mixed = mixed || (n.IsProduct() || n.Kind == graph.Whole) && slices.ContainsFunc(n.Args, func(arg *graph.Node) bool { return f.grade(arg) == affine })
			stack = append(stack, n.Args...)
		}
	}
	return cuts, mixed
}

// touchedBy marks the coordinates that a node depends on.
func (p *problem) touchedBy(root *graph.Node, touched []bool) {
	for _, n := range p.graph.Live(root) {
		for _, arg := range n.Args {
			if p.coordinates(n) == nil {
				for _, i := range p.coordinates(arg) {
					touched[i] = true
				}
			}
		}
	}
	for _, i := range p.coordinates(root) {
		touched[i] = true
	}
}
