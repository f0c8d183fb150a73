// Package naive interprets expressions of package ir, as an oracle for tests of the
// compiler. It shares no code with the compiler or its kernels: it works element by
// element with package math, finds shapes for itself, and differentiates forwards,
// with dual numbers. It is slow, and accurate only for arguments of ordinary size.
package naive

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// Eval returns the elements of an expression, row by row, and their derivatives along a
// direction. The point and the direction hold the elements of the inputs, end to end.
// It panics if the expression is not valid, or declares axes that it does not have.
func Eval(output *ir.Node, inputs []*ir.Node, point, direction []float64) []Dual {
	s := scope{outside: map[*ir.Node]array{}, inStep: map[*ir.Node]array{}}
	next := 0
	for _, input := range inputs {
		s.outside[input] = tabulate(input.Axes.Lens(), func([]int) Dual {
			next++
			return Dual{point[next-1], direction[next-1]}
		})
	}
	return s.eval(output).elements
}

// Knows reports whether the interpreter has a rule for an operation.
func Knows(op ir.Op) bool {
	return functions[op] != nil || rules[op] != nil || slices.Contains(special, op)
}

// special lists the operations that a scope binds, or whose arguments are not all evaluated.
var special = []ir.Op{ir.Input, ir.State, ir.Row, ir.Scan, ir.ODE, ir.Compose, ir.IfHuge, ir.IfNotFinite}

// scope holds the values found so far.
type scope struct{ outside, inStep map[*ir.Node]array }

func (s scope) eval(n *ir.Node) array {
	known := s.outside
	if n.InStep() {
		known = s.inStep
	}
	value, found := known[n]
	if !found {
		value = s.compute(n)
		known[n] = value
	}
	if !slices.Equal(value.shape, n.Axes.Lens()) {
		panic(fmt.Sprintf("naive: %v has the shape %v, but declares %v", n.Op, value.shape, n.Axes))
	}
	return value
}

func (s scope) compute(n *ir.Node) array {
	switch n.Op {
	case ir.Compose:
		return s.eval(n.Resolved())
	case ir.Scan:
		return s.scan(n)
	case ir.ODE:
		return s.ode(n)
	case ir.IfHuge:
		return s.fallback(n, n.Args[1], func(size float64) bool { return size > 1e7 })
	case ir.IfNotFinite:
		return s.fallback(n, n.Args[0], func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
	}
	args := make([]array, len(n.Args))
	for i, arg := range n.Args {
		args[i] = s.argument(n, arg)
	}
	switch {
	case functions[n.Op] != nil:
		return functions[n.Op].apply(args...)
	case rules[n.Op] != nil:
		return rules[n.Op](n.Attrs, args)
	}
	panic(fmt.Sprintf("naive: %s has no value", n.Name()))
}

// argument leaves out the elements of one that only lends its shape, since it need not be bound.
func (s scope) argument(n, arg *ir.Node) array {
	if !slices.Contains(n.Operands(), arg) {
		return array{shape: arg.Axes.Lens()}
	}
	return s.eval(arg)
}

func (s scope) fallback(n, watched *ir.Node, fails func(float64) bool) array {
	if !slices.ContainsFunc(s.eval(watched).values(), fails) {
		return s.eval(n.Args[0])
	}
	stable, err := n.Attrs.Go.Expand(n.Args)
	if err != nil {
		panic(err)
	}
	return s.eval(stable)
}

func (s scope) scan(n *ir.Node) array {
	initial, state, inputs, rows, step := ir.ScanParts(n.Args)
	current, steps := s.eval(initial), s.eval(inputs[0]).shape[0]
	states := array{shape: spliced(current.shape, 0, 0, steps)}
	for t := range steps {
		inner := scope{s.outside, maps.Clone(s.inStep)}
		inner.inStep[state] = current
		for i, row := range rows {
			inner.inStep[row] = s.eval(inputs[i]).part(0, t)
		}
		current = inner.eval(step)
		states.elements = append(states.elements, current.elements...)
	}
	return states
}
