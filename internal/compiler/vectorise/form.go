// Package vectorise writes many expressions of one form, such as a loop makes, as
// a single vector expression.
//
// It works on expressions as they were written. Package fold does the like for what
// reaches the graph as scalars, where simplification may have made them differ.
package vectorise

import (
	"hash/maphash"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// Vectoriser remembers the expressions that it has seen, so that its work is
// linear in their number.
type Vectoriser struct {
	forms   map[*ir.Node]int32
	numbers map[signature]int32

	seed   maphash.Seed
	joined map[uint64]joined
	work   int // lanes of the operations joined so far
}

// signature is an operation and the forms of its arguments.
type signature struct {
	op   ir.Op
	args [3]int32
}

// New returns a vectoriser that has seen nothing.
func New() *Vectoriser {
	return &Vectoriser{
		forms: map[*ir.Node]int32{}, numbers: map[signature]int32{},
		seed: maphash.MakeSeed(), joined: map[uint64]joined{},
	}
}

// Form numbers the elementwise operations at the top of a scalar or vector. It is
// blind to lengths, to the values of constants, and to which input is which.
func (v *Vectoriser) Form(n *ir.Node) int {
	n = bare(n)
	if !isOperation(n) {
		if n.IsConst() {
			return int(ir.Const)
		}
		return int(n.Op)
	}
	form, seen := v.forms[n]
	if seen {
		return int(form)
	}
	s := signature{op: n.Op}
	for i, arg := range n.Args {
		s.args[i] = int32(v.Form(arg))
	}
	form, seen = v.numbers[s]
	if !seen {
		form = int32(ir.NumOps) + int32(len(v.numbers))
		v.numbers[s] = form
	}
	v.forms[n] = form
	return int(form)
}

// isOperation reports whether n is an elementwise operation that can be joined with its like.
func isOperation(n *ir.Node) bool { return n.Op.IsElementwise() && n.Op != ir.Map && !n.IsConst() }

// bare looks through what only names or repeats a value.
func bare(n *ir.Node) *ir.Node {
	n = n.Resolved()
	for n.Op == ir.Rename || n.Op == ir.Broadcast || n.Op == ir.Expand {
		n = n.Args[0].Resolved()
	}
	return n
}
