package fold

import "github.com/kurumi-mcmc/kurumi/internal/graph"

const (
	// Fewer rows than this cost little more than the calls of their kernels.
	minMergedRows = 48
	// Data whose first probeRows rows all differ are taken to have few repeats.
	probeRows = 4096
)

// mergeRows rewrites a sum whose rows repeat as a weighted sum over the
// distinct ones, if that leaves at most a third of them.
func mergeRows(g *graph.Graph, n *graph.Node) *graph.Node {
	rows := n.Args[0].Len
	weights, summand := g.Broadcast(g.Scalar(1), rows), n.Args[0]
	if n.Kind == graph.Dot && summand.Fixed() {
		weights, summand = summand, n.Args[1]
	} else if n.Kind == graph.Dot {
		summand = g.Mul(summand, n.Args[1])
	}
	var k keys
	if rows < minMergedRows || !k.collect(summand, map[*graph.Node]bool{}) {
		return n
	}
	if rows > probeRows && k.group(probeRows, probeRows).count == probeRows {
		return n
	}
	cells := k.group(rows, rows/3)
	if cells.count > rows/3 {
		return n
	}
	if len(k.indexes) > 0 {
		cells.sortBy(k.indexes[0])
	}
	distinct := g.Restrict(g.NewIndex(cells.first, rows))(summand)
	return g.Dot(g.Scatter(weights, g.NewIndex(cells.cell, cells.count)), distinct)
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
