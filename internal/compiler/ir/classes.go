package ir

import "slices"

// Class stands for all the axes that are the same axis.
type Class int

// NoClass is the class of an axis that is not in the graph.
const NoClass Class = -1

// Classes partitions the axes of a graph. It is for one goroutine at a time.
type Classes struct {
	nodes  []*Node
	leaves Set
	first  map[*Node]Class // of a node's first axis; the others follow
	named  map[string]Class
	parent []Class // a union-find forest
}

// Tie finds which axes of the nodes under the roots are the same. Each leaf has axes of its
// own. Axes are tied if they have one name, or if an operation pairs their elements, as a
// sum of two vectors or a matrix product does. Lengths play no part.
//
// The nodes in leaves, which may be nil, count as leaves however they were computed.
func Tie(leaves Set, roots ...*Node) *Classes {
	c := &Classes{nodes: All(leaves, roots...), leaves: leaves, first: map[*Node]Class{}, named: map[string]Class{}}
	for _, n := range c.nodes {
		c.add(n)
		if !leaves[n] {
			c.tieArguments(n)
		}
	}
	return c
}

func (c *Classes) add(n *Node) {
	if len(n.Axes) > 0 {
		c.first[n] = Class(len(c.parent))
	}
	for _, axis := range n.Axes {
		own := Class(len(c.parent))
		c.parent = append(c.parent, own)
		if axis.Name != "" {
			c.named[axis.Name] = c.Join(c.Named(axis.Name), own)
		}
	}
}

func (c *Classes) tieArguments(n *Node) {
	paired := slices.Repeat([]Class{NoClass}, len(n.Axes)+2) // a Markov sum has two indexes
	for k := range n.Axes {
		paired[k] = c.Of(n, k)
		if n.Op == Compose {
			c.Join(paired[k], c.Of(n.body[0], k))
		}
	}
	for i, arg := range n.Args {
		for k := range arg.Axes {
			if flow := n.Flow(i, k); flow.ties() {
				paired[flow.To] = c.Join(paired[flow.To], c.Of(arg, k))
			}
		}
	}
}

// Of returns the class of an axis of a node.
func (c *Classes) Of(n *Node, axis int) Class {
	first, ok := c.first[n]
	if !ok || axis < 0 || axis >= len(n.Axes) {
		return NoClass
	}
	return c.find(first + Class(axis))
}

// Named returns the class of a named dimension.
func (c *Classes) Named(name string) Class {
	if class, ok := c.named[name]; ok {
		return c.find(class)
	}
	return NoClass
}

// Join ties two classes for a reason that the graph does not show, and returns their union.
// Call [Classes.Of] again afterwards to compare classes.
func (c *Classes) Join(a, b Class) Class {
	a, b = c.find(a), c.find(b)
	if a == NoClass || b == NoClass {
		return max(a, b)
	}
	c.parent[max(a, b)] = min(a, b)
	return min(a, b)
}

func (c *Classes) find(class Class) Class {
	for class != NoClass && c.parent[class] != class {
		c.parent[class] = c.parent[c.parent[class]]
		class = c.parent[class]
	}
	return class
}

// Origin is an axis that no argument of its node has: one of a leaf, or one that an
// operation such as Slice, Concat or Broadcast makes.
type Origin struct {
	Node *Node
	Axis int
}

// Origins returns where the axes of a class come from, arguments first. If a value's rows are
// independent, cutting all these down to some rows cuts the value down to those rows. Some
// may lie inside a Compose, where a substitution does not reach.
func (c *Classes) Origins(class Class) []Origin {
	var origins []Origin
	class = c.find(class)
	for _, n := range c.nodes {
		for k := range n.Axes {
			if c.Of(n, k) == class && (c.leaves[n] || n.originates(k)) {
				origins = append(origins, Origin{n, k})
			}
		}
	}
	return origins
}

func (n *Node) originates(axis int) bool {
	for i, arg := range n.Args {
		for k := range arg.Axes {
			if flow := n.Flow(i, k); flow.ties() && flow.To == axis {
				return false
			}
		}
	}
	return n.Op != Compose
}
