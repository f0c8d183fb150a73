package autodiff

import (
	"iter"
	"slices"
)

// Operands yields the expressions that x was built from.
func (x Expr) Operands() iter.Seq[Expr] {
	if x.node == nil {
		return slices.Values([]Expr(nil))
	}
	return slices.Values(x.node.args)
}
