package ir

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// End stands for the length, as the upper limit of a Slice.
const End = math.MaxInt

// Common returns the axes on which the nodes combine element by element. A nil node
// counts as a scalar.
func Common(nodes ...*Node) (Axes, error) {
	var common Axes
	for _, n := range nodes {
		switch {
		case n == nil || len(n.Axes) == 0:
		case len(common) == 0:
			common = n.Axes
		case len(n.Axes) != len(common):
			return nil, fmt.Errorf("shapes differ: %v and %v; name their dimensions with On to combine them by name, "+
				"or repeat the smaller with ExpandRows, ExpandCols or ExpandAlong", common, n.Axes)
		case !n.Axes.SameShape(common):
			return nil, fmt.Errorf("shapes differ: %v and %v", common, n.Axes)
		}
	}
	return common, nil
}

// NeedRank returns an error unless there are from lowest to highest axes.
func (a Axes) NeedRank(lowest, highest int) error {
	if lowest <= len(a) && len(a) <= highest {
		return nil
	}
	kinds := []string{"a scalar", "a vector", "a matrix"}
	switch {
	case lowest >= len(kinds):
		return fmt.Errorf("needs %d axes, not %v", lowest, a)
	case lowest < min(highest, 2):
		return fmt.Errorf("needs %s or %s, not %v", kinds[lowest], kinds[min(highest, 2)], a)
	}
	return fmt.Errorf("needs %s, not %v", kinds[lowest], a)
}

// NeedSquare returns an error unless the axes are those of a square matrix.
func (a Axes) NeedSquare() error {
	if len(a) != 2 || a[0].Len != a[1].Len {
		return fmt.Errorf("needs a square matrix, not %v", a)
	}
	return nil
}

// needAxis returns an error unless there is an axis k, which counts from the last if negative.
func (a Axes) needAxis(k int) error {
	if k < -MaxAxes || k >= MaxAxes {
		return fmt.Errorf("%v has no axis %d", a, k)
	}
	return a.NeedRank(max(k+1, -k), MaxAxes)
}

// FromStart turns a negative position, which counts from the end, into one from the start.
func FromStart(position, length int) int {
	if position < 0 {
		return position + length
	}
	return position
}

// Along returns the axis of its first argument that n works along, counted from the first.
func (n *Node) Along() int { return FromStart(n.Attrs.Axis, len(n.Args[0].Axes)) }

// Limits returns the range of positions that a Slice keeps.
func (n *Node) Limits() (from, to int) {
	length := n.Args[0].Axes[n.Along()].Len
	from, to = n.Attrs.Ints[0], n.Attrs.Ints[1]
	if to == End {
		to = length
	}
	return FromStart(from, length), FromStart(to, length)
}

// Source returns the argument, and the axis of it, that an Arrange has as its axis k.
func (n *Node) Source(k int) (arg, axis int) {
	arg = n.Attrs.Ints[2*k]
	return arg, FromStart(n.Attrs.Ints[2*k+1], len(n.Args[arg].Axes))
}

func leafShape(n *Node) (Axes, error)     { return n.Attrs.Axes, nil }
func scalarShape(*Node) (Axes, error)     { return nil, nil }
func givenShape(n *Node) (Axes, error)    { return Unnamed(n.Attrs.Ints...), nil }
func commonShape(n *Node) (Axes, error)   { return Common(n.Args...) }
func composedShape(n *Node) (Axes, error) { return n.body[0].Axes, nil }

func renameShape(n *Node) (Axes, error) {
	x, axes := n.Args[0].Axes, slices.Clone(n.Attrs.Axes)
	if len(axes) != len(x) {
		return nil, fmt.Errorf("%d dimensions were given for %v", len(axes), x)
	}
	for k := range axes {
		axes[k].Len = x[k].Len
	}
	return axes, nil
}

func broadcastShape(n *Node) (Axes, error) { return filled(n.Args[0].Axes, Unnamed(n.Attrs.Ints...)) }
func expandShape(n *Node) (Axes, error)    { return filled(n.Args[0].Axes, n.Args[1].Axes) }

func filled(from, to Axes) (Axes, error) {
	if len(from) > 0 && !from.SameShape(to) {
		return nil, fmt.Errorf("shapes differ: %v and %v", from, to)
	}
	return to, nil
}

