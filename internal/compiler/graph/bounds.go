package graph

import (
	"math"
	"slices"
)

// interval is what is known of a node's elements without running it.
type interval struct {
	lo, hi float64
	// finite holds when only overflow in a sum or product could make an element
	// infinite or NaN.
	finite bool
}

var unknown = interval{lo: math.Inf(-1), hi: math.Inf(1)}

func (n *Node) nonNegative() bool { return n.bounds.lo >= 0 }

// NonPositive reports whether no element can be above 0.
func (n *Node) NonPositive() bool { return n.bounds.hi <= 0 }

func (n *Node) neverZero() bool { return n.bounds.lo > 0 || n.bounds.hi < 0 }

// staysAbove reports whether the limit is 0, and only underflow could take n there.
func (n *Node) staysAbove(limit *Node) bool {
	return limit.Equals(0) && n.everyElement(3, func(x *Node) bool { return (x.Is(Exp) || x.Is(Sigmoid)) && x.Args[0].bounds.finite })
}

// staysBelow reports whether the limit is 1, and only rounding could take n there.
func (n *Node) staysBelow(limit *Node) bool {
	return limit.Equals(1) && n.bounds.finite && n.isAll(Sigmoid)
}

// Magnitude returns a bound on the absolute value of n's elements.
func (n *Node) Magnitude() float64 { return max(-n.bounds.lo, n.bounds.hi) }

func boundsOf(n *Node) interval {
	b := unknown
	switch n.Kind {
	case Const:
		return boundsOfData(n.Data)
	case Input:
		b.finite = true
	case Broadcast, Slice, Gather, Concat:
		return hull(n.Args)
	case Sum, Scatter, Dot, MatVec, MatTVec:
		terms := hull(n.Args)
		b.finite = terms.finite
		if terms.lo >= 0 {
			b.lo = 0
		}
	case Whole:
		if n.Routine.keepsSign && hull(n.Args).lo >= 0 {
			b.lo = 0
		}
	case Elementwise:
		b = elementBounds(n)
	}
	if math.IsNaN(b.lo) || math.IsNaN(b.hi) {
		b.lo, b.hi = unknown.lo, unknown.hi
	}
	return b
}

func boundsOfData(data []float64) interval {
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, v := range data {
		if !(v >= lo && v <= hi) {
			if math.IsNaN(v) {
				return unknown
			}
			lo, hi = min(lo, v), max(hi, v)
		}
	}
	return interval{lo, hi, !math.IsInf(lo, 0) && !math.IsInf(hi, 0)}
}

func hull(nodes []*Node) interval {
	b := nodes[0].bounds
	for _, n := range nodes[1:] {
		b = interval{min(b.lo, n.bounds.lo), max(b.hi, n.bounds.hi), b.finite && n.bounds.finite}
	}
	return b
}

func elementBounds(n *Node) interval {
	a, b := n.Args[0].bounds, n.Args[len(n.Args)-1].bounds
	finite := a.finite && b.finite
	switch n.Fn {
	case Add:
		return interval{a.lo + b.lo, a.hi + b.hi, finite}
	case Mul:
		corners := []float64{endProduct(a.lo, b.lo), endProduct(a.lo, b.hi), endProduct(a.hi, b.lo), endProduct(a.hi, b.hi)}
		lo := slices.Min(corners)
		if n.Args[0] == n.Args[1] {
			lo = max(lo, 0)
		}
		return interval{lo, slices.Max(corners), finite}
	case Div:
		if a.lo >= 0 && b.lo >= 0 {
			return interval{0, unknown.hi, finite && b.lo > 0}
		}
	case Max:
		return interval{max(a.lo, b.lo), max(a.hi, b.hi), finite}
	case Min:
		return interval{min(a.lo, b.lo), min(a.hi, b.hi), finite}
	case Select:
		return hull(n.Args[1:])
	case Less, LessEqual, Equal:
		return interval{0, 1, true}
	case Sigmoid, sigmoidGiven:
		return interval{0, 1, finite}
	case Tanh, Sin, Cos, Erf:
		return interval{-1, 1, finite}
	case Abs, Softplus, Erfc:
		return interval{0, unknown.hi, finite}
	case Exp:
		return interval{0, unknown.hi, false}
	case Sqrt, Pow:
		if a.lo >= 0 {
			return interval{0, unknown.hi, finite && n.Is(Sqrt)}
		}
	}
	return unknown
}

// endProduct multiplies two ends of intervals, where 0·∞ is 0.
func endProduct(a, b float64) float64 { return choose(b, mulZero(a, b), 0) }
