package graph

import (
	"math"
	"slices"
)

// A Compiler makes a program of a graph's root, for the step of a loop.
type Compiler func(g *Graph, root *Node, inputs int) Subprogram

// Subprogram is a program that a routine runs.
type Subprogram struct {
	Cost float64 // of one run, in nanoseconds
	// Bind returns new memory, and a function that computes the result from the inputs.
	Bind func() (inputs, result []float64, run func())
}

// step is the step of a scan as it was written, in vectors and matrices.
type step struct {
	holes    []*Node // the state, and then a row of each input
	next     *Node   // the new state
	core     []*Node // the nodes that depend on a hole, arguments first
	frontier []*Node // the others that the core reads, unless they are fixed
}

func newStep(next *Node, holes []*Node) *step {
	s := &step{holes: holes, next: next}
	perStep, seen := dependence(holes), map[*Node]bool{}
	var visit func(*Node)
	visit = func(n *Node) {
		switch {
		case seen[n], n.Fixed(), slices.Contains(holes, n):
		case perStep(n), n.Kind == Broadcast:
			for _, arg := range n.Args {
				visit(arg)
			}
			s.core = append(s.core, n)
		default:
			s.frontier = append(s.frontier, n)
		}
		seen[n] = true
	}
	visit(next)
	return s
}

// on returns the new state on any graph, with the holes and then the frontier replaced.
// Each node of the core passes through edit, unless that is nil.
func (s *step) on(g *Graph, leaves []*Node, edit func(original, n *Node, args []*Node) *Node) *Node {
	made := map[*Node]*Node{}
	for i, n := range slices.Concat(s.holes, s.frontier) {
		made[n] = leaves[i]
	}
	of := func(n *Node) *Node {
		if made[n] == nil {
			made[n] = g.adopt(n)
		}
		return made[n]
	}
	for _, n := range s.core {
		own := *n
		if n.Index != nil {
			own.Index = g.NewIndex(n.Index.At, n.Index.Bound)
		}
		args := mapped(n.Args, of)
		made[n] = g.Remake(&own, args)
		if edit != nil {
			made[n] = edit(n, made[n], args)
		}
	}
	return of(s.next)
}

// adopt returns a fixed node of any graph as one of g.
func (g *Graph) adopt(fixed *Node) *Node {
	return g.Broadcast(g.Const(unbroadcast(fixed).Data), fixed.Len)
}

// has reports whether the step calls a routine that passes a test.
func (s *step) has(test func(*Routine) bool) bool {
	return slices.ContainsFunc(s.core, func(n *Node) bool { return n.Kind == Whole && test(n.Routine) })
}

// unrolledCost estimates the nanoseconds of one step as scalars, without unrolling it.
func (s *step) unrolledCost() float64 {
	const lane = 0.3
	inLoop, cost := dependence(s.holes[:1]), instructionCost*float64(s.next.Len)
	for _, n := range s.core {
		each := lane
		if inLoop(n) {
			each = instructionCost
		}
		cost += each * n.scalarOperations()
	}
	return cost
}

// scalarOperations counts roughly what n unrolls into. Products with a constant 0 vanish.
func (n *Node) scalarOperations() float64 {
	share := 1.0
	if n.Kind == MatVec || n.Kind == MatTVec || n.Kind == Dot || n.Kind == Whole || n.Is(Mul) {
		for _, arg := range n.Args {
			share *= arg.density()
		}
	}
	switch {
	case n.rearranges():
		return 0
	case n.Kind == Elementwise:
		return share * float64(n.Len) * max(1, 4*min(n.Fn.Cost, 2))
	case n.Kind == Whole:
		return share * float64(n.Len) * math.Sqrt(float64(n.Args[0].Len))
	}
	return share * float64(n.Args[0].Len)
}

// density returns the share of n's elements that are not known to be 0.
func (n *Node) density() float64 {
	if n.Kind != Const || n.Len == 0 {
		return 1
	}
	count := 0.0
	for _, v := range n.Data {
		count += indicator(v != 0)
	}
	return count / float64(n.Len)
}
