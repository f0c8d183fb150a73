package graph

import (
	"math"
	"slices"
)

// Apply returns fn of each element. Arguments have one length, or are scalars.
func (g *Graph) Apply(fn *Function, args ...*Node) *Node {
	length := 1
	plain := make([]*Node, len(args))
	for i, arg := range args {
		if arg.Len != 1 {
			length = arg.Len
		}
		plain[i] = unbroadcast(arg)
	}
	if length == 0 {
		return g.Const(nil)
	}
	return g.Broadcast(g.applyPlain(fn, plain), length)
}

func unbroadcast(n *Node) *Node {
	if n.Kind == Broadcast {
		return n.Args[0]
	}
	return n
}

func (g *Graph) applyPlain(fn *Function, args []*Node) *Node {
	if (fn == Add || fn == Mul) && precedes(args[1], args[0]) {
		args[0], args[1] = args[1], args[0]
	}
	length, fixed := 1, true
	for _, arg := range args {
		length, fixed = max(length, arg.Len), fixed && arg.Fixed()
	}
	if !g.Literal && !fixed {
		if simpler := g.simplify(fn, args); simpler != nil {
			return g.Broadcast(simpler, length)
		}
		if hoisted := g.applyBeforeGather(fn, args); hoisted != nil {
			return hoisted
		}
	}
	return g.intern(Node{Kind: Elementwise, Fn: fn, Args: args, Len: length})
}

// precedes orders the arguments of a commutative function: scalars before
// vectors, then constants first.
func precedes(a, b *Node) bool {
	switch {
	case a.Len != b.Len:
		return a.Len < b.Len
	case a.Fixed() != b.Fixed():
		return a.Fixed()
	}
	return a.ID < b.ID
}

// Add returns a + b.
func (g *Graph) Add(a, b *Node) *Node { return g.Apply(Add, a, b) }

// Sub returns a − b.
func (g *Graph) Sub(a, b *Node) *Node { return g.Add(a, g.Scale(-1, b)) }

// Mul returns a·b.
func (g *Graph) Mul(a, b *Node) *Node { return g.Apply(Mul, a, b) }

// Div returns a/b.
func (g *Graph) Div(a, b *Node) *Node { return g.Apply(Div, a, b) }

// Scale returns factor·x.
func (g *Graph) Scale(factor float64, x *Node) *Node { return g.Mul(g.Scalar(factor), x) }

func (g *Graph) shift(x *Node, by float64) *Node { return g.Add(g.Scalar(by), x) }

func (g *Graph) reciprocal(x *Node) *Node { return g.Div(g.Scalar(1), x) }

// Scaled splits n into a factor and the rest: any scalar times a vector, or a
// constant times a scalar. The factor is nil where there is none.
func (n *Node) Scaled() (factor, rest *Node) {
	if n.Is(Mul) && n.Args[0].Len == 1 && (n.Len > 1 || n.Args[0].Fixed()) {
		return n.Args[0], n.Args[1]
	}
	return nil, n
}

func (g *Graph) orOne(factor *Node) *Node {
	if factor == nil {
		return g.Scalar(1)
	}
	return factor
}

