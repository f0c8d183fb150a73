package ir

import "slices"

// Naming says how far the names of a value's axes bind. It passes to all that is computed
// from the value, up to a Rename.
type Naming uint8

// The namings. The highest among the arguments wins.
const (
	// Loose names yield to position: values of one shape combine element by element.
	Loose Naming = iota
	// Crossed is Loose after axes of different names have been paired in that way.
	Crossed
	// Strict names always decide.
	Strict
)

// Naming returns how far the names of n's axes bind.
func (n *Node) Naming() Naming { return n.naming }

// Index returns the position of the first axis with the given name, or −1.
func (a Axes) Index(name string) int {
	return slices.IndexFunc(a, func(axis Axis) bool { return axis.Name == name })
}

// Names returns the name of each axis.
func (a Axes) Names() []string {
	names := make([]string, len(a))
	for k, axis := range a {
		names[k] = axis.Name
	}
	return names
}

// HasNames reports whether any axis has a name.
func (a Axes) HasNames() bool {
	return slices.ContainsFunc(a, func(axis Axis) bool { return axis.Name != "" })
}

// Renamed returns n with the names of as many axes, and the given naming.
func (n *Node) Renamed(axes Axes, naming Naming) *Node {
	sameName := func(a, b Axis) bool { return a.Name == b.Name }
	if n.Err() != nil || n.naming == naming && slices.EqualFunc(n.Axes, axes, sameName) {
		return n
	}
	names := make(Axes, len(axes))
	for k, axis := range axes {
		names[k].Name = axis.Name
	}
	renamed, err := New(Rename, &Attrs{Axes: names, Naming: naming}, nil, n)
	if err != nil {
		return Failed(err)
	}
	return renamed
}

// NamedLike returns n with the names of the node that it replaces, if it has as many axes.
func (n *Node) NamedLike(old *Node) *Node {
	if n.Err() != nil || old.Err() != nil || len(n.Axes) != len(old.Axes) {
		return n
	}
	return n.Renamed(old.Axes, old.naming)
}

// inheritNames gives each axis of the result the name of the arguments' axes that are
// tied to it, if they agree, and otherwise none.
func (n *Node) inheritNames() {
	if n.Op == Compose || n.Op == Rename || !slices.ContainsFunc(n.Args, func(arg *Node) bool { return arg.Axes.HasNames() }) {
		return
	}
	for k := range n.Axes {
		name, agreed := n.nameTiedTo(k)
		if !agreed && n.Op.IsElementwise() {
			n.naming = max(n.naming, Crossed)
		}
		if name != n.Axes[k].Name {
			n.Axes = slices.Clone(n.Axes) // they may be an argument's
			n.Axes[k].Name = name
		}
	}
}

func (n *Node) nameTiedTo(axis int) (name string, agreed bool) {
	for i, arg := range n.Args {
		for k, own := range arg.Axes {
			if own.Name == "" || own.Name == name {
				continue
			}
			if flow := n.Flow(i, k); !flow.ties() || flow.To != axis {
				continue
			}
			if name != "" {
				return "", false
			}
			name = own.Name
		}
	}
	return name, true
}
