package graph

import "slices"

// Guarded finds the elementwise nodes under a root that have an argument which may be
// undefined where a choice discards them, as in x > 0 ? b·log x : 0.
func (g *Graph) Guarded(root *Node) map[*Node]bool {
	live := g.Live(root)
	discardable := map[*Node]bool{}
	for _, n := range slices.Backward(live) {
		switch {
		case n.Is(Select) && !n.Args[0].Fixed():
			discardable[n.Args[1]], discardable[n.Args[2]] = true, true
		case discardable[n] && (n.Kind == Elementwise || n.rearranges()):
			for _, arg := range n.Args {
				discardable[arg] = true
			}
		}
	}
	undefined, guarded := map[*Node]bool{}, map[*Node]bool{}
	for _, n := range live {
		if !discardable[n] {
			continue
		}
		inherits := slices.ContainsFunc(n.Args, func(arg *Node) bool { return undefined[arg] })
		undefined[n] = inherits || n.Kind == Elementwise && n.mayLeaveItsDomain()
		guarded[n] = inherits
	}
	return guarded
}

func (n *Node) mayLeaveItsDomain() bool {
	switch {
	case n.bounds.finite, n.Is(Add), n.Is(Mul), n.Is(Exp), n.Is(Sigmoid), n.Is(Softplus), n.Is(Select), n.Is(Max), n.Is(Min):
		return false
	case n.Is(Div):
		return !n.Args[1].nonNegative()
	}
	return !n.Args[0].nonNegative()
}
