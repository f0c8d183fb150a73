package ir

import "slices"

// A Resumer cuts consecutive blocks of rows as [Cut] does, but a scan or running sum goes on
// from its state at the start of the block.
type Resumer struct{ cutter }

// NewResumer returns one that has cut nothing.
func NewResumer() *Resumer {
	return &Resumer{cutter{done: map[part]*Node{}, endings: map[part]*Node{}}}
}

// Rows returns rows [from, to) of n, and the states that they start from. Those read
// only earlier rows, and the states that come before them.
func (r *Resumer) Rows(n *Node, from, to int) (cut *Node, states []*Node) {
	r.states = nil
	cut = r.cut(part{n, 0, from, to})
	return cut, r.states
}

// resume returns nil unless p is a part of a recursion, or of a lag of one.
func (c *cutter) resume(p part) *Node {
	n := p.of
	var resumed *Node
	var err error
	switch {
	case p.axis > 0:
	case n.Op == Concat:
		last := n.Args[len(n.Args)-1]
		if before := n.Axes.Size() - last.Axes.Size(); len(last.Axes) == 1 && p.from >= before {
			return c.cut(part{last, 0, p.from - before, p.to - before})
		}
	case p.from == 0:
	case n.Op == Scan:
		args := slices.Clone(n.Args)
		_, _, inputs, _, _ := ScanParts(args)
		for i, input := range inputs {
			inputs[i] = c.cut(part{input, 0, p.from, p.to})
		}
		args[0] = c.stateBefore(p)
		resumed, err = New(Scan, n.Attrs, n.Pos, args...)
	case n.Op == CumSum && len(n.Axes) == 1:
		if resumed, err = New(CumSum, n.Attrs, n.Pos, c.cut(part{n.Args[0], 0, p.from, p.to})); err == nil {
			resumed, err = New(Add, nil, n.Pos, resumed, c.stateBefore(p))
		}
	}
	if err != nil {
		return nil
	}
	c.endings[part{of: n, to: p.to}] = resumed
	return resumed
}

func (c *cutter) stateBefore(p part) *Node {
	earlier, last := p.of, p.from-1
	if block := c.endings[part{of: p.of, to: p.from}]; block != nil {
		earlier, last = block, block.Axes.Rows()-1
	}
	state, err := New(At, &Attrs{Ints: []int{last}}, nil, earlier)
	if err != nil {
		return Failed(err)
	}
	c.states = append(c.states, state)
	return state
}
