package ir

import "slices"

// inheritNames gives each axis of the result the name of the arguments' axes that are
// tied to it, if they agree, and otherwise none.
func (n *Node) inheritNames() {
	if n.Op == Compose || n.Op == Rename || !slices.ContainsFunc(n.Args, hasNames) {
		return
	}
	var names [MaxAxes]string
	var clash [MaxAxes]bool
	for i, arg := range n.Args {
		for k, axis := range arg.Axes {
			flow := n.Flow(i, k)
			if axis.Name == "" || !flow.ties() || flow.To >= min(len(n.Axes), MaxAxes) {
				continue
			}
			clash[flow.To] = clash[flow.To] || names[flow.To] != "" && names[flow.To] != axis.Name
			names[flow.To] = axis.Name
		}
	}
	shared := true
	for k, axis := range n.Axes[:min(len(n.Axes), MaxAxes)] {
		if clash[k] {
			names[k] = ""
		}
		if axis.Name == names[k] {
			continue
		}
		if shared {
			n.Axes, shared = slices.Clone(n.Axes), false
		}
		n.Axes[k].Name = names[k]
	}
}

func hasNames(n *Node) bool {
	return slices.ContainsFunc(n.Axes, func(axis Axis) bool { return axis.Name != "" })
}
