package fold

import (
	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

// Picks computes only the elements that are read of a long vector, where few are.
// That is how one row of a prediction reads the effects of its groups.
func Picks(g *graph.Graph, root *graph.Node) *graph.Node {
	const long, few = 64, 8
	demand := make([]int, root.ID+1)
	for _, n := range g.Live(root) {
		for _, arg := range n.Args {
			if picks(n) {
				demand[arg.ID] += n.Len
			} else {
				demand[arg.ID] += arg.Len
			}
		}
	}
	p := picker{g, map[pick]*graph.Node{}}
	return g.Rewrite(root, func(original, n *graph.Node) *graph.Node {
		if !picks(original) || original.Args[0].Len < max(long, few*demand[original.Args[0].ID]) {
			return n
		}
		return p.pick(n, n.Len, func(i int) int { return i })
	})
}

func picks(n *graph.Node) bool { return n.Kind == graph.Slice || n.Kind == graph.Gather }

type pick struct {
	of    *graph.Node
	index *graph.Index
}

type picker struct {
	*graph.Graph
	done map[pick]*graph.Node
}

// pick returns the vector whose element i is n[position(i)].
func (p picker) pick(n *graph.Node, count int, position func(i int) int) *graph.Node {
	at := make([]int32, count)
	for i := range at {
		at[i] = int32(position(i))
	}
	key := pick{n, p.NewIndex(at, n.Len)}
	if p.done[key] == nil {
		p.done[key] = p.Broadcast(p.fromArguments(n, key.index), count)
	}
	return p.done[key]
}

func (p picker) fromArguments(n *graph.Node, index *graph.Index) *graph.Node {
	count, at := len(index.At), func(i int) int { return int(index.At[i]) }
	switch {
	case n.Len == 1 && !picks(n):
	case n.Kind == graph.Elementwise:
		args := make([]*graph.Node, len(n.Args))
		for i, arg := range n.Args {
			if args[i] = arg; arg.Len > 1 {
				args[i] = p.pick(arg, count, at)
			}
		}
		return p.Apply(n.Fn, args...)
	case n.Kind == graph.Slice:
		return p.pick(n.Args[0], count, func(i int) int { return n.Offset + at(i) })
	case n.Kind == graph.Gather:
		return p.pick(n.Args[0], count, func(i int) int { return int(n.Index.At[at(i)]) })
	case n.Kind == graph.MatVec:
		rows := p.pick(n.Args[0], count*n.Args[1].Len, func(i int) int { return i/count*n.Len + at(i%count) })
		return p.MatVec(rows, n.Args[1], count)
	case n.Kind == graph.Concat && len(n.Args) <= 64:
		return p.fromParts(n.Args, index.At)
	}
	return p.Gather(n, index)
}

// fromParts picks from each part of a concatenation, and puts the results in order.
func (p picker) fromParts(parts []*graph.Node, at []int32) *graph.Node {
	var picked []*graph.Node
	places, offset, taken := make([]int, len(at)), 0, 0
	for _, part := range parts {
		var own []int
		for i, position := range at {
			if k := int(position) - offset; 0 <= k && k < part.Len {
				places[i], own = taken+len(own), append(own, k)
			}
		}
		if len(own) > 0 {
			picked = append(picked, p.pick(part, len(own), func(i int) int { return own[i] }))
		}
		offset, taken = offset+part.Len, taken+len(own)
	}
	return p.Pick(p.Concat(picked...), len(at), func(i int) int { return places[i] })
}
