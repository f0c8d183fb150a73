package ir

// A pick is a value that was taken from rows by their position from the start.
type pick struct {
	node *Node
	rest int // the rows from the last that it took to the end
	// ahead is set once it has reached a row before that one.
	ahead bool
}

// Ahead returns a function that finds a row of a class that is picked by its position, and
// then used in rows that come before it, as in x − x[5]. The node n is itself used in every
// row of user. Only picks from arguments that count are followed, and none into the initial
// state of a Scan.
//
// Axes that differ in length, as a lagged copy's does, are taken to end together.
func (c *Classes) Ahead(class Class, counts func(arg *Node) bool) func(n, user *Node) (Coupling, bool) {
	class = c.find(class)
	picks := memoised(except(c.leaves, (*Node).Operands), func(n *Node, of map[*Node]pick) (latest pick) {
		if c.leaves[n] || n.Op == State {
			return pick{}
		}
		rows := c.length(n, class)
		reached := rows
		for i, operand := range n.Operands() {
			switch p := of[operand]; {
			case p.ahead:
				return p
			case p.node == nil, n.Op == Scan && i == 0:
			case p.rest < reached:
				return pick{node: p.node, ahead: true}
			case latest.node == nil || p.rest < latest.rest:
				latest = p
			}
			if n.Op == Concat {
				reached -= operand.Axes.Size()
			}
		}
		if rows > 0 {
			return pick{}
		}
		if own := c.pickOf(n, class); own.node != nil && counts(n.Args[0]) && (latest.node == nil || own.rest < latest.rest) {
			return own
		}
		return latest
	})
	return func(n, user *Node) (Coupling, bool) {
		p := picks(n)
		return Coupling{Effect: Selects, Node: p.node}, p.ahead || p.node != nil && p.rest < c.length(user, class)
	}
}

// length returns the length of a node's axis of the given class, or 0 if it has none.
func (c *Classes) length(n *Node, class Class) int {
	for k, axis := range n.Axes {
		if c.Of(n, k) == class {
			return axis.Len
		}
	}
	return 0
}

func (c *Classes) pickOf(n *Node, class Class) pick {
	if n.Op != At && n.Op != Slice {
		return pick{}
	}
	x := n.Args[0]
	for k, axis := range x.Axes {
		switch {
		case c.Of(x, k) != class || n.Flow(0, k) != Flow{Selects, Nowhere}:
		case n.Op == At:
			return pick{node: n, rest: axis.Len - n.Attrs.Ints[k-n.Along()]}
		default:
			_, to := n.Limits()
			return pick{node: n, rest: axis.Len - to + 1}
		}
	}
	return pick{}
}