// simplify returns a cheaper or more accurate form of fn(args), or nil.
func (g *Graph) simplify(fn *Function, args []*Node) *Node {
	a, b := args[0], args[len(args)-1]
	switch fn {
	case Add:
		return g.simplifyAdd(a, b)
	case Mul:
		return g.simplifyMul(a, b)
	case Div:
		return g.simplifyDiv(a, b)
	case MulZero:
		if a.Equals(0) || a.neverZero() || b.bounds.finite {
			return g.Mul(a, b)
		} else if factor, rest := a.Scaled(); factor != nil && factor.neverZero() {
			return g.Mul(factor, g.Apply(MulZero, rest, b))
		}
	case Pow:
		return g.simplifyPow(a, b)
	case LogGammaP, LogGammaQ: // of shape 1 they are an exponential's, as in a Poisson without its zeros
		if !a.Equals(1) {
			return nil
		}
		above := g.Apply(Select, g.Apply(Less, b, g.Scalar(0)), g.Scalar(math.NaN()), g.Scale(-1, b))
		if fn == LogGammaP {
			return g.Apply(Log1mExp, above)
		}
		return above
	case Select:
		if a.Equals(0) || args[1] == b {
			return b
		} else if a.neverZero() {
			return args[1]
		}
	case Less, LessEqual, Equal:
		if atLo, atHi := fn.Eval(a.bounds.lo, b.bounds.hi, 0), fn.Eval(a.bounds.hi, b.bounds.lo, 0); atLo == atHi &&
			(fn != Equal || a.bounds.lo > b.bounds.hi || a.bounds.hi < b.bounds.lo) {
			return g.Scalar(atLo)
		} else if a.staysAbove(b) || b.staysBelow(a) {
			return g.Scalar(fn.Eval(1, 0, 0))
		} else if b.staysAbove(a) || a.staysBelow(b) {
			return g.Scalar(fn.Eval(0, 1, 0))
		}
	case Abs, expNegAbs:
		if factor, rest := a.Scaled(); factor != nil && factor.Fixed() && factor.Data[0] < 0 {
			return g.Apply(fn, g.Scale(-factor.Data[0], rest))
		} else if fn == Abs && a.nonNegative() {
			return a
		}
	case Exp:
		if a.Is(Log) && a.Args[0].nonNegative() {
			return a.Args[0]
		}
	case Sqrt: // an exp that underflows would give its root an infinite slope
		if factor, rest := a.Scaled(); rest.Is(Exp) && g.orOne(factor).nonNegative() {
			return g.Mul(g.Apply(Sqrt, g.orOne(factor)), g.Apply(Exp, g.Scale(0.5, rest.Args[0])))
		}
	case Log:
		return g.simplifyLog(a)
	case Log1p:
		if a.Is(Exp) {
			return g.Apply(Softplus, a.Args[0])
		} else if complement := g.oneMinusSigmoid(a); complement != nil {
			return g.Apply(Log, complement)
		}
	}
	return nil
}

func (g *Graph) simplifyAdd(a, b *Node) *Node {
	if a.Equals(0) {
		return b
	}
	if complement := g.oneMinusSigmoid(b); complement != nil && a.Equals(1) {
		return complement
	}
	s, x := a.Scaled()
	t, y := b.Scaled()
	switch {
	case b.shifted() && (a.Len < b.Len || a.Len == 1 && a.Fixed()):
		return g.Add(g.Add(a, b.Args[0]), b.Args[1])
	case x == y:
		return g.Mul(g.Add(g.orOne(s), g.orOne(t)), x)
	case s != nil && s == t && a.Len == b.Len && a.Len > 1:
		return g.Mul(s, g.Add(x, y))
	}
	return nil
}

// shifted reports whether n is a scalar plus a vector, or a constant plus a scalar.
func (n *Node) shifted() bool {
	return n.Is(Add) && n.Args[0].Len == 1 && (n.Len > 1 || n.Args[0].Fixed())
}

// oneMinusSigmoid returns 1 + x if x is −sigmoid(u): that is sigmoid(−u), which
// does not cancel.
func (g *Graph) oneMinusSigmoid(x *Node) *Node {
	if factor, rest := x.Scaled(); factor != nil && factor.Equals(-1) && rest.isAll(Sigmoid) {
		return g.complement(rest)
	}
	return nil
}

func (g *Graph) complement(sigmoids *Node) *Node {
	if sigmoids.rearranges() {
		return g.Remake(sigmoids, mapped(sigmoids.Args, g.complement))
	}
	return g.Apply(Sigmoid, g.Scale(-1, sigmoids.Args[0]))
}

// simplifyMul moves scalar factors outwards, where they meet and cancel, and
// where sums and the tape's fused kernels take them at no cost.
func (g *Graph) simplifyMul(a, b *Node) *Node {
	s, x := a.movable()
	t, y := b.movable()
	switch {
	case a.Equals(0):
		return a
	case a.Equals(1):
		return b
	case a.Len < b.Len || a.Len == 1 && a.Fixed():
		if t != nil {
			return g.Mul(g.Mul(a, t), y)
		}
	case s != nil || t != nil:
		return g.Mul(g.Mul(g.orOne(s), g.orOne(t)), g.Mul(x, y))
	case a.Fixed() && b.Is(Mul) && b.Args[0].Fixed():
		return g.Mul(g.Mul(a, b.Args[0]), b.Args[1])
	case a == b && a.Is(Sqrt) && a.Args[0].nonNegative():
		return a.Args[0]
	case a == b && a.Is(Div) && a.Args[1].Is(Sqrt) && a.Args[1].nonNegative():
		return g.Div(g.Mul(a.Args[0], a.Args[0]), a.Args[1].Args[0])
	}
	return nil
}

