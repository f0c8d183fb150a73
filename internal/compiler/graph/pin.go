package graph

import (
	"math"
	"slices"
)

// An element is pinned if no small change of the variable can move it, as k·d is
// where the data d are 0. Its derivative is 0, whatever 0·∞ the chain rule makes
// of it. A node's pins are its value in such elements, and NaN in the others.
//
// The stable fallback finds every pin as it runs. The fast program finds only those that the
// data decide, so that they are constants and cost nothing to find again.

// free returns the pins of a node whose elements all move.
func (g *Graph) free() *Node { return g.Scalar(math.NaN()) }

func isFree(pins *Node) bool {
	return pins.Fixed() && !slices.ContainsFunc(unbroadcast(pins).Data, func(v float64) bool { return !math.IsNaN(v) })
}

// pins returns the pins of n. A scalar repeats.
func (g *Graph) pins(n *Node) *Node {
	if n.Fixed() {
		return n
	}
	if g.pinned[n] == nil {
		pins := g.findPins(n)
		if isFree(pins) {
			pins = g.free()
		}
		g.pinned[n] = pins
	}
	return g.pinned[n]
}

func (g *Graph) hasPins(n *Node) bool { return !isFree(g.pins(n)) }

// pinnedAtZero reports whether the data pin some element of n at 0.
func (g *Graph) pinnedAtZero(n *Node) bool {
	return n.mayBe(0) && slices.Contains(unbroadcast(g.pins(n)).Data, 0)
}

func (g *Graph) allPins(n *Node) *Node { return g.Broadcast(g.pins(n), n.Len) }

func (g *Graph) findPins(n *Node) *Node {
	switch {
	case n.Kind == Input && n != g.variable && g.Stable:
		return n
	case n.Kind == Elementwise:
		return g.pinElements(n.Fn, n.Args, n, func(i int) *Node { return g.pins(n.Args[i]) })
	case n.Kind == Whole && n.Routine.pins != nil:
		return n.Routine.pins(g, n)
	case n.Kind == Scatter: // which may leave zeros of its own
	case n.Kind == Whole, !slices.ContainsFunc(n.Args, g.hasPins):
		return g.free()
	case n.rearranges():
		return g.Remake(n, mapped(n.Args, g.allPins))
	}
	return g.pinSums(n, func(args ...*Node) *Node { return g.Remake(n, args) })
}

// withoutPinned drops a derivative in the elements in which n is pinned.
func (g *Graph) withoutPinned(n, derivative *Node) *Node {
	return g.Apply(MulZero, g.Apply(isNaN, g.pins(n)), derivative)
}

var (
	isNaN      = unary("isnan", func(v float64) float64 { return indicator(math.IsNaN(v)) }).steps()
	isInfinite = unary("isinf", func(v float64) float64 { return indicator(math.IsInf(v, 0)) }).steps()
	isNotZero  = unary("nonzero", func(v float64) float64 { return indicator(v != 0) }).steps()
	// saturates tests whether y, the exp or sigmoid of a finite x, has underflowed or overflowed.
	saturates = binary("saturates", func(x, y float64) float64 {
		return indicator(!math.IsInf(x, 0) && (y == 0 || math.IsInf(y, 1)))
	}).steps()
)

var (
	infinities     = []float64{math.Inf(-1), math.Inf(1)}
	zeroOrInfinite = []float64{math.Inf(-1), 0, math.Inf(1)}

	// absorbing lists the values of each argument at which the others cease to matter.
	absorbing = map[*Function][3][]float64{
		Add:              {infinities, infinities},
		Mul:              {zeroOrInfinite, zeroOrInfinite},
		MulZero:          {zeroOrInfinite, zeroOrInfinite},
		Div:              {zeroOrInfinite, zeroOrInfinite},
		Atan2:            {zeroOrInfinite, zeroOrInfinite},
		Pow:              {{math.Inf(-1), 0, 1, math.Inf(1)}, zeroOrInfinite},
		LogAddExp:        {{math.Inf(1)}, {math.Inf(1)}},
		LogGammaP:        {1: zeroOrInfinite},
		LogGammaQ:        {1: zeroOrInfinite},
		LogBetaI:         {2: {0, 1}},
		LogSkewNormalCDF: {infinities},
	}
)

func (n *Node) mayBe(v float64) bool {
	return v >= n.bounds.lo && v <= n.bounds.hi && !(n.bounds.finite && math.IsInf(v, 0))
}

// pinElements returns the pins of y = fn(args), given those of each argument.
func (g *Graph) pinElements(fn *Function, args []*Node, y *Node, pinsOf func(i int) *Node) *Node {
	switch {
	case fn == Select && (g.Stable || args[0].Fixed()):
		return g.Apply(Select, args[0], pinsOf(1), pinsOf(2))
	case !g.Stable:
	case fn == Max, fn == Min:
		return g.Apply(Select, g.partial(fn, args, y, 0), pinsOf(0), pinsOf(1))
	case fn.stepwise:
		return y
	case fn == Exp, fn == Sigmoid:
		return g.Apply(Select, g.Apply(Max, g.Apply(saturates, args[0], y), g.Sub(g.Scalar(1), g.Apply(isNaN, pinsOf(0)))), y, g.free())
	}
	absorbs, mayAbsorb := absorbing[fn], false
	for i, arg := range args {
		mayAbsorb = mayAbsorb || slices.ContainsFunc(absorbs[i], arg.mayBe) && !isFree(pinsOf(i))
	}
	pins := make([]*Node, len(args))
	for i := range args {
		pins[i] = pinsOf(i)
		if !mayAbsorb && isFree(pins[i]) {
			return pins[i]
		}
	}
	pinned := func(at [3]float64) bool {
		all := true
		for i, v := range at[:len(args)] {
			if slices.Contains(absorbs[i], v) {
				return true
			}
			all = all && !math.IsNaN(v)
		}
		return all
	}
	if g.Stable {
		test := newFunction("pinned", len(args), func(a, b, c float64) float64 { return indicator(pinned([3]float64{a, b, c})) })
		return g.Apply(Select, g.Apply(test, pins...), y, g.free())
	}
	return g.Apply(newFunction("pin", len(args), func(a, b, c float64) float64 {
		if !pinned([3]float64{a, b, c}) {
			return math.NaN()
		}
		return pinnedValue(fn, args, [3]float64{a, b, c})
	}), pins...)
}

