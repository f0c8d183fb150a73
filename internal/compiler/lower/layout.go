package lower

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// A stride is an axis of a view: its length, and how far apart its elements lie.
type stride struct{ length, step int }

// offsets returns where each element of a view lies, with its first axis varying fastest.
func offsets(view []stride) []int32 {
	size := 1
	for _, axis := range view {
		size *= axis.length
	}
	at := make([]int32, min(1, size), size)
	for _, axis := range view {
		block := at
		for k := 1; k < axis.length; k++ {
			for _, offset := range block {
				at = append(at, offset+int32(k*axis.step))
			}
		}
	}
	return at
}

func (l *Lowering) view(x *graph.Node, view ...stride) *graph.Node {
	return l.Gather(x, l.NewIndex(offsets(view), x.Len))
}

// RowOrder returns where each element, taken row by row, lies in a value's layout.
func RowOrder(axes ir.Axes) []int32 {
	view := make([]stride, len(axes))
	for k, axis := range axes {
		view[len(axes)-1-k] = stride{axis.Len, axes[:k].Size()}
	}
	return offsets(view)
}

// toRows lays a value out row by row.
func (l *Lowering) toRows(x *graph.Node, axes ir.Axes) *graph.Node {
	if len(axes) <= 2 {
		return l.Transpose(x, axes.Rows())
	}
	return l.Gather(x, l.NewIndex(RowOrder(axes), x.Len))
}

// fromRows is the inverse of toRows.
func (l *Lowering) fromRows(x *graph.Node, axes ir.Axes) *graph.Node {
	if len(axes) < 2 {
		return x
	}
	reversed := slices.Clone(axes)
	slices.Reverse(reversed)
	return l.toRows(x, reversed)
}

func (l *Lowering) arrange(n *ir.Node, x *graph.Node) *graph.Node {
	view := make([]stride, len(n.Axes))
	for k, axis := range n.Axes {
		view[k].length = axis.Len
		if arg, from := n.Source(k); arg == 0 {
			view[k].step = n.Args[0].Axes[:from].Size()
		}
	}
	return l.view(x, view...)
}

// A split sees a value as three axes: those before one, that one, and those after it.
// Element (i, k, o) lies at i + inner·(k + length·o).
type split struct{ inner, length, outer int }

func splitAt(axes ir.Axes, from, to int) split {
	return split{axes[:from].Size(), axes[from:to].Size(), axes[to:].Size()}
}

// along splits the first argument of n at the axis that n works along.
func along(n *ir.Node) split { return splitAt(n.Args[0].Axes, n.Along(), n.Along()+1) }

// toLast moves the middle axis to the end, so that its elements are columns.
func (l *Lowering) toLast(s split, x *graph.Node) *graph.Node {
	if s.outer == 1 {
		return x
	}
	return l.view(x, stride{s.inner, 1}, stride{s.outer, s.inner * s.length}, stride{s.length, s.inner})
}

// eachBlock joins f of each of the outer blocks of x, which for a matrix are its columns.
func (l *Lowering) eachBlock(s split, x *graph.Node, f func(block *graph.Node) *graph.Node) *graph.Node {
	blocks, size := make([]*graph.Node, s.outer), s.inner*s.length
	for o := range blocks {
		blocks[o] = f(l.Slice(x, o*size, size))
	}
	return l.Concat(blocks...)
}
