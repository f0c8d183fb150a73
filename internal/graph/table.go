package graph

// A table finds a graph's nodes by hash, with open addressing. It has no pointers for the
// collector to follow, and looks at a node only once the hashes agree.
type table []entry

type entry struct {
	hash uint32
	next int32 // the node's ID plus 1, or 0 if the place is free
}

// find returns the graph's node like n, or nil.
func (g *Graph) find(n *Node, hash uint64) *Node {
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
func (g *Graph) record(n *Node, hash uint64) {
	g.nodes = append(g.nodes, n)
	g.table.insert(entry{uint32(hash), int32(len(g.nodes))})
	if 2*len(g.nodes) < len(g.table) {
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
