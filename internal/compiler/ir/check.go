package ir

import (
	"errors"
	"fmt"
	"slices"
)

// Check returns an error if a node under the roots breaks an invariant: that it is what its
// operation makes of its arguments, and that tied axes have one length. It is for tests.
func Check(roots ...*Node) error {
	for _, n := range All(nil, roots...) {
		if err := n.check(); err != nil {
			return fmt.Errorf("ir: %v: %w", n.Op, err)
		}
	}
	classes := Tie(nil, roots...)
	lengths := map[Class]int{}
	for _, n := range classes.nodes {
		for k, axis := range n.Axes {
			class := classes.Of(n, k)
			if length, seen := lengths[class]; seen && length != axis.Len {
				return fmt.Errorf("ir: %v: axis %d has length %d, but is tied to one of %d", n.Op, k, axis.Len, length)
			}
			lengths[class] = axis.Len
		}
	}
	return nil
}

func (n *Node) check() error {
	arity := table[n.Op].arity
	switch {
	case n.Attrs == nil:
		return errors.New("it has no attributes")
	case (n.Op == Invalid) != (n.Attrs.Err != nil):
		return errors.New("only an invalid node holds a mistake, and each does")
	case arity != variadic && len(n.Args) != arity:
		return fmt.Errorf("it has %d arguments, not %d", len(n.Args), arity)
	case slices.ContainsFunc(n.parts(), func(part *Node) bool { return part.Err() != nil }):
		return errors.New("it is built on a mistake")
	case (n.Op == Const || n.Op == Tunable) && len(n.Attrs.Data) != n.Axes.Size():
		return fmt.Errorf("it has %d elements, but is %v", len(n.Attrs.Data), n.Axes)
	case n.Known() != nil && !n.IsConst():
		return errors.New("its value is known, but it is not constant")
	}
	again := &Node{Op: n.Op, Args: n.Args, Attrs: n.Attrs, body: n.body}
	if err := again.infer(); err != nil {
		return err
	}
	if !slices.Equal(again.Axes, n.Axes) || again.varies != n.varies || again.inside != n.inside || again.depth != n.depth {
		return errors.New("it is not what its operation makes of its arguments")
	}
	return nil
}
