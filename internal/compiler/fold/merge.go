package fold

import (
	"cmp"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

const (
	// Fewer rows than this cost little more than the calls of their kernels.
	minMergedRows = 48
	// Data whose first probeRows rows all differ are taken to have few repeats.
	probeRows = 4096
)

// rowSum is Σ weights·summand, where the rows of the summand differ only by their keys.
type rowSum struct {
	weights, summand *graph.Node
	keys
}

// arrangeRows merges or sorts the rows of a sum, if that makes it cheaper.
func arrangeRows(g *graph.Graph, n *graph.Node) *graph.Node {
	rows := n.Args[0].Len
	s := rowSum{weights: g.Broadcast(g.Scalar(1), rows), summand: n.Args[0]}
	if n.Kind == graph.Dot && s.summand.Fixed() {
		s.weights, s.summand = s.summand, n.Args[1]
	} else if n.Kind == graph.Dot {
		s.summand = g.Mul(s.summand, n.Args[1])
	}
	if rows < minMergedRows || !s.collect(s.summand, map[*graph.Node]bool{}) {
		return n
	}
	if sorted := s.sorted(g); sorted != nil {
		return sorted
	}
	return cmp.Or(s.merged(g), n)
}

// merged returns the sum over the distinct rows, or nil if over a third of them are.
func (s rowSum) merged(g *graph.Graph) *graph.Node {
	rows := s.weights.Len
	if rows > probeRows && s.group(probeRows, probeRows).count == probeRows {
		return nil
	}
	cells := s.group(rows, rows/3)
	if cells.count > rows/3 {
		return nil
	}
	if len(s.indexes) > 0 {
		cells.sortBy(s.indexes[0])
	}
	distinct := g.Restrict(g.NewIndex(cells.first, rows))(s.summand)
	return g.Dot(g.Scatter(s.weights, g.NewIndex(cells.cell, cells.count)), distinct)
}

// sorted returns the sum in the order of a vector whose elements it reads in another, once
// each, which then needs no gather. It returns nil if there is no such vector.
func (s rowSum) sorted(g *graph.Graph) *graph.Node {
	for _, index := range s.indexes {
		if order := inverse(index); order != nil {
			restrict := g.Restrict(g.NewIndex(order, len(order)))
			return g.Dot(restrict(s.weights), restrict(s.summand))
		}
	}
	return nil
}

// inverse returns nil unless an index is a shuffled range.
func inverse(index []int32) []int32 {
	first := slices.Min(index)
	if int(slices.Max(index)-first) != len(index)-1 {
		return nil
	}
	order := slices.Repeat([]int32{-1}, len(index))
	for row, at := range index {
		if order[at-first] >= 0 {
			return nil
		}
		order[at-first] = int32(row)
	}
	return order
}

// collect adds the data that make rows of n differ. It reports false if
// anything but data does.
func (k *keys) collect(n *graph.Node, seen map[*graph.Node]bool) bool {
	if n.Len == 1 || seen[n] {
		return true
	}
	seen[n] = true
	switch {
	case n.Kind == graph.Const:
		k.columns = append(k.columns, n.Data)
	case n.Kind == graph.Gather:
		k.indexes = append(k.indexes, n.Index.At)
	case n.Kind == graph.MatVec && n.Args[0].Kind == graph.Const:
		for rest := n.Args[0].Data; len(rest) > 0; rest = rest[n.Len:] {
			k.columns = append(k.columns, rest[:n.Len])
		}
	case n.Kind == graph.Elementwise:
		for _, arg := range n.Args {
			if !k.collect(arg, seen) {
				return false
			}
		}
	default:
		return false
	}
	return true
}
