package latent

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

// parts sorts the terms of a log density by how they depend on the members.
type parts struct {
	squares []square // each adds −weight·form²/2
	linear  []square // each adds its form
	// rest is the sum of all other terms. It sees the members only through the cuts.
	rest  *graph.Node
	cuts  []*graph.Node
	mixed bool // the rest takes a product or a recurrence of members
}

type square struct {
	form   []term
	weight term
	rows   int
}

// sort passes weights from the root down through sums, as a reverse sweep passes adjoints.
func (f *forms) sort() parts {
	p := parts{rest: f.Scalar(0)}
	live := slices.Clone(f.Live(f.root))
	weights := map[*graph.Node]*graph.Node{f.root: f.Scalar(1)}
	var others []*graph.Node
	for _, n := range slices.Backward(live) {
		weight := weights[n]
		if weight == nil || f.grade(n) == independent || f.passDown(n, weight, weights) || f.take(&p, n, weight) {
			continue
		}
		others = append(others, n)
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
func (f *forms) take(p *parts, n, weight *graph.Node) bool {
	if form := f.of(n); form != nil {
		factor := f.factor(weight)
		p.linear = append(p.linear, square{each(form, func(t term) term { return f.times(t, factor, n.Len) }), constant(1), n.Len})
		return true
	}
	if !isSquare(n) || f.of(n.Args[0]) == nil {
		return false
	}
	s := square{f.of(n.Args[0]), f.factor(weight), n.Args[0].Len}
	s.weight.scale *= -2
	if !f.reaches(s.form, s.weight) {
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
