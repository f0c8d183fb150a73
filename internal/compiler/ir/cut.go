package ir

import "slices"

// Cut returns the positions [from, to) of n along an axis, which must have them. It cuts
// down the arguments of each operation that maps the axis, so that only that part is
// computed, and slices the result of any other.
func Cut(n *Node, axis, from, to int) *Node {
	c := &cutter{done: map[part]*Node{}}
	return c.cut(part{n, axis, from, to})
}

type part struct {
	of             *Node
	axis, from, to int
}

type cutter struct {
	done map[part]*Node
	// These serve a [Resumer].
	endings map[part]*Node // the blocks of each recursion, by where they end
	states  []*Node
}

func (c *cutter) cut(p part) *Node {
	if done, ok := c.done[p]; ok {
		return done
	}
	n := c.fromArguments(p)
	if n == nil && c.endings != nil {
		n = c.resume(p)
	}
	if n == nil {
		n = Sliced(p.of, p.axis, p.from, p.to)
	}
	c.done[p] = n
	return n
}

// Sliced returns the Slice [from, to) of n along an axis, or a node that holds the mistake.
func Sliced(n *Node, axis, from, to int) *Node {
	sliced, err := New(Slice, &Attrs{Axis: axis, Ints: []int{from, to}}, nil, n)
	if err != nil {
		return Failed(err)
	}
	return sliced
}

// fromArguments returns nil if the part needs more than parts of the arguments.
func (c *cutter) fromArguments(p part) *Node {
	n, attrs := p.of, p.of.Attrs
	switch {
	case len(n.Args) == 0, n.Op == Scan, n.Op == ODE && p.axis > 0: // a step may mix the elements of its state
		return nil
	case n.Op == Compose:
		return c.cut(part{n.body[0], p.axis, p.from, p.to})
	case n.Op == Slice && n.Along() == p.axis:
		first, _ := n.Limits()
		return c.cut(part{n.Args[0], p.axis, first + p.from, first + p.to})
	case n.Op == Broadcast, n.Op == Reshape:
		attrs = &Attrs{Name: attrs.Name, Ints: n.Axes.Lens()}
		attrs.Ints[p.axis] = p.to - p.from
	}
	args := slices.Clone(n.Args)
	for i, arg := range n.Args {
		for k := range arg.Axes {
			flow := n.Flow(i, k)
			if flow.To == p.axis && (flow.Effect != Maps || args[i] != arg) {
				return nil
			} else if flow.To == p.axis {
				args[i] = c.cut(part{arg, k, p.from, p.to})
			}
		}
		// A stable formula takes its own arguments as the plain one did, which has been cut.
		if (n.Op == IfHuge || n.Op == IfNotFinite) && i >= 2 && len(arg.Axes) > 0 {
			args[i] = c.done[part{arg, p.axis, p.from, p.to}]
		}
	}
	want := slices.Clone(n.Axes)
	want[p.axis].Len = p.to - p.from
	cut, err := New(n.Op, attrs, n.Pos, args...)
	if err != nil || !cut.Axes.SameShape(want) {
		return nil
	}
	return cut
}
