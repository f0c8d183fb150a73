package fold

import "github.com/kurumi-mcmc/kurumi/internal/compiler/graph"

// stackRows returns many products of data with one vector as a single product, or else nil.
func stackRows(g *graph.Graph, products []*graph.Node) *graph.Node {
	if len(products) < minLanes {
		return nil
	}
	rows := 0
	for _, n := range products {
		if n.Kind != graph.Dot && n.Kind != graph.MatVec || !n.Args[0].Fixed() || n.Args[1] != products[0].Args[1] {
			return nil
		}
		rows += n.Len
	}
	x := products[0].Args[1]
	if x.Len > rows { // a few long sums are left for folding
		return nil
	}
	matrix, top := graph.Buffer(rows*x.Len), 0
	for _, n := range products {
		data := n.Args[0].Values()
		for j := range x.Len {
			copy(matrix[j*rows+top:], data[j*n.Len:][:n.Len])
		}
		top += n.Len
	}
	return g.MatVec(g.Const(matrix), x, rows)
}
