package ir

// Degree says how a value depends on a set of nodes.
type Degree uint8

// The degrees.
const (
	Constant  Degree = iota // not at all
	Affine                  // as A·x + b, where A and b do not depend on the set
	Nonlinear               // in some other way, or not evidently so
)

// String returns the degree's name in lower case.
func (d Degree) String() string { return [...]string{"constant", "affine", "nonlinear"}[d] }

// linearity says in which operands an operation is linear while the others are fixed.
type linearity uint8

const (
	nonlinear     linearity = iota
	linear                  // in all together
	bilinear                // in each alone
	linearInFirst           // as a quotient is
	linearInRest            // in all but the first together
)

// degrees holds a node's degree in the set, and its degree if the states of the scans
// around it depend on the set too. That is known only once their steps have been seen.
type degrees struct{ alone, withStates Degree }

// Linearity returns a function that gives a node's degree in all the nodes of the set
// together. The function remembers what it has walked.
func Linearity(in Set) func(*Node) Degree {
	degreesOf := memoised(except(in, (*Node).Operands), func(n *Node, of map[*Node]degrees) degrees {
		if in[n] {
			return degrees{Affine, Affine}
		}
		d := degrees{
			alone:      n.degree(func(operand *Node) Degree { return of[operand].alone }),
			withStates: n.degree(func(operand *Node) Degree { return of[operand].withStates }),
		}
		if n.Op == State {
			d.withStates = max(d.withStates, Affine)
		}
		if n.Op == Scan && d.alone != Constant {
			d.alone = d.withStates
		}
		if !n.InStep() {
			d.withStates = d.alone
		}
		return d
	})
	return func(n *Node) Degree { return degreesOf(n).alone }
}

// degree returns the degree of n, given those of its operands.
func (n *Node) degree(of func(*Node) Degree) Degree {
	l, result := table[n.Op].linearity, Constant
	for i, operand := range n.Operands() {
		d := of(operand)
		switch {
		case d == Constant:
		case l == nonlinear, l == bilinear && result != Constant, l == linearInFirst && i > 0, l == linearInRest && i == 0:
			return Nonlinear
		}
		result = max(result, d)
	}
	return result
}
