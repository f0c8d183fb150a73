package graph

import (
	"errors"
	"fmt"
	"slices"
)

// Checking makes each pass of the compiler verify its result, and panic if that
// is malformed. Only tests set it, by importing package checked.
var Checking bool

// Check returns root, the result of a pass. If [Checking] is set, it first
// verifies that root has the given length and that all its nodes are well formed.
func (g *Graph) Check(pass string, root *Node, length int) *Node {
	if !Checking {
		return root
	}
	if !g.owns(root) || root.Len != length {
		panic(fmt.Sprintf("graph: after %s, the root is not a node of this graph with %d elements", pass, length))
	}
	for _, n := range g.neededBy([]*Node{root}) {
		if err := g.checkNode(n); err != nil {
			panic(fmt.Sprintf("graph: after %s, node %d (%s): %v", pass, n.ID, n.name(), err))
		}
	}
	return root
}

var kindNames = [...]string{
	"const", "input", "hole", "elementwise", "broadcast", "slice", "concat",
	"gather", "scatter", "sum", "dot", "matvec", "mattvec", "routine",
}

func (n *Node) name() string {
	switch {
	case n.Fn != nil:
		return n.Fn.Name
	case n.Routine != nil:
		return n.Routine.Name
	}
	return kindNames[n.Kind]
}

func (g *Graph) owns(n *Node) bool { return n.ID < len(g.nodes) && g.nodes[n.ID] == n }

func (g *Graph) checkNode(n *Node) error {
	indexed := n.Kind == Gather || n.Kind == Scatter
	switch {
	case slices.ContainsFunc(n.Args, func(arg *Node) bool { return !g.owns(arg) || arg.ID >= n.ID }):
		return errors.New("an argument is not an earlier node of this graph")
	case (n.Fn != nil) != (n.Kind == Elementwise), (n.Routine != nil) != (n.Kind == Whole), (n.Index != nil) != indexed:
		return errors.New("its attributes do not suit its kind")
	case !n.fits():
		return fmt.Errorf("%d elements cannot come from arguments of %v", n.Len, mapped(n.Args, func(arg *Node) int { return arg.Len }))
	case indexed && slices.ContainsFunc(n.Index.At, func(at int32) bool { return at < 0 || int(at) >= n.Index.Bound }):
		return errors.New("its index is out of range")
	case len(n.Args) > 0 && n.Kind != Broadcast && !slices.ContainsFunc(n.Args, varies):
		return errors.New("it is constant, and has not been computed")
	case n.Kind == Elementwise && slices.ContainsFunc(n.Args, func(arg *Node) bool { return arg.Kind == Broadcast }):
		return errors.New("it reads a repeated scalar as a vector")
	case n.Len > 0 && !(n.bounds.lo <= n.bounds.hi):
		return errors.New("its interval is empty")
	case g.find(n) != n:
		return errors.New("it is not shared with its equal, or has been changed")
	}
	return nil
}

// fits reports whether n has the number and lengths of arguments that its kind needs.
func (n *Node) fits() bool {
	lengths := mapped(n.Args, func(arg *Node) int { return arg.Len })
	are := func(want ...int) bool { return slices.Equal(lengths, want) }
	switch n.Kind {
	case Const:
		return are() && len(n.Data) == n.Len
	case Input, Hole:
		return are() && n.Offset >= 0
	case Elementwise:
		return len(lengths) == n.Fn.arity && slices.Max(lengths) == n.Len &&
			!slices.ContainsFunc(lengths, func(length int) bool { return length != 1 && length != n.Len })
	case Broadcast:
		return are(1) && n.Len > 1
	case Slice:
		return len(lengths) == 1 && n.Offset >= 0 && n.Offset+n.Len <= lengths[0]
	case Concat:
		total := 0
		for _, length := range lengths {
			total += length
		}
		return total == n.Len
	case Gather:
		return are(n.Index.Bound) && n.Len == len(n.Index.At)
	case Scatter:
		return are(len(n.Index.At)) && n.Len == n.Index.Bound
	case Sum:
		return len(lengths) == 1 && n.Len == 1
	case Dot:
		return len(lengths) == 2 && lengths[0] == lengths[1] && n.Len == 1
	case MatVec, MatTVec:
		return len(lengths) == 2 && lengths[0] == n.Len*lengths[1]
	}
	return n.Kind == Whole && len(lengths) > 0 && n.Routine.Bind != nil
}
