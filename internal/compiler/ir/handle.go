package ir

// Handle is the underlying type of autodiff.Expr, through which this module's packages
// reach a node and others cannot.
type Handle struct{ node *Node }

type handle interface{ ~struct{ node *Node } }

// Of returns the node of an expression, which is nil for the zero one.
func Of[E handle](x E) *Node { return Handle(x).node }

// As returns the expression of a node.
func As[E handle](n *Node) E { return E(Handle{n}) }

// Nodes returns the node of each expression.
func Nodes[E handle](exprs ...E) []*Node {
	nodes := make([]*Node, len(exprs))
	for i, x := range exprs {
		nodes[i] = Of(x)
	}
	return nodes
}
