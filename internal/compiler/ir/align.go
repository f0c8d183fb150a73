package ir

import (
	"errors"
	"fmt"
	"slices"
)

var errCrossed = errors.New("one value pairs dimensions of different names by position, as their lengths are equal; " +
	"say which dimensions its parts are on, with On")

// Align transposes and repeats values so that axes of one name are in one place, as
// elementwise operations need. The last kept[i] axes of value i stay last, and a value with
// no others is left as it is. kept may be nil.
//
// Values of one shape already pair by position, unless one is Strict. So do those that have
// an axis without a name, or two of one name; the others are fitted to such a value. The
// decision is written into the nodes that Align returns, so it holds for data of any length.
func Align(values []*Node, kept []int) ([]*Node, error) {
	a := alignment{values: values, kept: kept}
	if !a.isNeeded() {
		return values, nil
	}
	if a.has(Crossed) && a.has(Strict) {
		return nil, errCrossed
	}
	if err := a.collect(); err != nil {
		return nil, err
	}
	aligned := slices.Clone(values)
	for i := range values {
		var err error
		aligned[i], err = a.arranged(i)
		if err != nil {
			return nil, err
		}
	}
	if !a.has(Strict) {
		return aligned, nil
	}
	a.values = aligned
	for i := range aligned {
		for j := range i {
			if err := NeedPaired(a.leading(j), a.leading(i)); err != nil {
				return nil, err
			}
		}
	}
	return aligned, nil
}

type alignment struct {
	values  []*Node
	kept    []int
	axes    Axes  // that the values are to have
	sources []int // for each, a value that has it and its position there
}

// leading returns the axes of value i that are to be aligned.
func (a *alignment) leading(i int) Axes {
	axes := a.values[i].Axes
	if a.kept == nil {
		return axes
	}
	return axes[:max(0, len(axes)-a.kept[i])]
}

func (a *alignment) has(naming Naming) bool {
	return slices.ContainsFunc(a.values, func(n *Node) bool { return n.naming == naming })
}

func (a *alignment) isNeeded() bool {
	if slices.ContainsFunc(a.values, func(n *Node) bool { return n.Err() != nil }) {
		return false
	}
	var first Axes
	named, differ := false, false
	for i := range a.values {
		axes := a.leading(i)
		if len(first) == 0 {
			first = axes
		}
		named = named || axes.HasNames()
		differ = differ || len(axes) > 0 && !axes.SameShape(first)
	}
	return named && (differ || a.has(Strict))
}

// isLabelled reports whether each axis has a name of its own.
func (a Axes) isLabelled() bool {
	for k, axis := range a {
		if axis.Name == "" || a.Index(axis.Name) != k {
			return false
		}
	}
	return true
}

// collect finds the axes: those of a value that has them all, or else each as it first appears.
func (a *alignment) collect() error {
	host := -1
	for i := range a.values {
		if !a.leading(i).isLabelled() && (host < 0 || len(a.leading(i)) > len(a.leading(host))) {
			host = i
		}
	}
	if host >= 0 {
		a.take(host)
		return nil
	}
	for i := range a.values {
		for k, axis := range a.leading(i) {
			at := a.axes.Index(axis.Name)
			if at < 0 {
				a.axes = append(a.axes, axis)
				a.sources = append(a.sources, i, k)
			} else if a.axes[at].Len != axis.Len {
				return fmt.Errorf("the dimension %q has %d elements in one value and %d in another", axis.Name, a.axes[at].Len, axis.Len)
			}
		}
	}
	for i := range slices.Backward(a.values) {
		if len(a.leading(i)) == len(a.axes) {
			a.take(i)
		}
	}
	return a.axes.Check()
}

func (a *alignment) take(i int) {
	a.axes, a.sources = a.leading(i), nil
	for k := range a.axes {
		a.sources = append(a.sources, i, k)
	}
}

// arranged returns value i on the axes. One whose names do not place it is left to pair by position.
func (a *alignment) arranged(i int) (*Node, error) {
	value, own := a.values[i], a.leading(i)
	placed := own.isLabelled() && !slices.ContainsFunc(own, func(axis Axis) bool { return !a.axes.hasOne(axis.Name) })
	if len(own) == 0 || !placed || slices.Equal(own, a.axes) {
		return value, nil
	}
	args := []*Node{value}
	var sources []int
	for k, axis := range a.axes {
		if at := own.Index(axis.Name); at >= 0 {
			sources = append(sources, 0, at)
		} else {
			sources = append(sources, len(args), a.sources[2*k+1])
			args = append(args, a.values[a.sources[2*k]])
		}
	}
	for k := len(own); k < len(value.Axes); k++ {
		sources = append(sources, 0, k)
	}
	return New(Arrange, &Attrs{Ints: sources, Naming: Strict}, nil, args...)
}

func (a Axes) hasOne(name string) bool {
	at := a.Index(name)
	return at >= 0 && a[at+1:].Index(name) < 0
}

// Reordered returns n transposed into the order of the given axes, if it has those
// names and no others, and otherwise as it is.
func (n *Node) Reordered(order Axes) *Node {
	if len(n.Axes) != len(order) || slices.Equal(n.Axes, order) || !order.isLabelled() {
		return n
	}
	var sources []int
	for _, axis := range order {
		at := n.Axes.Index(axis.Name)
		if at < 0 {
			return n
		}
		sources = append(sources, 0, at)
	}
	reordered, err := New(Arrange, &Attrs{Ints: sources, Naming: Strict}, nil, n)
	if err != nil {
		return Failed(err)
	}
	return reordered
}

// NeedPaired returns an error if pairing axes by position would cross their names.
func NeedPaired(a, b Axes) error {
	if !a.SameShape(b) {
		return nil // a difference of shapes is the operation's to report
	}
	for k := range a {
		if err := needSameName(a[k], b[k]); err != nil {
			return err
		}
	}
	return NeedInPlace(a, b)
}

// NeedInPlace returns an error if values of one shape both have a dimension, but never at one position.
func NeedInPlace(a, b Axes) error {
	if !a.SameShape(b) {
		return nil
	}
	for _, axis := range a {
		met := axis.Name == "" || b.Index(axis.Name) < 0
		for k := range a {
			met = met || a[k].Name == axis.Name && b[k].Name == axis.Name
		}
		if !met {
			return fmt.Errorf("the dimension %q is in different places in values on %q and %q; "+
				"put them in one order with Transpose, or name every axis with On", axis.Name, a.Names(), b.Names())
		}
	}
	return nil
}

func needSameName(a, b Axis) error {
	if a.Name != "" && b.Name != "" && a.Name != b.Name {
		return fmt.Errorf("the dimension %q would be paired with %q; if they are the same, say so with On", a.Name, b.Name)
	}
	return nil
}
