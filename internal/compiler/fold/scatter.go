package fold

import "github.com/kurumi-mcmc/kurumi/internal/compiler/graph"

// splitScatters turns a scatter that gives each row the same few addends into a sum of so many vectors, as
// x[n]·b[g[n]] is one for each coefficient. They stream with the rest of their rows, and can be folded.
func splitScatters(g *graph.Graph, root *graph.Node) *graph.Node {
	const leastRows, mostAddends = 64, 32
	users := g.Users(root)
	return g.Rewrite(root, func(original, n *graph.Node) *graph.Node {
		if original.Kind != graph.Scatter || n.Kind != graph.Scatter || n.Len < leastRows {
			return n
		}
		addends := n.Args[0]
		count := addends.Len / n.Len
		if addends.Kind != graph.Elementwise || users[original.Args[0].ID] > 1 || count*n.Len != addends.Len || count > mostAddends {
			return n
		}
		// sources has the first addend of each row, then the second, and so on.
		sources, found := make([]int32, addends.Len), make([]int, n.Len)
		for from, row := range n.Index.At {
			if found[row] == count {
				return n
			}
			sources[found[row]*n.Len+int(row)] = int32(from)
			found[row]++
		}
		sum := g.Scalar(0)
		for k := range count {
			sum = g.Add(sum, g.Restrict(g.NewIndex(sources[k*n.Len:][:n.Len], addends.Len))(addends))
		}
		return sum
	})
}
