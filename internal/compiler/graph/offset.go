package graph

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Σ(y − mu) taken as Σy − Σmu has the rounding error of Σy, about 1e-16·Σ|y|.
const (
	// largeOffset is the size of a constant from which that is worth a thought.
	largeOffset = 1e3
	// maxSplitTotal is the largest Σ|y| that is split off, where keeping the rows
	// together costs a loop. A few rows cost little, and so count as fewRows.
	maxSplitTotal = 1e11
	fewRows       = 500
)

// addendOf returns the mean size of the largest constant that n adds to its
// other terms, or 0 if none is large.
func addendOf(n *Node) float32 {
	switch {
	case n.Kind == Const && n.Len > 0 && n.bounds.finite && n.Magnitude() > largeOffset:
		return float32(min(floats.Norm(n.Data, 1)/float64(n.Len), math.MaxFloat32))
	case n.Kind == Broadcast, n.Kind == Gather, n.Kind == Slice:
		return n.Args[0].addend
	case n.Is(Add):
		return max(n.Args[0].addend, n.Args[1].addend)
	case n.Is(Mul) && n.Args[0].Equals(-1):
		return n.Args[1].addend
	}
	return 0
}

// Cancels reports whether n adds a constant so large that, in a sum of count
// such values, each should be found before they are summed.
func (n *Node) Cancels(count int) bool {
	return n.Is(Add) && float64(n.addend)*float64(max(count, fewRows)) > maxSplitTotal
}

// centredTotal returns Σ weights·(data + shift) as Σ weights·(data − c) + Σ weights·(c + shift),
// for c amid the data. It needs no loop, and loses no digits to an offset.
func (g *Graph) centredTotal(weights, data, shift *Node) *Node {
	centre := vec.Sum(data.Data) / float64(data.Len)
	return g.Add(g.Dot(weights, g.shift(data, -centre)), g.Mul(g.Sum(weights), g.shift(shift, centre)))
}
