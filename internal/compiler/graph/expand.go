package graph

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/scalar"
)

// Expand replaces functions by the kernels that compute them, so that a value
// and its derivative share their costly parts. It comes after differentiation.
func (g *Graph) Expand(root *Node) *Node {
	if g.Literal {
		return root
	}
	// The tape has one kernel for a sum of softplus together with the sigmoids.
	live := g.Live(root)
	users := g.Users(root)
	fused := map[*Node]bool{}
	for _, n := range live {
		if n.Kind == Sum && n.Args[0].Is(Softplus) && users[n.Args[0].ID] == 1 {
			fused[n.Args[0].Args[0]] = true
		}
	}
	expanded := g.Rewrite(root, func(original, n *Node) *Node {
		if n.Kind == Sum && original.Kind == Sum && original.Args[0].Is(LogAddExp) {
			return g.Total(n.Args[0])
		} else if n.Kind != Elementwise {
			return n
		}
		x := n.Args[0]
		switch {
		case n.Is(frozen):
			return x
		case (n.Is(Softplus) || n.Is(Sigmoid)) && fused[original.Args[0]]:
			return n
		case n.Is(Softplus):
			return g.Add(g.Apply(Max, x, g.Scalar(0)), g.Apply(Log1p, g.Apply(expNegAbs, x)))
		case n.Is(Sigmoid):
			return g.Apply(sigmoidGiven, x, g.Apply(expNegAbs, x))
		case n.Is(LogAddExp):
			return g.Add(g.Apply(Max, n.Args...), g.Apply(Log1p, g.Apply(expNegAbs, g.gap(x, n.Args[1]))))
		case n.Len == 1:
		case n.Fn.jet != nil:
			return g.fromJet(n)
		case n.Is(Tanh): // it rounds to 1 from 20 on
			e := g.Apply(Expm1, g.Scale(2, g.Apply(Min, x, g.Scalar(20))))
			return g.Div(e, g.shift(e, 2))
		case n.Is(Pow) && x.nonNegative():
			return g.powerByLog(x, n.Args[1])
		case n.Is(Pow):
			return g.Apply(powGiven, x, n.Args[1], g.powerByLog(x, n.Args[1]))
		case n.Is(LogBeta):
			return g.logBeta(x, n.Args[1])
		case n.Is(Sinh), n.Is(Cosh):
			return g.hyperbolic(n.Fn, x)
		case n.Is(Log1mExp):
			return g.Apply(Select, g.Apply(Less, g.Scalar(-math.Ln2), x),
				g.Apply(Log, g.Scale(-1, g.Apply(Expm1, x))), g.Apply(Log1p, g.Scale(-1, g.Apply(Exp, x))))
		}
		return n
	})
	return g.Check("expanding", expanded, root.Len)
}

func (g *Graph) powerByLog(x, power *Node) *Node {
	return g.Apply(Exp, g.Apply(MulZero, power, g.Apply(Log, x)))
}

// logBeta is the formula of special.LogBeta on the vector kernels.
func (g *Graph) logBeta(a, b *Node) *Node {
	small, large := g.Apply(Min, a, b), g.Apply(Max, a, b)
	value := g.Sub(g.Sub(g.Apply(Lgamma, small), g.Mul(small, g.Apply(Log, large))), g.Apply(LogGammaRatio, large, small))
	infinite := g.Apply(Less, g.Scalar(math.MaxFloat64), large)
	return g.Apply(Select, g.Apply(Less, g.Scalar(0), small), g.Apply(Select, infinite, g.Scalar(math.Inf(-1)), value), g.Scalar(math.NaN()))
}

// hyperbolic returns sinh or cosh from h = exp(|x|/2), which overflows no sooner than they do:
// cosh x = 1 + (h − 1/h)²/2, and sinh |x| = (h − 1/h)·(h + 1/h)/2. The Max and the second
// Select keep the half from being moved outside the product.
func (g *Graph) hyperbolic(fn *Function, x *Node) *Node {
	excess := g.Apply(Expm1, g.Scale(0.5, g.Apply(Min, g.Apply(Abs, x), g.Scalar(800))))
	inverse := g.reciprocal(g.shift(excess, 1))
	difference := g.Add(excess, g.Mul(excess, inverse))
	if fn == Cosh {
		return g.shift(g.Mul(difference, g.Apply(Max, g.Scale(0.5, difference), g.Scalar(0))), 1)
	}
	half := g.Apply(Select, g.Apply(Less, x, g.Scalar(0)), g.Scalar(-0.5), g.Scalar(0.5))
	return g.Mul(g.Apply(Select, x, g.Mul(half, difference), x), g.Add(g.shift(excess, 1), inverse))
}

// ScalarForm returns the scalar instruction for one element of an elementwise
// node, and its operands. It takes in a product that inside accepts.
func (n *Node) ScalarForm(inside func(*Node) bool) (scalar.Opcode, []*Node) {
	if n.Is(Add) {
		for i := 1; i >= 0; i-- {
			if product, other := n.Args[i], n.Args[1-i]; product.Is(Mul) && inside(product) {
				if product.Args[0].Equals(-1) {
					return scalar.Sub, []*Node{other, product.Args[1]}
				}
				return scalar.MulAdd, []*Node{product.Args[0], product.Args[1], other}
			}
		}
	}
	return n.Fn.opcode, n.Args
}
