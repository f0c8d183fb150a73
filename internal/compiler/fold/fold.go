// Package fold rewrites sums over rows of data so that they need fewer rows, or
// none. Each rewrite is exact and is found from the structure of the graph, so
// it does not matter how the model was spelled.
package fold

import "github.com/kurumi-mcmc/kurumi/internal/compiler/graph"

// Data applies all the rewrites to the graph under root.
func Data(g *graph.Graph, root *graph.Node) *graph.Node {
	if g.Literal {
		return root
	}
	length := root.Len
	g.Check("lowering", root, length)
	root = g.Check("vectorising", vectorise(g, root), length)
	root = g.Check("splitting scatters", splitScatters(g, root), length)
	root = g.Check("folding sums", foldSums(g, root), length)
	return g.Check("stacking columns", stackColumns(g, root), length)
}

func foldSums(g *graph.Graph, root *graph.Node) *graph.Node {
	forms := newLinearForms(g, true)
	return g.Rewrite(root, func(_, n *graph.Node) *graph.Node {
		if n.Kind != graph.Sum && n.Kind != graph.Dot {
			return n
		}
		if folded := foldSquares(forms, n); folded != nil {
			return folded
		}
		if folded := foldSolvedSquares(forms, n); folded != nil {
			return folded
		}
		return arrangeRows(g, n)
	})
}
