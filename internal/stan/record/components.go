package record

import (
	"slices"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// component is a set of groups that all depend on one another, or a single group.
type component struct {
	cyclic bool
	// linear says that its groups only add cells up and scale them by data.
	linear bool
	// carries says that it is a density, or a weighted sum of which a density is a part.
	carries bool
}

// node is a group, and what a builder knows of it.
type node struct {
	*group
	component *component
	reads     []int // groups
	// factor is the column of data by which a product or a quotient scales the other, or −1.
	factor int
	// places has the built cell of each lane's first element, or 0 until it is built.
	places []cell
	// stamps has the last pass that met each lane.
	stamps []uint32
}

// link finds the components of the graph in which a group points to those that it reads.
func link(groups []*group) []node {
	nodes := make([]node, len(groups))
	graph := simple.NewDirectedGraph()
	for _, g := range groups {
		graph.AddNode(simple.Node(g.id))
	}
	for _, g := range groups {
		n := &nodes[g.id]
		*n = node{group: g, factor: g.factorColumn(), places: make([]cell, g.lanes), stamps: make([]uint32, g.lanes)}
		for _, column := range g.columns {
			n.reads = appendGroups(n.reads, column.cells)
		}
		for _, read := range n.reads {
			if read != g.id {
				graph.SetEdge(simple.Edge{F: simple.Node(g.id), T: simple.Node(read)})
			}
		}
	}
	for _, members := range topo.TarjanSCC(graph) { // what is read comes first
		c := &component{linear: true}
		for _, member := range members {
			n := &nodes[member.ID()]
			n.component = c
			c.linear = c.linear && n.isLinear()
		}
		for _, member := range members {
			n := &nodes[member.ID()]
			c.carries = c.carries || n.isDensity()
			for _, read := range n.reads {
				n.recurs = n.recurs || nodes[read].component == c
				c.cyclic = c.cyclic || n.recurs
				c.carries = c.carries || n.isLinear() && nodes[read].component.carries
			}
		}
	}
	return nodes
}

// appendGroups adds those that some cells refer to, and keeps the list sorted and without repeats.
func appendGroups(groups []int, cells []cell) []int {
	last := -1
	for _, c := range cells {
		if value.IsKnown(c) {
			continue
		}
		if g, _ := split(c); g != last {
			last = g
			if at, found := slices.BinarySearch(groups, g); !found {
				groups = slices.Insert(groups, at, g)
			}
		}
	}
	return groups
}

func (g *group) isDensity() bool { return g.op != nil && g.op.Distribution != nil && g.size == 1 }

// Leaves returns the numbers of those among some leaves that the cells may depend on.
func (b *Builder) Leaves(leaves []value.Value, cells ...[]cell) (found []int) {
	var stack []int
	for _, part := range cells {
		stack = appendGroups(stack, part)
	}
	reached := map[int]bool{}
	for len(stack) > 0 {
		g := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !reached[g] {
			reached[g] = true
			stack = append(stack, b.nodes[g].reads...)
		}
	}
	for i, leaf := range leaves {
		if reached[sourceOf(leaf.Cells[0])] {
			found = append(found, i)
		}
	}
	return found
}