func arrangeShape(n *Node) (Axes, error) {
	axes, own := make(Axes, len(n.Attrs.Ints)/2), 0
	for k := range axes {
		if n.Attrs.Ints[2*k] == 0 {
			own++
		}
	}
	if err := n.Args[0].Axes.NeedRank(own, own); err != nil {
		return nil, err
	}
	for k := range axes {
		arg, axis := n.Source(k)
		if err := n.Args[arg].Axes.needAxis(n.Attrs.Ints[2*k+1]); err != nil {
			return nil, err
		}
		axes[k] = n.Args[arg].Axes[axis]
	}
	return axes, nil
}

func reshapeShape(n *Node) (Axes, error) {
	from, to := n.Args[0].Axes, Unnamed(n.Attrs.Ints...)
	if open := slices.Index(n.Attrs.Ints, -1); open >= 0 {
		to[open].Len = 1
		to[open].Len = from.Size() / max(1, to.Size())
	}
	if to.Check() == nil && to.Size() != from.Size() {
		return nil, fmt.Errorf("%v cannot become %v", from, to)
	}
	return to, nil
}

func concatShape(n *Node) (Axes, error) {
	length := 0
	for _, arg := range n.Args {
		if err := arg.Axes.NeedRank(0, 1); err != nil {
			return nil, err
		}
		length += arg.Axes.Size()
	}
	return Unnamed(length), nil
}

func stackShape(n *Node) (Axes, error) {
	column, err := Common(n.Args...)
	if len(column) > 1 {
		return nil, fmt.Errorf("needs vectors, not %v", column)
	}
	return Unnamed(column.Rows(), len(n.Args)), err
}

func atShape(n *Node) (Axes, error) {
	x := n.Args[0].Axes
	if n.Attrs.Axis != 0 {
		if err := x.needAxis(n.Attrs.Axis); err != nil {
			return nil, err
		}
	}
	first, index := n.Along(), n.Attrs.Ints
	if len(index) == 0 || first+len(index) > len(x) {
		return nil, fmt.Errorf("%d indexes were given for %v", len(index), x)
	}
	for k, position := range index {
		length := x[first+k].Len
		if position < -length || position >= length {
			return nil, fmt.Errorf("index %d is out of range for length %d", position, length)
		}
	}
	return slices.Concat(x[:first], x[first+len(index):]), nil
}

func updateShape(n *Node) (Axes, error) {
	part, err := atShape(n)
	if err == nil {
		_, err = filled(n.Args[1].Axes, part)
	}
	return n.Args[0].Axes, err
}

func sliceShape(n *Node) (Axes, error) {
	axes := slices.Clone(n.Args[0].Axes)
	if err := axes.needAxis(n.Attrs.Axis); err != nil {
		return nil, err
	}
	length := axes[n.Along()].Len
	from, to := n.Limits()
	if from < 0 || from > to || to > length {
		if n.Attrs.Ints[1] != End {
			to = n.Attrs.Ints[1]
		}
		return nil, fmt.Errorf("[%d, %d) is out of range for length %d", n.Attrs.Ints[0], to, length)
	}
	axes[n.Along()].Len = to - from
	return axes, nil
}

func gatherShape(n *Node) (Axes, error) {
	x, index := n.Args[0].Axes, n.Args[1]
	if err := x.needAxis(n.Attrs.Axis); err != nil {
		return nil, err
	}
	return slices.Concat(x[:n.Along()], index.Axes, x[n.Along()+1:]), needFixed(index)
}

func chooseShape(n *Node) (Axes, error) {
	x, index := n.Args[0].Axes, n.Args[1]
	if len(x) < 2 || !index.Axes.SameShape(x[:len(x)-1]) {
		return nil, fmt.Errorf("needs a matrix and an index for each row, not %v and %v", x, index.Axes)
	}
	return index.Axes, needFixed(index)
}

func needFixed(index *Node) error {
	switch {
	case index.InStep():
		return errors.New("the index cannot change from step to step of a scan; gather first, and make the result an input. " +
			"In an ODE, a value that changes with time is a state that gets doses")
	case index.varies:
		return errors.New("the index must be data, not something that varies")
	}
	return nil
}

func reducedShape(n *Node) (Axes, error) {
	x := n.Args[0].Axes
	if err := x.needAxis(n.Attrs.Axis); err != nil {
		return nil, err
	}
	return slices.Concat(x[:n.Along()], x[n.Along()+1:]), nil
}

