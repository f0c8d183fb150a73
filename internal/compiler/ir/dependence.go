package ir

import "slices"

// Dependence returns a function that reports whether a node's value depends on the value
// of any in the set. A shape does not count, as that of the argument of Count. A constant
// argument of a Compose does, since its function may have read it. The function remembers
// what it has walked.
func Dependence(on Set) func(*Node) bool { return reaches(on, valuesRead) }

// Mention is like [Dependence], but counts shapes too. It reports whether replacing a node
// of the set would rebuild the given one.
func Mention(of Set) func(*Node) bool {
	return reaches(of, func(n *Node) []*Node { return n.Args })
}

func reaches(targets Set, below func(*Node) []*Node) func(*Node) bool {
	return memoised(except(targets, below), func(n *Node, found map[*Node]bool) bool {
		return targets[n] || slices.ContainsFunc(below(n), func(arg *Node) bool { return found[arg] })
	})
}

func valuesRead(n *Node) []*Node {
	if n.Op != Compose {
		return n.Operands()
	}
	return slices.DeleteFunc(n.parts(), func(part *Node) bool { return part != n.body[0] && !part.IsConst() })
}
