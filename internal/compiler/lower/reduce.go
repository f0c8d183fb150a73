package lower

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

func (l *Lowering) sumAlong(n *ir.Node, x *graph.Node) *graph.Node {
	s := along(n)
	switch {
	case len(n.Axes) == 0:
		return l.Total(x)
	case len(n.Axes) == 1 && n.Along() == 0:
		return l.eachBlock(s, x, l.Sum)
	}
	return l.RowSums(l.toLast(s, x), n.Axes.Size())
}

// largestAlong makes a node for each result or for each position, whichever are fewer.
func (l *Lowering) largestAlong(s split, x *graph.Node) *graph.Node {
	size := s.inner * s.outer
	x = l.toLast(s, x)
	if size < s.length {
		return l.eachBlock(split{1, s.length, size}, l.Transpose(x, size), l.Largest)
	}
	largest := l.Broadcast(l.Scalar(math.Inf(-1)), size)
	for k := range s.length {
		largest = l.Apply(graph.Max, largest, l.Slice(x, k*size, size))
	}
	return largest
}

// cumSum runs a recurrence along each series, or adds whole cross-sections if they are fewer.
func (l *Lowering) cumSum(s split, x *graph.Node) *graph.Node {
	running := func(series *graph.Node) *graph.Node {
		return l.LinearRecurrence(series.Len, false, l.Scalar(0), l.Scalar(1), series)
	}
	if s.inner == 1 && s.outer <= s.length {
		return l.eachBlock(s, x, running)
	}
	size := s.inner * s.outer
	x = l.toLast(s, x)
	if size < s.length {
		x = l.Transpose(l.eachBlock(split{1, s.length, size}, l.Transpose(x, size), running), s.length)
	} else {
		total := l.Zeros(size)
		x = l.eachBlock(split{1, size, s.length}, x, func(section *graph.Node) *graph.Node {
			total = l.Add(total, section)
			return total
		})
	}
	return l.toLast(split{s.inner, s.outer, s.length}, x)
}
