// Package lower turns expressions of package ir into the flat vectors of package graph.
//
// A value's elements are laid out with its first axis varying fastest, so a matrix is
// stored by columns. Inputs and results cross the boundary row by row.
package lower

import (
	"errors"
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// Lowering lowers expressions onto one graph, each node once.
type Lowering struct {
	*graph.Graph
	Point    *graph.Node      // the elements of the inputs, end to end
	Tunables map[*ir.Node]int // where each starts among the slots
	Slots    int              // elements of inputs and tunables
	Err      error            // the first failure
	// ValuesOnly promises that no gradient will be taken.
	ValuesOnly bool

	Excess     *graph.Node // how far the sizes given to plain formulas are over Huge
	Overflows  bool        // a plain formula may overflow
	NoGradient string      // an operation that was used and has no gradient

	lowered   ir.Memo[*graph.Node]
	edited    ir.Memo[edited]
	functions map[*ir.Funcs]*graph.Function
	routines  map[*ir.Funcs]*graph.Routine
}

// New returns a lowering onto g for expressions of the given inputs.
func New(g *graph.Graph, inputs []*ir.Node) *Lowering {
	l := &Lowering{Graph: g, Excess: g.Scalar(0), Tunables: map[*ir.Node]int{}}
	for _, input := range inputs {
		if input.Err() != nil {
			l.fail(input.Err())
			return l
		}
		l.Slots += input.Axes.Size()
	}
	if l.Slots > ir.MaxElements {
		l.fail(fmt.Errorf("the inputs have %d elements, over the limit of %d", l.Slots, ir.MaxElements))
		return l
	}
	l.Point = l.Input(0, l.Slots)
	offset := 0
	for i, input := range inputs {
		switch {
		case input.Op != ir.Input:
			l.fail(fmt.Errorf("input %d was not made by Input", i))
		case l.lowered.Get(input) != nil:
			l.fail(fmt.Errorf("input %q is given twice", input.Attrs.Name))
		default:
			l.lowered.Set(input, l.fromRows(l.Slice(l.Point, offset, input.Axes.Size()), input.Axes))
			offset += input.Axes.Size()
		}
	}
	return l
}

// fail keeps the first error, and returns a node to unwind with.
func (l *Lowering) fail(err error) *graph.Node {
	if l.Err == nil {
		l.Err = err
	}
	return l.Const(nil)
}

// Lower returns the graph's node for n. It means nothing if Err is set afterwards.
func (l *Lowering) Lower(n *ir.Node) *graph.Node {
	if n.Err() != nil {
		return l.fail(n.Err())
	}
	ir.Walk(n, l.enter, l.visit)
	if l.Err != nil {
		return l.Const(nil)
	}
	return l.value(n)
}

// ByRows is like Lower, but lays the elements out row by row.
func (l *Lowering) ByRows(n *ir.Node) *graph.Node {
	x := l.Lower(n)
	if l.Err != nil {
		return x
	}
	return l.toRows(x, n.Axes)
}

// enter returns what must be lowered before n, unless n has been.
func (l *Lowering) enter(n *ir.Node) ([]*ir.Node, bool) {
	resolved := n.Resolved()
	switch {
	case l.Err != nil, l.isDone(resolved):
		return nil, false
	case isSmallPart(n) && n.Args[0].Resolved().Known() != nil:
		return nil, true
	}
	if x, _ := spliced(n); x != nil {
		return []*ir.Node{x, n.Args[1]}, true
	}
	return n.Operands(), true
}

func (l *Lowering) isDone(n *ir.Node) bool {
	if isEdit(n) {
		return l.edited.Get(n).base != nil
	}
	return len(n.Known()) == 1 || l.lowered.Get(n) != nil
}

func (l *Lowering) visit(n *ir.Node) {
	switch {
	case l.Err != nil, n.Op == ir.Compose:
	case isEdit(n):
		l.update(n)
	case n.Op == ir.At && isEdit(n.Args[0].Resolved()) && n.Along() == 0:
		l.keep(n, l.readEdited(n))
	case isSmallPart(n):
		l.keep(n, l.copyPart(n))
	default:
		args := make([]*graph.Node, len(n.Operands()))
		for i, operand := range n.Operands() {
			args[i] = l.value(operand)
		}
		l.keep(n, l.apply(n, args))
	}
}

// keep records a result. A constant scalar is kept on its node, so that a Go loop that
// evaluates each of a chain of them does not compute the chain each time.
func (l *Lowering) keep(n *ir.Node, result *graph.Node) {
	if result.Kind == graph.Const && result.Len == 1 && n.IsConst() {
		n.Remember(result.Data)
	} else {
		l.lowered.Set(n, result)
	}
}

// value returns the result for a node that has been walked.
func (l *Lowering) value(n *ir.Node) *graph.Node {
	n = n.Resolved()
	if known := n.Known(); len(known) == 1 {
		return l.Broadcast(l.Const(known), n.Axes.Size())
	}
	result := l.lowered.Get(n)
	if result == nil {
		result = l.assemble(l.edited.Get(n))
		l.lowered.Set(n, result)
	}
	return result
}

// Elements returns those of a constant, as [ir.Node.Known] does. They must not be changed.
func Elements(n *ir.Node) ([]float64, error) {
	if n.Err() != nil {
		return nil, n.Err()
	}
	if known := n.Resolved().Known(); known != nil {
		return known, nil
	}
	l := New(graph.New(), nil)
	result := l.Lower(n)
	if l.Err != nil {
		return nil, l.Err
	}
	if !result.Fixed() {
		return nil, errors.New("the expression is not constant")
	}
	return distinct(result), nil
}

// distinct returns the elements of a fixed node, or just one if all are equal.
func distinct(x *graph.Node) []float64 {
	if x.Kind == graph.Broadcast {
		return x.Args[0].Data
	}
	return x.Data
}
