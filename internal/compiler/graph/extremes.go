package graph

import (
	"math"
	"slices"
)

// Largest returns the largest element of x, or −∞ if it has none.
func (g *Graph) Largest(x *Node) *Node {
	if x.Len <= 4 {
		return g.largestOf(tabulate(x.Len, func(i int) *Node { return g.Slice(x, i, 1) }))
	}
	value, _ := g.WithGradient(Routine{
		Name: "largest", Key: true, Cost: float64(x.Len), discards: true,
		Bind: func(out []float64, args [][]float64) func() {
			return func() {
				clear(out)
				at := firstLargest(args[0])
				out[0], out[1+at] = args[0][at], 1
			}
		},
		pins: func(g *Graph, n *Node) *Node {
			if !g.Stable {
				return g.free()
			}
			return g.Sum(g.Apply(MulZero, g.Slice(n, 1, x.Len), g.pins(n.Args[0])))
		},
		unroll: func(g *Graph, args [][]*Node) []*Node {
			return slices.Repeat([]*Node{g.largestOf(args[0])}, 1+x.Len)
		},
	}, x)
	return value
}

// firstLargest takes a NaN for the largest. Its branch is seldom taken, which makes it quicker than slices.Max.
func firstLargest(x []float64) (at int) {
	largest := x[0]
	for i, v := range x {
		if !(v <= largest) {
			if math.IsNaN(v) {
				return i
			}
			largest, at = v, i
		}
	}
	return at
}

func (g *Graph) largestOf(terms []*Node) *Node {
	if len(terms) == 0 {
		return g.Scalar(math.Inf(-1))
	}
	largest := terms[0]
	for _, term := range terms[1:] {
		largest = g.Apply(Max, largest, term)
	}
	return largest
}

// LogSumExp returns log Σ exp over each row of a matrix, without overflow.
func (g *Graph) LogSumExp(x *Node, rows int) *Node {
	if x.Len == 0 {
		return g.Broadcast(g.Scalar(math.Inf(-1)), rows)
	}
	cols := x.Len / rows
	if rows == 1 && cols > 2 {
		shift := g.finiteShift(g.Largest(x))
		return g.Add(shift, g.Apply(Log, g.Sum(g.Apply(Exp, g.Sub(x, shift)))))
	}
	if cols > max(16, 2*rows) { // a node for each row, since they are fewer
		return g.Concat(tabulate(rows, func(i int) *Node {
			return g.LogSumExp(g.Pick(x, cols, func(j int) int { return j*rows + i }), 1)
		})...)
	}
	columns := tabulate(cols, func(j int) *Node { return g.Slice(x, j*rows, rows) })
	switch cols {
	case 1:
		return x
	case 2:
		return g.Apply(LogAddExp, columns...)
	}
	shift := g.finiteShift(g.largestOf(columns))
	return g.Add(shift, g.Apply(Log, g.sumOf(cols, func(j int) *Node { return g.Apply(Exp, g.Sub(columns[j], shift)) })))
}

// finiteShift makes the largest term fit to subtract from the others.
func (g *Graph) finiteShift(largest *Node) *Node {
	if !largest.bounds.finite {
		largest = g.Apply(Min, g.Apply(Max, largest, g.Scalar(-math.MaxFloat64)), g.Scalar(math.MaxFloat64))
	}
	return g.Apply(frozen, largest)
}
