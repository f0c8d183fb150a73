package graph

import "math"

// partial returns the derivative of y = fn(args) in argument i.
func (g *Graph) partial(fn *Function, args []*Node, y *Node, i int) *Node {
	x, other := args[i], args[len(args)-1-i]
	square := func(v *Node) *Node { return g.Mul(v, v) }
	one := g.Scalar(1)
	switch fn {
	case Add:
		return one
	case Mul, MulZero:
		return other
	case Div:
		if i == 0 {
			return g.reciprocal(other)
		}
		return g.Scale(-1, g.Mul(y, g.reciprocal(x)))
	case Max, Min:
		lo, hi := other, x
		if fn == Min {
			lo, hi = x, other
		}
		return g.Apply([]*Function{LessEqual, Less}[i], lo, hi) // a tie goes to the first
	case Select:
		return []*Node{g.Scalar(0), g.Apply(Select, args[0], one, g.Scalar(0)), g.Apply(Equal, args[0], g.Scalar(0))}[i]
	case Pow:
		if i == 0 {
			return g.Apply(MulZero, other, g.Apply(Pow, x, g.shift(other, -1)))
		}
		return g.Apply(MulZero, y, g.Apply(Log, other))
	case LogAddExp:
		return g.Apply(Sigmoid, g.Scale(float64(1-2*i), g.gap(args[0], args[1])))
	case Abs:
		return g.Sub(g.Apply(Less, g.Scalar(0), x), g.Apply(Less, x, g.Scalar(0)))
	case Sqrt:
		return g.Scale(0.5, g.reciprocal(y))
	case Exp:
		return y
	case Expm1:
		return g.Apply(Exp, x)
	case Log:
		return g.reciprocal(x)
	case Log1p:
		return g.reciprocal(g.shift(x, 1))
	case Log1mExp:
		return g.Scale(-1, g.reciprocal(g.Apply(Expm1, g.Scale(-1, x))))
	case Softplus:
		return g.Apply(Sigmoid, x)
	case Sigmoid:
		return g.Mul(y, g.Apply(Sigmoid, g.Scale(-1, x)))
	case Sin:
		return g.Apply(Cos, x)
	case Cos:
		return g.Scale(-1, g.Apply(Sin, x))
	case Tan:
		return g.shift(square(y), 1)
	case Asin:
		return g.reciprocal(g.Apply(Sqrt, g.Mul(g.Sub(one, x), g.Add(one, x))))
	case Acos:
		return g.Scale(-1, g.partial(Asin, args, nil, 0))
	case Atan:
		return g.reciprocal(g.shift(square(x), 1))
	case Atan2:
		return g.Div(g.Scale(float64(1-2*i), other), g.Add(square(x), square(other)))
	case Sinh:
		return g.Apply(Cosh, x)
	case Cosh:
		return g.Apply(Sinh, x)
	case Tanh: // 1 − y² would cancel in the tails
		return g.Scale(4, g.Mul(g.Apply(Sigmoid, g.Scale(2, x)), g.Apply(Sigmoid, g.Scale(-1, g.Scale(2, x)))))
	case Erf:
		return g.Scale(2/math.SqrtPi, g.Apply(Exp, g.Scale(-1, square(x))))
	case Erfc:
		return g.Scale(-1, g.partial(Erf, args, nil, 0))
	case LogNormalCDF:
		return g.Apply(hazardGiven, x, y)
	case LogBeta: // ψ(x) − ψ(x+other), which cancels if x is the larger; the ratio does if it is the smaller
		return g.Apply(Select, g.Apply(Less, x, other), g.Sub(g.Apply(Digamma, x), g.Apply(Digamma, g.Add(x, other))),
			g.Scale(-1, g.Add(g.Apply(LogGammaRatio.partials[0], x, other), g.Div(other, x))))
	}
	switch {
	case fn.stepwise, fn == frozen:
		return g.Scalar(0)
	case fn.partials == nil:
		return g.noDerivative(fn.Name)
	}
	return g.Apply(fn.partials[i], args...)
}

// noDerivative stands for a derivative that nobody has written. That is a
// mistake in the compiler, which must not pass for a slope of 0.
func (g *Graph) noDerivative(operation string) *Node {
	if Checking {
		panic("graph: " + operation + " has no derivative")
	}
	return g.Scalar(math.NaN())
}

// gap returns a − b, but −∞ and not NaN when both are −∞.
func (g *Graph) gap(a, b *Node) *Node {
	if !a.bounds.finite && !b.bounds.finite {
		b = g.Apply(Max, b, g.Scalar(-math.MaxFloat64))
	}
	return g.Sub(a, b)
}

// discards reports whether fn can ignore an argument, NaN included.
func discards(fn *Function) bool {
	return fn == Select || fn == MulZero || fn == Max || fn == Min
}

// through passes the adjoint of y = fn(args) on to argument i. Where a choice
// passed that argument over, it gets 0 even from an infinite adjoint.
func (g *Graph) through(fn *Function, args []*Node, y *Node, i int, adjoint *Node, masked bool) *Node {
	partial := g.partial(fn, args, y, i)
	if fn == Select || fn == Max || fn == Min {
		return g.Apply(MulZero, partial, adjoint)
	}
	return g.chain(adjoint, partial, masked)
}

// chain multiplies an adjoint by a partial derivative. Where the adjoint may be
// zero because the value went unused, the zero wins over NaN and infinities.
func (g *Graph) chain(adjoint, partial *Node, masked bool) *Node {
	if masked {
		return g.Apply(MulZero, adjoint, partial)
	}
	return g.Mul(adjoint, partial)
}
