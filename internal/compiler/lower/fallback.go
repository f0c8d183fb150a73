package lower

import (
	"errors"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// Huge is the size past which IfHuge leaves its plain formula. A sum of log-gammas of
// size k is off by about 1e-16·k·log k.
const Huge = 1e7

// fallback lowers the plain formula and has the program watch for its failure, or else
// lowers the stable one.
func (l *Lowering) fallback(n *ir.Node, plain, size *graph.Node) *graph.Node {
	if !l.Stable {
		if n.Op == ir.IfHuge {
			l.addExcess(size, plain)
		} else {
			l.Overflows = true
		}
		return plain
	}
	stable, err := n.Attrs.Go.Expand(n.Args)
	switch {
	case err != nil:
		return l.fail(err)
	case stable.Err() == nil && !stable.Axes.SameShape(n.Axes):
		return l.fail(errors.New("the stable formula has another shape than the plain one"))
	}
	return l.Lower(stable)
}

// addExcess adds to the program's excess how far a formula's sizes are over
// Huge. Sums of whole numbers are exact, so that is 0 if none is.
func (l *Lowering) addExcess(size, plain *graph.Node) {
	if factor, rest := size.Scaled(); factor != nil && rest.Magnitude() < 10 { // a precision times shares needs no loop
		size = l.Scale(rest.Magnitude(), l.Apply(graph.Abs, factor))
	}
	if size.Magnitude() > Huge {
		floored := l.Sum(l.Broadcast(l.Apply(graph.Max, size, l.Scalar(Huge)), plain.Len))
		l.Excess = l.Add(l.Excess, l.Sub(floored, l.Scalar(Huge*float64(plain.Len))))
	}
}