// pinnedValue returns the value of a pinned element, or NaN if that depends on
// where the free arguments lie, as the sign of k·∞ does.
func pinnedValue(fn *Function, args []*Node, pins [3]float64) float64 {
	at := func(free float64) float64 {
		values := pins
		for i, arg := range args {
			if math.IsNaN(pins[i]) {
				values[i] = min(max(free, arg.bounds.lo), arg.bounds.hi)
			}
			if math.IsNaN(pins[i]) && values[i] == 0 {
				values[i] = math.Copysign(0.5, arg.bounds.lo+arg.bounds.hi)
			}
		}
		return fn.Eval(values[0], values[1], values[2])
	}
	value := at(0.5)
	if !sameBits(value, at(2)) || !sameBits(value, at(-0.5)) {
		return math.NaN()
	}
	return value
}

// pinSums returns the pins of n, whose elements are sums of terms. Each term is
// an element of its one argument, or a product of elements of its two. A sum is
// pinned if all its terms are, or if one is pinned at an infinity.
func (g *Graph) pinSums(n *Node, sums func(args ...*Node) *Node) *Node {
	if !g.Stable {
		return g.free()
	}
	// count counts the terms that have a factor of one kind, and none pinned at 0.
	count := func(kind *Function) *Node {
		return g.sumOf(len(n.Args), func(i int) *Node {
			marked := g.Apply(kind, g.allPins(n.Args[i]))
			if unbroadcast(marked).Equals(0) {
				return g.Scalar(0)
			}
			factors := mapped(n.Args, func(arg *Node) *Node { return g.Apply(isNotZero, g.allPins(arg)) })
			factors[i] = marked
			return sums(factors...)
		})
	}
	return g.Apply(Select, count(isInfinite), n, g.Apply(Select, count(isNaN), g.free(), n))
}

// pins runs the step on pins in place of values.
func (r *recurrence) pins(g *Graph, n *Node) *Node {
	states := len(r.holes)
	if !g.Stable && !slices.ContainsFunc(n.Args[:states], g.hasPins) {
		return g.free()
	}
	values, given := r.values(g, n), mapped(n.Args, g.pins)
	holes := tabulate(states, func(int) *Node { return g.NewHole(r.steps) })
	pins := r.leaves(slices.Concat(holes, given[states:]))
	for _, step := range r.core {
		args := mapped(step.Args, func(arg *Node) *Node { return values[arg] })
		pins[step] = g.pinElements(step.Fn, args, values[step], func(i int) *Node { return pins[step.Args[i]] })
	}
	return g.recur(r.steps, false, given[:states], holes, mapped(r.next, func(next *Node) *Node { return pins[next] }))
}

// linearRecurrencePins is the same for a forward LinearRecurrence.
func linearRecurrencePins(g *Graph, x *Node) *Node {
	slope, intercept := x.Args[1], x.Args[2]
	if !g.Stable && !g.hasPins(intercept) {
		return g.free()
	}
	_, previous := g.neighbours(x)
	hole := g.NewHole(x.Len)
	product := g.Mul(slope, previous)
	pins := g.pinElements(Mul, []*Node{slope, previous}, product, func(i int) *Node { return []*Node{g.pins(slope), hole}[i] })
	next := g.pinElements(Add, []*Node{product, intercept}, x, func(i int) *Node { return []*Node{pins, g.pins(intercept)}[i] })
	return g.recur(x.Len, false, []*Node{g.pins(x.Args[0])}, []*Node{hole}, []*Node{next})
}

// pins finds the unknowns that are 0 because all that they depend on in b is.
func (t triangular) pins(g *Graph, x *Node) *Node {
	if !g.Stable {
		return g.free()
	}
	links := g.Mul(t.negatedLower(g), g.Apply(isNotZero, g.allPins(x.Args[0])))
	diagonal := g.Const(tabulate(t.size*t.size, func(i int) float64 { return indicator(i%t.size == i/t.size) }))
	paths := g.Solve(g.Apply(Select, diagonal, diagonal, links), g.Apply(isNotZero, g.allPins(x.Args[1])), t.size, t.transposed)
	return g.Apply(Select, paths, g.free(), x)
}

// choleskyPins finds the zeros of a factor by symbolic factorisation.
func (g *Graph) choleskyPins(a *Node, size int) *Node {
	if !g.Stable {
		return g.free()
	}
	return g.Call(&Routine{
		Name: "cholesky pins", Key: size, Cost: float64(size * a.Len),
		Bind: func(l []float64, args [][]float64) func() {
			return func() {
				clear(l)
				for j := range size {
					for i := j; i < size; i++ {
						filled := args[0][j*size+i] != 0
						for k := 0; k < j && !filled; k++ {
							filled = l[k*size+i] != 0 && l[k*size+j] != 0
						}
						l[j*size+i] = choose(indicator(filled), math.NaN(), 0)
					}
				}
			}
		},
	}, a.Len, g.allPins(a))
}
