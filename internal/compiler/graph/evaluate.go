package graph

import (
	"iter"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// evaluate computes a node whose arguments are all fixed.
func evaluate(n *Node) []float64 {
	if n.Kind == Elementwise {
		return evaluateElements(n)
	}
	args := mapped(n.Args, (*Node).Values)
	if n.Kind == Slice {
		return args[0][n.Offset : n.Offset+n.Len]
	}
	out := Buffer(n.Len)
	switch n.Kind {
	case Concat:
		rest := out
		for _, arg := range args {
			rest = rest[copy(rest, arg):]
		}
	case Gather:
		vec.Gather(out, args[0], n.Index.At)
	case Scatter:
		vec.ScatterAdd(out, args[0], n.Index.At)
	case Sum:
		out[0] = vec.Sum(args[0])
	case Dot:
		out[0] = vec.Dot(args[0], args[1])
	case MatVec:
		vec.MatVec(out, args[0], n.Len, args[1])
	case MatTVec:
		vec.MatTVecAdd(out, args[0], len(args[1]), args[1])
	case Whole:
		n.Routine.Bind(out, args)()
	}
	return out
}

// Buffer returns zeros for a constant, aligned when long enough to gain by it.
func Buffer(length int) []float64 {
	if length < 32 {
		return make([]float64, length)
	}
	return vec.Aligned(length)
}

func evaluateElements(n *Node) []float64 {
	out := Buffer(n.Len)
	if n.Len == 1 {
		var args [3]float64
		for i, arg := range n.Args {
			args[i] = arg.Data[0]
		}
		out[0] = n.Fn.Eval(args[0], args[1], args[2])
		return out
	}
	for lo, args := range tiles(n) {
		n.Fn.Run(out[lo:min(lo+tileLength, n.Len)], args[0], args[1], args[2])
	}
	return out
}

const tileLength = 1024

// tiles yields the start of each tile of an elementwise node, and its arguments from there on.
func tiles(n *Node) iter.Seq2[int, [3][]float64] {
	return func(yield func(int, [3][]float64) bool) {
		var args [3][]float64
		for lo := 0; lo < n.Len; lo += tileLength {
			for i, arg := range n.Args {
				if len(arg.Data) == n.Len {
					args[i] = arg.Data[lo:]
				} else if lo == 0 {
					args[i] = slices.Repeat(unbroadcast(arg).Data, min(n.Len, tileLength))
				}
			}
			if !yield(lo, args) {
				return
			}
		}
	}
}

// constant returns the value of a node whose arguments are all fixed.
func (g *Graph) constant(n *Node) *Node {
	if n.Kind == Elementwise && n.Len > tileLength {
		if known := g.withoutStoring(n); known != nil {
			return known
		}
	}
	return g.Const(evaluate(n))
}

// withoutStoring returns the value of an elementwise node if that is one number
// throughout, or one of its arguments. Checks on data nearly always are.
func (g *Graph) withoutStoring(n *Node) *Node {
	scratch, candidates := Buffer(tileLength), slices.Clone(n.Args)
	uniform, first := true, 0.0
	for lo, args := range tiles(n) {
		out := scratch[:min(tileLength, n.Len-lo)]
		n.Fn.Run(out, args[0], args[1], args[2])
		if lo == 0 {
			first = out[0]
		}
		uniform = uniform && !slices.ContainsFunc(out, func(v float64) bool { return v != first })
		candidates = slices.DeleteFunc(candidates, func(arg *Node) bool {
			return len(arg.Data) != n.Len || !slices.EqualFunc(out, arg.Data[lo:][:len(out)], sameBits)
		})
		if !uniform && len(candidates) == 0 {
			return nil
		}
	}
	if uniform {
		return g.Broadcast(g.Scalar(first), n.Len)
	}
	return candidates[0]
}

func sameBits(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }
