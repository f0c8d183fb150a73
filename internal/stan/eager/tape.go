package eager

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// tape lists the tracked cells in the order of their making. A reference is a position in it.
type tape struct {
	numbers  []float64
	adjoints []float64
	edges    []edge
	wholes   []whole
	operands []value.Cell // of the wholes
}

// edge is the partial derivative of one scalar result by one argument.
type edge struct {
	result, arg int32
	partial     float64
}

// whole is an operation on containers, which is differentiated by its kernel on the way back.
type whole struct {
	kernel       *kernel
	edges        int // that came before it
	result       int
	operands, to int
}

func (t *tape) reset() {
	*t = tape{t.numbers[:0], t.adjoints[:0], t.edges[:0], t.wholes[:0], t.operands[:0]}
}

func (t *tape) push(number float64) value.Cell {
	t.numbers = append(t.numbers, number)
	return value.Reference(uint64(len(t.numbers) - 1))
}

// link notes a partial derivative of the cell that is pushed next.
func (t *tape) link(arg value.Cell, partial float64) {
	if !value.IsKnown(arg) {
		t.edges = append(t.edges, edge{int32(len(t.numbers)), int32(value.Address(arg)), partial})
	}
}

// arithmetic tapes the operations that are too cheap for a kernel.
func (t *tape) arithmetic(op *value.Op, cells []value.Cell, x []float64) (result value.Cell, ok bool) {
	var first, second float64
	switch op {
	case value.Add:
		first, second = 1, 1
	case value.Sub:
		first, second = 1, -1
	case value.Mul:
		first, second = x[1], x[0]
	case value.Div:
		first, second = 1/x[1], -x[0]/x[1]/x[1]
	default:
		return 0, false
	}
	t.link(cells[0], first)
	t.link(cells[1], second)
	return t.push(op.Exact(x)), true
}

// pushWhole replaces the numbers of a result by tracked cells.
func (t *tape) pushWhole(k *kernel, args []value.Value, result []value.Cell) {
	w := whole{kernel: k, edges: len(t.edges), result: len(t.numbers), operands: len(t.operands)}
	for i, arg := range args {
		if !k.op.Knows(i) {
			t.operands = append(t.operands, arg.Cells...)
		}
	}
	w.to = len(t.operands)
	t.wholes = append(t.wholes, w)
	for i, number := range result {
		result[i] = t.push(number)
	}
}

// Track returns cells for the numbers by which a gradient is wanted. Call it first after [Machine.Reset].
func (m *Machine) Track(numbers []float64) []value.Cell {
	cells := make([]value.Cell, len(numbers))
	for i, number := range numbers {
		cells[i] = m.tape.push(number)
	}
	return cells
}

// Pullback stores the gradient of Σ weights·outputs by the numbers that were given to [Machine.Track].
func (m *Machine) Pullback(gradient []float64, outputs []value.Cell, weights []float64) {
	t := &m.tape
	t.adjoints = append(t.adjoints[:0], make([]float64, len(t.numbers))...)
	for i, c := range outputs {
		t.add(c, weights[i])
	}
	edges := t.edges
	for _, w := range slices.Backward(t.wholes) {
		t.sweep(edges[w.edges:])
		edges = edges[:w.edges]
		m.pullWhole(w)
	}
	t.sweep(edges)
	copy(gradient, t.adjoints)
}

func (t *tape) add(c value.Cell, adjoint float64) {
	if !value.IsKnown(c) {
		t.adjoints[value.Address(c)] += adjoint
	}
}

func (t *tape) sweep(edges []edge) {
	for _, e := range slices.Backward(edges) {
		if adjoint := t.adjoints[e.result]; adjoint != 0 { // an unused result may have an infinite slope
			t.adjoints[e.arg] += adjoint * e.partial
		}
	}
}

func (m *Machine) pullWhole(w whole) {
	t, k := &m.tape, w.kernel
	adjoint := t.adjoints[w.result : w.result+value.Size(k.shape)]
	if !slices.ContainsFunc(adjoint, func(a float64) bool { return a != 0 }) {
		return
	}
	operands := t.operands[w.operands:w.to]
	k.point = k.point[:0]
	for _, c := range operands {
		k.point = append(k.point, m.Number(c))
	}
	k.point = append(k.point, adjoint...)
	k.pullback()
	for i, c := range operands {
		t.add(c, k.gradient[i])
	}
}
