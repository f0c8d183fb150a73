package ir

import (
	"fmt"
	"slices"
)

// Coupling is an operation that makes a value depend on other rows than its own.
type Coupling struct {
	Effect Effect // never Maps
	// Varies is set if what the operation takes from other rows depends on an input, and is
	// not if that is pure data.
	Varies bool
	// Node is the operation, or the outermost Compose that made it.
	Node *Node
}

// String names the operation and its position: "Mean at model.go:12".
func (c Coupling) String() string {
	if c.Node.Pos == nil {
		return c.Node.Name()
	}
	return fmt.Sprintf("%s at %v", c.Node.Name(), c.Node.Pos)
}

// Couplings has the first coupling of each effect under a value, among values that vary
// and among data. It is empty if row i of the value depends on row i alone.
type Couplings []Coupling

// Beyond returns the first coupling whose effect is none of those allowed.
func (cs Couplings) Beyond(allowed ...Effect) (Coupling, bool) {
	for _, c := range cs {
		if !slices.Contains(allowed, c.Effect) {
			return c, true
		}
	}
	return Coupling{}, false
}

// with returns the couplings and c, unless they have one of its kind.
func (cs Couplings) with(c Coupling) Couplings {
	if slices.ContainsFunc(cs, func(old Coupling) bool { return old.Effect == c.Effect && old.Varies == c.Varies }) {
		return cs
	}
	return append(slices.Clip(cs), c)
}

func (cs Couplings) union(others Couplings) Couplings {
	if len(cs) == 0 {
		return others
	}
	for _, c := range others {
		cs = cs.with(c)
	}
	return cs
}

// Rows returns a function that says how a node of the graph depends on the rows of the given
// classes. An axis that grows with one of them, as that of a lagged copy does, counts as
// rows too. The function remembers what it has walked.
func (c *Classes) Rows(classes ...Class) func(*Node) Couplings {
	return c.RowsWhere(func(*Node, int, int) bool { return true }, classes...)
}

// RowsWhere is like [Classes.Rows], but looks only at the axes of arguments that count.
func (c *Classes) RowsWhere(counts func(n *Node, arg, axis int) bool, classes ...Class) func(*Node) Couplings {
	rows := c.growingWith(classes)
	return memoised(except(c.leaves, (*Node).parts), func(n *Node, of map[*Node]Couplings) (found Couplings) {
		if c.leaves[n] || n.Op == Compose && n.Attrs.Name == Negligible {
			return nil
		}
		if n.Op == Compose {
			return n.claim(of)
		}
		for _, operand := range n.Operands() {
			found = found.union(of[operand])
		}
		for i, arg := range n.Args {
			for k := range arg.Axes {
				if effect := n.Flow(i, k).Effect; effect != Maps && rows[c.Of(arg, k)] && counts(n, i, k) {
					found = found.with(Coupling{effect, n.carriesInput(arg), n})
				}
			}
		}
		return found
	})
}

// carriesInput reports whether what n takes from other rows of an argument depends on an input.
func (n *Node) carriesInput(arg *Node) bool {
	if n.Op == Scan { // through its state
		return n.varies
	}
	return n.varies && arg.varies
}

// claim returns the couplings of a Compose, which answers for those that no argument has.
func (n *Node) claim(of map[*Node]Couplings) Couplings {
	found := slices.Clone(of[n.body[0]])
	for i, c := range found {
		if !slices.ContainsFunc(n.Args, func(arg *Node) bool { return slices.Contains(of[arg], c) }) {
			found[i].Node = n
		}
	}
	return found
}

// eachSelection visits each class with one that is selected from it without an end.
func (c *Classes) eachSelection(visit func(from, to Class)) {
	for _, n := range c.nodes {
		for i, arg := range n.Args {
			for k := range arg.Axes {
				if flow := n.Flow(i, k); flow.Effect == Selects && !c.leaves[n] {
					visit(c.Of(arg, k), c.Of(n, flow.To))
				}
			}
		}
	}
}

// JoinSelected ties each class to those that grow with it, as that of a lagged copy does.
// The axes of one class may then differ in length.
func (c *Classes) JoinSelected() { c.eachSelection(func(from, to Class) { c.Join(from, to) }) }

// growingWith returns the classes, and those that are selected from them without an end.
func (c *Classes) growingWith(classes []Class) map[Class]bool {
	selected := map[Class][]Class{}
	c.eachSelection(func(from, to Class) { selected[from] = append(selected[from], to) })
	growing := map[Class]bool{}
	for queue := slices.Clone(classes); len(queue) > 0; queue = queue[1:] {
		if class := c.find(queue[0]); class != NoClass && !growing[class] {
			growing[class] = true
			queue = append(queue, selected[class]...)
		}
	}
	return growing
}