func cumulativeShape(n *Node) (Axes, error) {
	return n.Args[0].Axes, n.Args[0].Axes.needAxis(n.Attrs.Axis)
}

func productShape(n *Node) (Axes, error) {
	a, b := n.Args[0].Axes, n.Args[1].Axes
	if len(a) == 0 || len(b) == 0 || a[len(a)-1].Len != b[0].Len {
		return nil, fmt.Errorf("%v cannot multiply %v", a, b)
	}
	axes := slices.Concat(a[:len(a)-1], b[1:])
	if n.naming == Strict {
		return axes, needSameName(a[len(a)-1], b[0])
	}
	return axes, nil
}

// onSquare is the rule of an operation on a square matrix whose result has the given rank.
func onSquare(rank int) func(*Node) (Axes, error) {
	return func(n *Node) (Axes, error) {
		x := n.Args[0].Axes
		return x[:min(rank, len(x))], x.NeedSquare()
	}
}

func diagShape(n *Node) (Axes, error) {
	x := n.Args[0].Axes
	return Unnamed(x.Rows(), x.Rows()), x.NeedRank(1, 1)
}

func solveShape(n *Node) (Axes, error) {
	l, b := n.Args[0].Axes, n.Args[1].Axes
	if l.NeedSquare() != nil || len(b) == 0 || b[0].Len != l[0].Len {
		return nil, fmt.Errorf("needs a square matrix and a right side with as many rows, not %v and %v", l, b)
	}
	return b, nil
}

func eigenShape(n *Node) (Axes, error) {
	x := n.Args[0].Axes
	return Unnamed(x.Rows(), x.Rows()+1), x.NeedSquare()
}

func scatterShape(n *Node) (Axes, error) {
	x, index := n.Args[0].Axes, n.Args[1].Axes
	if len(x) != 1 || len(index) != 1 || x.Size() != index.Size() {
		return nil, fmt.Errorf("needs a vector of entries and a row for each, not %v and %v", x, index)
	}
	if rows := n.Attrs.Ints[0]; rows < 0 {
		return nil, fmt.Errorf("cannot have %d rows", rows)
	}
	return Unnamed(n.Attrs.Ints...), needFixed(n.Args[1])
}

func stateShape(n *Node) (Axes, error) { return n.Args[0].Axes, nil }

func rowShape(n *Node) (Axes, error) {
	x := n.Args[0].Axes
	return x[min(1, len(x)):], x.needAxis(0)
}

// ScanParts splits the arguments of a Scan, or anything that is listed as they are.
func ScanParts[T any](args []T) (initial, state T, inputs, rows []T, step T) {
	count := (len(args) - 3) / 2
	return args[0], args[1], args[2 : 2+count], args[2+count : 2+2*count], args[len(args)-1]
}

func scanShape(n *Node) (Axes, error) {
	initial, _, inputs, _, step := ScanParts(n.Args)
	for _, input := range inputs {
		if input.Axes.Rows() != inputs[0].Axes.Rows() {
			return nil, fmt.Errorf("the inputs differ in length: %v and %v", inputs[0].Axes, input.Axes)
		}
	}
	if !step.Axes.SameShape(initial.Axes) {
		return nil, fmt.Errorf("the step returns %v, but the state is %v", step.Axes, initial.Axes)
	}
	return slices.Concat(inputs[0].Axes[:1], initial.Axes), nil
}

func markovShape(n *Node) (Axes, error) {
	initial, transition, emission := n.Args[0].Axes, n.Args[1].Axes, n.Args[2].Axes
	k := initial.Rows()
	if len(initial) != 1 || k == 0 || !transition.SameShape(Unnamed(k, k)) || !emission.SameShape(Unnamed(emission.Rows(), k)) {
		return nil, fmt.Errorf("needs a vector of K, a K×K matrix and a matrix of K columns, not %v, %v and %v",
			initial, transition, emission)
	}
	if n.Op == MarkovLogSum {
		return nil, nil
	}
	return emission, nil
}

func fallbackShape(n *Node) (Axes, error) {
	plain, size := n.Args[0], n.Args[1]
	axes, err := Common(size, plain)
	if err == nil && !axes.SameShape(plain.Axes) {
		err = errors.New("the size must be a scalar, or have the shape of the formula")
	}
	return plain.Axes, err
}
