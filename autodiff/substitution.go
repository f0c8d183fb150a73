package autodiff

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// Substitution maps expressions to their replacements, whose shapes may differ.
type Substitution map[Expr]Expr

// Apply returns x with the replacements made. It adds what it rebuilds to s,
// so that shared parts stay shared; replace nothing that it has already seen.
func (s Substitution) Apply(x Expr) Expr {
	if len(s) == 0 || x.node() == nil {
		return x
	}
	ir.Walk(x.node(), s.enter, s.rebuild)
	return ir.As[Expr](s.replacement(x.node()))
}

func (s Substitution) enter(n *ir.Node) ([]*ir.Node, bool) {
	if len(n.Args) == 0 {
		return nil, false
	}
	_, done := s[ir.As[Expr](n)]
	return n.Args, !done
}

func (s Substitution) replacement(n *ir.Node) *ir.Node {
	if x, ok := s[ir.As[Expr](n)]; ok {
		return x.node()
	}
	return n
}

func (s Substitution) rebuild(n *ir.Node) {
	var args []*ir.Node // nil until one changes
	for i, arg := range n.Args {
		if next := s.replacement(arg); next != arg {
			if args == nil {
				args = slices.Clone(n.Args)
			}
			if n.Op == ir.Compose {
				next = next.NamedLike(arg) // its function must find the same dimensions
			}
			args[i] = next
		}
	}
	x := ir.As[Expr](n)
	if args == nil {
		s[x] = x
	} else {
		s[x] = build(n.Op, n.Attrs, n.Pos, args)
	}
}
