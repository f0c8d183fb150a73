package graph

// Routine is an operation that needs the whole of its arguments at once.
type Routine struct {
	Name string
	// Key, if not nil, makes routines with the same Name and Key interchangeable.
	Key any
	// Cost is the time of one run in nanoseconds, roughly.
	Cost float64
	// Bind returns a function that computes out from args. Each evaluator binds
	// once, so this is the place for scratch space. out starts as zeros, and
	// nothing else writes to it.
	Bind func(out []float64, args [][]float64) (run func())
	// Pullback returns the adjoint of each argument of n, nil for zero. Routines
	// that occur only in derivatives have none.
	Pullback pullback
	// Failure, if not nil, reads from a result why the routine failed, and returns nil if it did not.
	Failure func(out []float64) error

	// masked takes the place of Pullback where zeros must win over NaN.
	masked pullback
	// pins returns the elements of n that the variable cannot move. Nil means none.
	pins func(g *Graph, n *Node) *Node
	// discards says that the result may not depend on some elements, NaN or not.
	discards bool
	// keepsSign says that no element is negative if none of the arguments' is.
	keepsSign bool
	// unroll writes the routine element by element, for the step of a scan.
	unroll func(g *Graph, args [][]*Node) []*Node
}

type pullback = func(g *Graph, n, adjoint *Node) []*Node

func (r *Routine) same(other *Routine) bool {
	return r == other || r != nil && other != nil && r.Key != nil && r.Name == other.Name && r.Key == other.Key
}

// Call returns the result of a routine, which has the given length.
func (g *Graph) Call(r *Routine, length int, args ...*Node) *Node {
	return g.intern(Node{Kind: Whole, Routine: r, Args: args, Len: length})
}

// WithGradient returns a scalar that bind's function computes together with its
// gradient: out holds the value and then the gradient for each argument in turn.
// It also returns those gradients.
func (g *Graph) WithGradient(r Routine, args ...*Node) (value *Node, gradients []*Node) {
	split := func(g *Graph, n *Node) []*Node {
		offset := 1
		return mapped(args, func(arg *Node) *Node {
			offset += arg.Len
			return g.Slice(n, offset-arg.Len, arg.Len)
		})
	}
	r.Pullback = func(g *Graph, n, adjoint *Node) []*Node {
		return mapped(split(g, n), func(gradient *Node) *Node { return g.Mul(g.Slice(adjoint, 0, 1), gradient) })
	}
	length := 1
	for _, arg := range args {
		length += arg.Len
	}
	n := g.Call(&r, length, args...)
	return g.Slice(n, 0, 1), split(g, n)
}
