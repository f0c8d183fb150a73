package graph

import "github.com/kurumi-mcmc/kurumi/internal/vec"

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
	tile := min(n.Len, 1024)
	var args [3][]float64
	for lo := 0; lo < n.Len; lo += tile {
		for i, arg := range n.Args {
			if len(arg.Data) == n.Len {
				args[i] = arg.Data[lo:]
			} else if lo == 0 {
				args[i] = make([]float64, tile)
				vec.Fill(args[i], unbroadcast(arg).Data[0])
			}
		}
		n.Fn.Run(out[lo:min(lo+tile, n.Len)], args[0], args[1], args[2])
	}
	return out
}
