package graph

import "slices"

// Live returns the nodes that the roots need, arguments first. The caller must not change
// the list: a pass that changes nothing leaves it for the next.
func (g *Graph) Live(roots ...*Node) []*Node {
	if len(roots) != 1 {
		return g.neededBy(roots)
	}
	if len(g.live) == 0 || g.live[len(g.live)-1] != roots[0] {
		g.live, g.users = g.neededBy(roots), nil
	}
	return g.live
}

func (g *Graph) neededBy(roots []*Node) []*Node {
	needed := make([]bool, len(g.nodes))
	for _, root := range roots {
		needed[root.ID] = true
	}
	count := 0
	for id, n := range slices.Backward(g.nodes) {
		if needed[id] {
			count++
			for _, arg := range n.Args {
				needed[arg.ID] = true
			}
		}
	}
	live := make([]*Node, 0, count)
	for id, n := range g.nodes {
		if needed[id] {
			live = append(live, n)
		}
	}
	return live
}

// Users counts, by ID, the nodes under root that take each such node as an argument.
// The caller must not change the counts.
func (g *Graph) Users(root *Node) []int32 {
	live := g.Live(root)
	if g.users != nil {
		return g.users
	}
	users := make([]int32, root.ID+1)
	g.users = users
	for _, n := range live {
		for i, arg := range n.Args {
			if i == 0 || arg != n.Args[i-1] {
				users[arg.ID]++
			}
		}
	}
	return users
}

// Rewrite rebuilds the graph under root from the leaves up. For each node it
// calls replace with the original and with that node on its rewritten
// arguments, and goes on with the result.
func (g *Graph) Rewrite(root *Node, replace func(original, current *Node) *Node) *Node {
	var changed []*Node // by ID; nil until a node changes
	rewritten := func(n *Node) *Node {
		if changed == nil || changed[n.ID] == nil {
			return n
		}
		return changed[n.ID]
	}
	for _, n := range g.Live(root) {
		current := n
		if changed != nil && slices.ContainsFunc(n.Args, func(arg *Node) bool { return changed[arg.ID] != nil }) {
			current = g.Remake(n, mapped(n.Args, rewritten))
		}
		current = replace(n, current)
		if current == n {
			continue
		}
		if changed == nil {
			changed = make([]*Node, root.ID+1)
		}
		changed[n.ID] = current
	}
	return rewritten(root)
}

// Remake returns n's operation on other arguments of the same lengths.
func (g *Graph) Remake(n *Node, args []*Node) *Node {
	switch n.Kind {
	case Elementwise:
		return g.Apply(n.Fn, args...)
	case Broadcast:
		return g.Broadcast(args[0], n.Len)
	case Slice:
		return g.Slice(args[0], n.Offset, n.Len)
	case Concat:
		return g.Concat(args...)
	case Gather:
		return g.Gather(args[0], n.Index)
	case Sum:
		return g.Sum(args[0])
	case Dot:
		return g.Dot(args[0], args[1])
	}
	return g.intern(Node{Kind: n.Kind, Len: n.Len, Args: args, Index: n.Index, Routine: n.Routine})
}

func mapped[From, To any](items []From, f func(From) To) []To {
	results := make([]To, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

func tabulate[T any](count int, f func(int) T) []T {
	results := make([]T, count)
	for i := range results {
		results[i] = f(i)
	}
	return results
}
