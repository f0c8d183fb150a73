package lower

import (
	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// A window is the positions [from, from+count) along the middle axis of a split.
type window struct {
	split
	from, count int
}

// windowOf returns the part of its first argument that an At, Update or Slice refers to.
func windowOf(n *ir.Node) window {
	if n.Op == ir.Slice {
		from, to := n.Limits()
		return window{along(n), from, to - from}
	}
	axes, first := n.Args[0].Axes, n.Along()
	w := window{split: splitAt(axes, first, first+len(n.Attrs.Ints)), count: 1}
	for k, position := range n.Attrs.Ints {
		w.from += ir.FromStart(position, axes[first+k].Len) * axes[first:first+k].Size()
	}
	return w
}

func (w window) size() int { return w.inner * w.count * w.outer }

// at returns where element i of the window lies in the whole.
func (w window) at(i int) int {
	run := w.inner * w.count
	return i/run*w.inner*w.length + w.inner*w.from + i%run
}

func (l *Lowering) part(n *ir.Node, x *graph.Node) *graph.Node {
	w := windowOf(n)
	cut := func(block *graph.Node) *graph.Node { return l.Slice(block, w.inner*w.from, w.inner*w.count) }
	switch {
	case w.outer == 1:
		return cut(x)
	case n.Op == ir.Slice && len(n.Axes) == 2:
		return l.eachBlock(w.split, x, cut)
	}
	return l.Pick(x, w.size(), w.at)
}

// isSmallPart reports whether n takes a few rows of a constant. They are copied from
// elements that are computed once, so that a Go loop over rows costs no more than they do.
func isSmallPart(n *ir.Node) bool {
	if n.Op != ir.At && n.Op != ir.Slice {
		return false
	}
	x := n.Args[0].Resolved()
	return x.IsConst() && x.Op != ir.Update && n.Along() == 0 && 8*n.Axes.Size() <= x.Axes.Size()
}

func (l *Lowering) copyPart(n *ir.Node) *graph.Node {
	x, w := n.Args[0].Resolved(), windowOf(n)
	whole := x.Known()
	if whole == nil {
		value := l.value(x)
		if !value.Fixed() {
			return l.part(n, value)
		}
		whole = distinct(value)
		x.Remember(whole)
	}
	data := graph.Buffer(w.size())
	for i := range data {
		data[i] = whole[w.at(i)%len(whole)]
	}
	return l.Const(data)
}

func (l *Lowering) gather(n *ir.Node, x, index *graph.Node) *graph.Node {
	s := along(n)
	at := make([]int32, 0, s.inner*index.Len)
	for _, position := range index.Values() {
		for i := range s.inner {
			at = append(at, int32(int(position)*s.inner+i))
		}
	}
	if len(n.Args[0].Axes) > 2 { // it may have too many blocks for a node each
		return l.Pick(x, n.Axes.Size(), func(i int) int { return i/len(at)*s.inner*s.length + int(at[i%len(at)]) })
	}
	rows := l.NewIndex(at, s.inner*s.length)
	return l.eachBlock(s, x, func(block *graph.Node) *graph.Node { return l.Gather(block, rows) })
}

func (l *Lowering) scatter(n *ir.Node, x, index *graph.Node) *graph.Node {
	at := make([]int32, index.Len)
	for k, position := range index.Values() {
		at[k] = int32(position)
	}
	return l.Scatter(x, l.NewIndex(at, n.Axes.Size()))
}
