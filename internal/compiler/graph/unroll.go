package graph

import (
	"fmt"
	"slices"
)

// Scan runs a step function over the rows of its inputs. The step is given as
// the node next, computed from the hole state and from one hole per input that
// stands for a row of it. The result has a row per step: the state after it.
// The step is unrolled into scalars, or compiled as it is if that counts less work.
func (g *Graph) Scan(steps int, initial, state, next *Node, inputs, rows []*Node, compile Compiler) (*Node, error) {
	if steps == 0 || state.Len == 0 {
		return g.Const(nil), nil
	}
	holes, args := []*Node{state}, []*Node{initial}
	for i, row := range rows {
		if row.Len > 0 {
			holes, args = append(holes, row), append(args, inputs[i])
		}
	}
	l := g.loopIfBetter(steps, newStep(next, holes), args, compile)
	if l == nil {
		return g.unrolledScan(steps, initial, state, next, inputs, rows)
	}
	for i := 1; i < len(args); i++ {
		args[i] = g.Transpose(args[i], steps)
	}
	if l.isShortAndLight() {
		return g.Transpose(l.repeated(g, args), state.Len), nil
	}
	return g.Transpose(l.call(g, args), state.Len), nil
}

// loopIfBetter returns nil if a step should be unrolled.
func (g *Graph) loopIfBetter(steps int, s *step, args []*Node, compile Compiler) *loop {
	switch {
	case s.has(func(r *Routine) bool { return r.Failure != nil }): // a loop would lose the cause
		return nil
	case s.has(func(r *Routine) bool { return r.unroll == nil }):
		return g.newLoop(steps, s, compile)
	}
	unrolled := s.unrolledCost()
	// A scalar state may be a linear recurrence, and a scan in an ODE's rate has to be unrolled with it.
	if s.next.Len == 1 || unrolled < 2*stepOverhead ||
		slices.ContainsFunc(g.neededBy(slices.Concat(args, s.frontier)), func(n *Node) bool { return n.Kind == Hole }) {
		return nil
	}
	if l := g.newLoop(steps, s, compile); l.stepCost() < unrolled {
		return l
	}
	return nil
}

func (g *Graph) unrolledScan(steps int, initial, state, next *Node, inputs, rows []*Node) (*Node, error) {
	holes := tabulate(state.Len, func(int) *Node { return g.NewHole(steps) })
	u := unroller{Graph: g, done: map[*Node][]*Node{state: holes}}
	placeholders := []*Node{state}
	for i, row := range rows {
		if row.Len > 0 {
			placeholders = append(placeholders, row)
			u.done[row] = tabulate(row.Len, func(j int) *Node { return g.Slice(inputs[i], j*steps, steps) })
		}
	}
	u.perStep = dependence(placeholders)
	elements := append([]*Node(nil), u.elements(next)...)
	if u.err != nil {
		return nil, u.err
	}
	return g.recur(steps, false, u.split(initial), holes, elements), nil
}

// unroller writes the small vectors and matrices of one step element by
// element. Each element becomes a node that holds its value for all steps.
type unroller struct {
	*Graph
	perStep func(*Node) bool
	done    map[*Node][]*Node
	err     error
}

func (u *unroller) split(n *Node) []*Node {
	return tabulate(n.Len, func(i int) *Node { return u.Slice(n, i, 1) })
}

func (u *unroller) elements(n *Node) []*Node {
	if u.done[n] == nil {
		if u.perStep(n) {
			u.done[n] = u.unroll(n, mapped(n.Args, u.elements))
		} else {
			u.done[n] = u.split(n)
		}
	}
	return u.done[n]
}

func (u *unroller) unroll(n *Node, args [][]*Node) []*Node {
	a, b := args[0], args[len(args)-1]
	each := func(element func(i int) *Node) []*Node { return tabulate(n.Len, element) }
	dot := func(offset, stride int) *Node {
		return u.sumOf(len(b), func(k int) *Node { return u.Mul(a[offset+k*stride], b[k]) })
	}
	switch n.Kind {
	case Elementwise:
		return each(func(i int) *Node {
			return u.Apply(n.Fn, mapped(args, func(arg []*Node) *Node { return arg[min(i, len(arg)-1)] })...)
		})
	case Broadcast:
		return each(func(int) *Node { return a[0] })
	case Slice:
		return a[n.Offset : n.Offset+n.Len]
	case Concat:
		var joined []*Node
		for _, arg := range args {
			joined = append(joined, arg...)
		}
		return joined
	case Gather:
		return each(func(i int) *Node { return a[n.Index.At[i]] })
	case Scatter:
		sums := u.split(u.Zeros(n.Len))
		for i, at := range n.Index.At {
			sums[at] = u.Add(sums[at], a[i])
		}
		return sums
	case Sum:
		return []*Node{u.sumOf(len(a), func(i int) *Node { return a[i] })}
	case Dot, MatTVec:
		return each(func(j int) *Node { return dot(j*len(b), 1) })
	case MatVec:
		return each(func(i int) *Node { return dot(i, n.Len) })
	}
	if n.Routine.unroll == nil {
		u.err = fmt.Errorf("%s cannot be used inside the step of a scan", n.Routine.Name)
		return u.split(u.Zeros(n.Len))
	}
	return n.Routine.unroll(u.Graph, args)
}
