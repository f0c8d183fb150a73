package graph

import "slices"

// A table finds a graph's nodes by hash, with open addressing. It has no pointers for the
// collector to follow, and looks at a node only once the hashes agree.
type table []entry

type entry struct {
	hash uint32
	next int32 // the node's ID plus 1, or 0 if the place is free
}

// newestArg returns the largest ID among the arguments, or −1 for a leaf.
func (n *Node) newestArg() int {
	id := -1
	for _, arg := range n.Args {
		id = max(id, arg.ID)
	}
	return id
}

// find returns the graph's node like n, or nil. Most nodes are the first to be made from
// their newest argument. Those are found through it, which saves a cache miss in the table.
func (g *Graph) find(n *Node) *Node {
	if id := n.newestArg(); id >= 0 {
		if g.firsts[id] == 0 {
			return nil
		}
		if first := g.nodes[g.firsts[id]]; n.same(first) {
			return first
		}
	}
	hash := n.hash()
	for at := uint32(hash); ; at++ {
		e := g.table[int(at)&(len(g.table)-1)]
		if e.next == 0 {
			return nil
		}
		if e.hash == uint32(hash) && n.same(g.nodes[e.next-1]) {
			return g.nodes[e.next-1]
		}
	}
}

// record adds a new node. The table stays at most half full.
func (g *Graph) record(n *Node) {
	if n.ID == cap(g.nodes) { // append grows long slices by only a quarter
		g.nodes = slices.Grow(g.nodes, n.ID)
		g.firsts = slices.Grow(g.firsts, n.ID)
	}
	g.nodes = append(g.nodes, n)
	g.firsts = append(g.firsts, 0)
	if id := n.newestArg(); id >= 0 && g.firsts[id] == 0 {
		g.firsts[id] = int32(n.ID)
		return
	}
	g.table.insert(entry{uint32(n.hash()), int32(len(g.nodes))})
	g.entries++
	if 2*g.entries < len(g.table) {
		return
	}
	old := g.table
	g.table = make(table, 2*len(old))
	for _, e := range old {
		if e.next != 0 {
			g.table.insert(e)
		}
	}
}

func (t table) insert(e entry) {
	at := int(e.hash) & (len(t) - 1)
	for t[at].next != 0 {
		at = (at + 1) & (len(t) - 1)
	}
	t[at] = e
}