func (g *Graph) simplifyDiv(a, b *Node) *Node {
	s, x := a.movable()
	t, y := b.movable()
	switch {
	case a.Equals(1) && b.Is(Add) && b.Args[0].Equals(1) && b.Args[1].Is(Exp):
		return g.Apply(Sigmoid, g.Scale(-1, b.Args[1].Args[0]))
	case a.Equals(1) && b.Is(Div):
		return g.Div(b.Args[1], b.Args[0])
	case b.Fixed() || b.Len < a.Len || b.Kind == Gather && a.Len > 1:
		return g.Mul(a, g.reciprocal(b))
	case b.Len == 1:
		return nil
	case a.Len == 1 && !a.Equals(1):
		return g.Mul(a, g.reciprocal(b))
	case s != nil || t != nil:
		return g.Mul(g.Div(g.orOne(s), g.orOne(t)), g.Div(x, y))
	case b.Is(Exp):
		return g.Mul(a, g.Apply(Exp, g.Scale(-1, b.Args[0])))
	}
	return nil
}

func (g *Graph) simplifyPow(x, power *Node) *Node {
	if x.Is(Exp) || x.Fixed() && x.bounds.lo > 0 && x.bounds.finite {
		return g.Apply(Exp, g.Mul(power, g.Apply(Log, x)))
	}
	if !power.Fixed() || power.Len > 1 {
		return nil
	}
	switch p := power.Data[0]; {
	case p == 0:
		return g.Scalar(1)
	case p == 0.5:
		return g.Apply(Sqrt, x)
	case p != math.Trunc(p) || math.Abs(p) > 8:
		return nil
	case p < 0:
		return g.reciprocal(g.Apply(Pow, x, g.Scalar(-p)))
	default:
		return g.Mul(g.Apply(Pow, x, g.Scalar(math.Floor(p/2))), g.upperHalfPower(x, p))
	}
}

func (g *Graph) upperHalfPower(x *Node, p float64) *Node {
	if p <= 2 {
		return x
	}
	return g.Apply(Pow, x, g.Scalar(math.Ceil(p/2)))
}

func (g *Graph) simplifyLog(x *Node) *Node {
	switch {
	case x.Is(Exp):
		return x.Args[0]
	case x.rearranges() && hasFreeLog(x, 4):
		return g.Remake(x, mapped(x.Args, func(arg *Node) *Node { return g.Apply(Log, arg) }))
	case x.Is(Sigmoid):
		return g.Scale(-1, g.Apply(Softplus, g.Scale(-1, x.Args[0])))
	case x.Is(Sqrt):
		return g.Scale(0.5, g.Apply(Log, x.Args[0]))
	case x.Is(Add) && x.Args[0].Equals(1):
		return g.Apply(Log1p, x.Args[1])
	case !x.Is(Mul) && !x.Is(Div) || !hasFreeLog(x, 4):
		return nil
	case x.Is(Mul):
		return g.Add(g.Apply(Log, x.Args[0]), g.Apply(Log, x.Args[1]))
	}
	return g.Sub(g.Apply(Log, x.Args[0]), g.Apply(Log, x.Args[1]))
}

// hasFreeLog reports whether x is, to the given depth, a product of
// non-negative factors whose logs need no call of log per row.
func hasFreeLog(x *Node, depth int) bool {
	switch {
	case x.Is(Exp), x.Is(Sigmoid), x.Fixed() && x.nonNegative():
		return true
	case depth == 0:
		return false
	case x.rearranges(), x.Is(Sqrt):
		return !slices.ContainsFunc(x.Args, func(arg *Node) bool { return !hasFreeLog(arg, depth-1) })
	case !x.Is(Mul) && !x.Is(Div):
		return false
	}
	free := func(f *Node) bool {
		return f.nonNegative() && (f.Len < x.Len || f.Kind == Gather) || hasFreeLog(f, depth-1)
	}
	return free(x.Args[0]) && free(x.Args[1])
}

// applyBeforeGather turns f(x[i], y[i]) into f(x, y)[i] when that is less work.
func (g *Graph) applyBeforeGather(fn *Function, args []*Node) *Node {
	var index *Index
	for _, arg := range args {
		if arg.Len == 1 {
			continue
		}
		if arg.Kind != Gather || index != nil && arg.Index != index || arg.Index.Bound > arg.Len {
			return nil
		}
		index = arg.Index
	}
	if index == nil {
		return nil
	}
	return g.Gather(g.Apply(fn, mapped(args, func(arg *Node) *Node {
		if arg.Len == 1 {
			return arg
		}
		return arg.Args[0]
	})...), index)
}
