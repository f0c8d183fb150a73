package graph

// Product is a matrix product: Left is Rows×Inner, and Right is Inner×Cols.
type Product struct {
	Left, Right       *Node
	Rows, Inner, Cols int
}

// IsProduct reports whether n is linear in each of its two arguments, as a product of matrices is.
func (n *Node) IsProduct() bool { return n.Kind == MatVec || n.Kind == MatTVec || n.Runs("matmul") }

// Runs reports whether n is the result of the routine of that name.
func (n *Node) Runs(routine string) bool {
	return n.Kind == Whole && n.Routine.Key != nil && n.Routine.Name == routine
}

// Triangle returns the arguments of the [Graph.Solve] that n is.
func (n *Node) Triangle() (size int, transposed bool) {
	t := n.Routine.Key.(triangular)
	return t.size, t.transposed
}

// AsProduct writes a node that [Node.IsProduct], or a triangular solve, as a product.
func (g *Graph) AsProduct(n *Node) Product {
	a, b := n.Args[0], n.Args[1]
	if n.Kind == MatVec {
		return Product{a, b, n.Len, b.Len, 1}
	}
	if n.Kind == MatTVec {
		return Product{b, a, 1, b.Len, n.Len}
	}
	if t, solves := n.Routine.Key.(triangular); solves {
		identity := g.Const(tabulate(a.Len, func(i int) float64 { return indicator(i%t.size == i/t.size) }))
		return Product{b, g.Solve(a, identity, t.size, t.transposed), t.count, t.size, t.size}
	}
	sizes := n.Routine.Key.([3]int)
	return Product{a, b, sizes[0], sizes[1], sizes[2]}
}
