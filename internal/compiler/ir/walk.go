package ir

import "slices"

// Walk visits the nodes under root, each after those that enter lists for it. If enter
// returns false the node is passed over, as it must be once it has been visited. The
// walk keeps its own stack, so no graph is too deep for it.
func Walk(root *Node, enter func(*Node) (below []*Node, ok bool), visit func(*Node)) {
	type frame struct {
		node  *Node
		below []*Node
	}
	below, ok := enter(root)
	if !ok {
		return
	}
	stack := append(make([]frame, 0, 16), frame{root, below})
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if len(top.below) == 0 {
			stack = stack[:len(stack)-1]
			visit(top.node)
			continue
		}
		n := top.below[0]
		top.below = top.below[1:]
		if below, ok := enter(n); ok {
			stack = append(stack, frame{n, below})
		}
	}
}

// Set is a set of nodes.
type Set map[*Node]bool

// SetOf returns the set of the given nodes.
func SetOf(nodes ...*Node) Set {
	set := make(Set, len(nodes))
	for _, n := range nodes {
		set[n] = true
	}
	return set
}

// All returns the roots and every node under them, arguments first, with what each
// Compose returned. It does not look under the leaves, which may be nil, and skips nil roots.
func All(leaves Set, roots ...*Node) []*Node { return listed(leaves, (*Node).parts, roots) }

func listed(leaves Set, below func(*Node) []*Node, roots []*Node) []*Node {
	var order []*Node
	seen := Set{nil: true}
	for _, root := range roots {
		Walk(root, func(n *Node) ([]*Node, bool) {
			if seen[n] || leaves[n] {
				return nil, !seen[n]
			}
			return below(n), true
		}, func(n *Node) {
			seen[n] = true
			order = append(order, n)
		})
	}
	return order
}

// parts returns the arguments, and what a Compose returned.
func (n *Node) parts() []*Node {
	if n.Op == Compose {
		return slices.Concat(n.Args, n.body[:])
	}
	return n.Args
}

// memoised returns a function that computes rule for a node, once, after doing so for
// the nodes below it. A nil node has the zero value.
func memoised[T any](below func(*Node) []*Node, rule func(n *Node, of map[*Node]T) T) func(*Node) T {
	of := map[*Node]T{}
	return func(root *Node) T {
		Walk(root, func(n *Node) ([]*Node, bool) {
			if _, done := of[n]; done || n == nil {
				return nil, false
			}
			return below(n), true
		}, func(n *Node) { of[n] = rule(n, of) })
		return of[root]
	}
}

// except returns below, but nothing for the leaves.
func except(leaves Set, below func(*Node) []*Node) func(*Node) []*Node {
	return func(n *Node) []*Node {
		if leaves[n] {
			return nil
		}
		return below(n)
	}
}
