package graph

import "math"

// scaledVector splits a vector into a scalar factor, nil if it has none, and
// the rest. Linear operations move that factor to their result.
func (g *Graph) scaledVector(x *Node) (factor, rest *Node) {
	switch {
	case g.Literal || x.Len == 1:
		return nil, x
	case x.Kind == Broadcast && !x.Fixed():
		return x.Args[0], g.Broadcast(g.Scalar(1), x.Len)
	}
	return x.Scaled()
}

// Sum adds the elements of x.
func (g *Graph) Sum(x *Node) *Node {
	factor, rest := g.scaledVector(x)
	switch {
	case x.Len == 0:
		return g.Scalar(0)
	case x.Len == 1:
		return x
	case x.Kind == Broadcast:
		return g.Scale(float64(x.Len), x.Args[0])
	case g.Literal:
	case factor != nil:
		return g.Mul(factor, g.Sum(rest))
	case x.Is(Mul):
		return g.Dot(x.Args[0], x.Args[1])
	case x.Kind == Scatter:
		return g.Sum(x.Args[0])
	}
	return g.intern(Node{Kind: Sum, Args: []*Node{x}, Len: 1})
}

// Dot returns the inner product of two vectors of one length.
func (g *Graph) Dot(a, b *Node) *Node {
	if precedes(b, a) {
		a, b = b, a
	}
	s, x := g.scaledVector(a)
	t, y := g.scaledVector(b)
	if overgrown(s) || overgrown(t) {
		s, t = nil, nil
	}
	switch {
	case a.Len <= 1 || a.Kind == Broadcast || b.Kind == Broadcast:
		return g.Sum(g.Mul(a, b))
	case s != nil || t != nil:
		return g.Mul(g.Mul(g.orOne(s), g.orOne(t)), g.Dot(x, y))
	}
	return g.intern(Node{Kind: Dot, Args: []*Node{a, b}, Len: 1})
}

// Total is Sum for a sum of terms such as a log density. It sums each term
// apart, so that what does not vary by row is computed once and the rest shows
// its structure to later passes.
func (g *Graph) Total(x *Node) *Node {
	if g.Literal || x.Len == 1 {
		return g.Sum(x)
	}
	return g.total(g.Broadcast(g.Scalar(1), x.Len), x)
}

// total returns Σ weights·x for fixed weights. A scalar x repeats.
func (g *Graph) total(weights, x *Node) *Node {
	key := [2]*Node{weights, x}
	if g.totals[key] == nil {
		g.totals[key] = g.splitTotal(weights, unbroadcast(x))
	}
	return g.totals[key]
}

// maxSplits is how many sets of weights may pass through one node. Each path to
// it brings its own, and a graph can have exponentially many paths.
const maxSplits = 16

func (g *Graph) splitTotal(weights, x *Node) *Node {
	if weights.Len == 0 {
		return g.Scalar(0)
	}
	if x.Len == 1 {
		return g.Mul(g.Sum(weights), x)
	}
	g.splits[x]++
	if g.splits[x] > maxSplits {
		return g.Dot(weights, x)
	}
	if factor, rest := x.Scaled(); factor != nil {
		return g.Mul(factor, g.total(weights, rest))
	}
	switch {
	case x.shifted() && x.Args[1].Kind == Const && x.Args[1].addend > 0 && x.Args[1].addend < math.MaxFloat32:
		return g.centredTotal(weights, x.Args[1], x.Args[0])
	case x.Cancels(x.Len): // row by row
	case x.Is(Add):
		return g.addTerms(g.total(weights, x.Args[0]), g.total(weights, x.Args[1]))
	case x.Is(Mul) && x.Args[0].Fixed() && x.Args[0].bounds.finite:
		return g.total(g.Mul(weights, x.Args[0]), x.Args[1])
	case x.Is(MulZero) && x.Args[0].Fixed():
		return g.totalWhere(x.Args[0], true, g.Mul(weights, x.Args[0]), x.Args[1])
	case x.Is(Select) && x.Args[0].Fixed():
		return g.Add(g.totalWhere(x.Args[0], true, weights, x.Args[1]), g.totalWhere(x.Args[0], false, weights, x.Args[2]))
	case x.Kind == Gather && (x.Index.covers || x.bounds.finite && x.Index.Bound <= x.Len):
		return g.total(g.Scatter(weights, x.Index), x.Args[0])
	case x.Kind == Scatter:
		return g.total(g.Gather(weights, x.Index), x.Args[0])
	case x.Kind == MatVec && x.Args[0].Fixed():
		return g.total(g.MatTVec(x.Args[0], weights, x.Args[1].Len), x.Args[1])
	case x.Kind == Concat:
		sum, offset := g.Scalar(0), 0
		for _, part := range x.Args {
			sum = g.addTerms(sum, g.total(g.Slice(weights, offset, part.Len), part))
			offset += part.Len
		}
		return sum
	}
	return g.Dot(weights, x)
}

// addTerms adds two scalars and moves their constants outwards, where they merge.
func (g *Graph) addTerms(a, b *Node) *Node {
	switch {
	case a.shifted():
		return g.Add(a.Args[0], g.addTerms(a.Args[1], b))
	case b.shifted():
		return g.Add(b.Args[0], g.Add(a, b.Args[1]))
	}
	return g.Add(a, b)
}

// totalWhere sums weights·x over the rows where a fixed condition is as wanted,
// and computes x on no others.
func (g *Graph) totalWhere(condition *Node, wanted bool, weights, x *Node) *Node {
	var rows []int32
	for i, v := range g.Broadcast(condition, weights.Len).Values() {
		if (v != 0) == wanted {
			rows = append(rows, int32(i))
		}
	}
	restrict := g.Restrict(g.NewIndex(rows, weights.Len))
	return g.total(restrict(weights), restrict(x))
}

// RowSums adds the columns of a matrix with the given number of rows.
func (g *Graph) RowSums(x *Node, rows int) *Node {
	if x.Len == 0 {
		return g.Zeros(rows)
	}
	return g.Scatter(x, g.NewIndex(tabulate(x.Len, func(i int) int32 { return int32(i % rows) }), rows))
}
