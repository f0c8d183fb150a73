package ir

import "slices"

// Written is like [All], but leaves out what each Compose returned.
func Written(leaves Set, roots ...*Node) []*Node {
	return listed(leaves, func(n *Node) []*Node { return n.Args }, roots)
}

// OwnConstants returns the constants that the function of a Compose put into its result.
func (n *Node) OwnConstants() []*Node {
	args := SetOf(n.Args...)
	return slices.DeleteFunc(All(args, n.body[0]), func(part *Node) bool { return part.Op != Const || args[part] })
}

// Negligible names a Compose whose value is too small to be part of what a model means,
// such as the jitter of a covariance. What it is computed from couples no rows.
const Negligible = "negligible"

// InputLike returns a variable with the axes of a node.
func InputLike(name string, like *Node) *Node {
	input, _ := New(Input, &Attrs{Name: name, Axes: like.Axes, Naming: like.naming}, nil) // its axes have been checked
	return input
}
