package graph

import (
	"cmp"
	"slices"
)

// adjoint collects what the users of one node contribute to its adjoint.
type adjoint struct {
	whole  *Node
	pieces []piece
	// used is set once some user needs every element. Until then zeros in the
	// adjoint may stand for values that were thrown away, NaN among them.
	used bool
}

// piece is a contribution to part of an adjoint: at index, or else from offset on.
type piece struct {
	value  *Node
	offset int
	index  *Index
	masked bool
}

type sweep struct {
	*Graph
	active   []bool // by ID: depends on a variable
	certain  []bool // by ID: reaches the output without being chosen
	adjoints []adjoint
	pinned   []bool // by ID: has pinned elements, whose derivatives are to be dropped
}

// Gradient returns the derivative of a scalar with respect to a vector x. Unless
// the graph is stable, it may be NaN because of an element that was thrown away or
// that x cannot move.
func (g *Graph) Gradient(output, x *Node) *Node {
	return g.Check("differentiating", g.reverseSweep(output, x), x.Len)
}

func (g *Graph) reverseSweep(output, x *Node) *Node {
	live := g.Live(output, x)
	size := len(g.nodes)
	s := sweep{g, make([]bool, size), make([]bool, size), make([]adjoint, size), make([]bool, size)}
	g.variable, g.pinned = x, map[*Node]*Node{}
	for _, n := range live {
		s.active[n.ID] = n == x || slices.ContainsFunc(n.Args, func(arg *Node) bool { return s.active[arg.ID] })
		s.pinned[n.ID] = s.active[n.ID] && (g.Stable || s.singular(n)) && g.hasPins(n)
	}
	s.add(output, g.Scalar(1), false)
	s.certain[output.ID] = true
	for _, n := range slices.Backward(live) {
		if s.certain[n.ID] && !discards(n.Fn) && (n.Routine == nil || !n.Routine.discards) {
			for _, arg := range n.Args {
				s.certain[arg.ID] = true
			}
		}
		total, masked := s.finish(n)
		if total != nil && n == x {
			return total
		} else if total != nil {
			s.pull(n, total, masked)
		}
	}
	return g.Zeros(x.Len)
}

// singular reports whether n plainly has an infinite value or slope where it is
// pinned: it takes a root, log or reciprocal of a pinned 0, or comes from that or from
// infinite data. Rarer cases are left to the stable fallback.
func (s *sweep) singular(n *Node) bool {
	switch {
	case slices.ContainsFunc(n.Args, func(arg *Node) bool { return s.pinned[arg.ID] || arg.Fixed() && !arg.bounds.finite }):
		return n.Kind != Whole
	case n.Is(Sqrt), n.Is(Log), n.Is(Pow):
		return s.pinnedAtZero(n.Args[0])
	case n.Is(Div):
		return s.pinnedAtZero(n.Args[1])
	}
	return false
}

// add contributes to the adjoint of n. A scalar that was repeated gets the sum.
func (s *sweep) add(n, contribution *Node, masked bool) {
	if contribution == nil || !s.active[n.ID] || unbroadcast(contribution).Equals(0) {
		return
	}
	if n.Len == 1 {
		contribution = s.Sum(contribution)
	}
	a := &s.adjoints[n.ID]
	if a.whole != nil {
		contribution = s.Add(a.whole, contribution)
	}
	a.whole, a.used = s.Broadcast(contribution, n.Len), a.used || !masked
}

func (s *sweep) addPiece(n *Node, p piece) {
	s.adjoints[n.ID].pieces = append(s.adjoints[n.ID].pieces, p)
}

// finish returns the complete adjoint of n, or nil if it is zero.
func (s *sweep) finish(n *Node) (total *Node, masked bool) {
	a := &s.adjoints[n.ID]
	if len(a.pieces) > 0 {
		assembled, masked := s.assemble(s.interleave(a.pieces), n.Len)
		s.add(n, assembled, masked)
	}
	return a.whole, !a.used
}

// interleave replaces the pieces that have an index by one gather, if together they fill a range.
func (s *sweep) interleave(pieces []piece) []piece {
	var values []*Node
	var at []int32
	for _, p := range pieces {
		if p.index != nil {
			values = append(values, p.value)
			at = append(at, p.index.At...)
		}
	}
	if len(values) < 2 {
		return pieces
	}
	from, inverse := invert(at)
	if inverse == nil {
		return pieces
	}
	whole := piece{value: s.Gather(s.Concat(values...), s.NewIndex(inverse, len(at))), offset: from, masked: true}
	return append(slices.DeleteFunc(pieces, func(p piece) bool { return p.index != nil }), whole)
}

// assemble adds pieces up in time proportional to their total length.
func (s *sweep) assemble(pieces []piece, length int) (total *Node, masked bool) {
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(a.offset, b.offset) })
	cuts, covered := []int{0, length}, 0
	for _, p := range pieces {
		if p.index == nil {
			cuts = append(cuts, p.offset, p.offset+p.value.Len)
		}
		if p.index == nil && !p.masked && p.offset <= covered {
			covered = max(covered, p.offset+p.value.Len)
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)

	// Pieces are added stretch by stretch between the cuts. Those that would
	// shatter into many stretches are scattered instead.
	const mostStretches = 8
	stretches := tabulate(len(cuts)-1, func(i int) *Node { return s.Zeros(cuts[i+1] - cuts[i]) })
	var scattered []*Node
	var at []int32
	for _, p := range pieces {
		first, _ := slices.BinarySearch(cuts, p.offset)
		end, _ := slices.BinarySearch(cuts, p.offset+p.value.Len)
		switch {
		case p.index != nil:
			scattered, at = append(scattered, p.value), append(at, p.index.At...)
		case end-first > mostStretches:
			scattered = append(scattered, p.value)
			at = append(at, tabulate(p.value.Len, func(i int) int32 { return int32(p.offset + i) })...)
		default:
			for i := first; i < end; i++ {
				stretches[i] = s.Add(stretches[i], s.Slice(p.value, cuts[i]-p.offset, stretches[i].Len))
			}
		}
	}
	return s.Add(s.Concat(stretches...), s.Scatter(s.Concat(scattered...), s.NewIndex(at, length))), covered < length
}

// pull passes the adjoint of n on to its arguments.
func (s *sweep) pull(n, total *Node, masked bool) {
	a, b := n.Args[0], n.Args[len(n.Args)-1]
	moving := func(derivative *Node) *Node {
		if s.pinned[n.ID] {
			return s.withoutPinned(n, derivative)
		}
		return derivative
	}
	if a == b && (n.Is(Mul) || n.Kind == Dot) {
		s.add(a, s.Scale(2, moving(s.chain(total, a, masked))), masked)
		return
	}
	if n.Kind == MatVec || n.Kind == MatTVec || n.Kind == Whole {
		total = moving(total)
	}
	if nanSafe := maskedPullback(n); s.Stable && nanSafe != nil && (masked || s.pinned[n.ID]) {
		for i, contribution := range nanSafe(s.Graph, n, total) {
			s.add(n.Args[i], contribution, masked)
		}
		return
	}
	switch n.Kind {
	case Elementwise:
		for i, arg := range n.Args {
			if s.active[arg.ID] {
				s.add(arg, moving(s.through(n.Fn, n.Args, n, i, total, masked)), masked || discards(n.Fn))
			}
		}
	case Broadcast:
		s.add(a, total, masked)
	case Sum:
		s.add(a, moving(total), masked)
	case Dot:
		s.add(a, moving(s.chain(total, b, masked)), masked)
		s.add(b, moving(s.chain(total, a, masked)), masked)
	case Slice:
		s.addPiece(a, piece{value: total, offset: n.Offset, masked: masked})
	case Concat:
		offset := 0
		for _, arg := range n.Args {
			if s.active[arg.ID] {
				s.add(arg, s.Slice(total, offset, arg.Len), masked)
			}
			offset += arg.Len
		}
	case Gather:
		if 4*n.Len < a.Len || n.Index.strides() {
			s.addPiece(a, piece{value: total, index: n.Index})
		} else {
			s.add(a, s.Scatter(total, n.Index), masked || !n.Index.covers)
		}
	case Scatter:
		s.add(a, s.Gather(moving(total), n.Index), masked)
	case MatVec:
		s.add(b, s.ifUsed(n, total, s.MatTVec(a, total, b.Len)), masked)
		if s.active[a.ID] {
			s.add(a, s.ifUsed(n, total, s.MatMul(total, b, n.Len, 1, b.Len)), masked)
		}
	case MatTVec:
		s.add(b, s.ifUsed(n, total, s.MatVec(a, total, b.Len)), masked)
		if s.active[a.ID] {
			s.add(a, s.ifUsed(n, total, s.MatMul(b, total, b.Len, 1, n.Len)), masked)
		}
	default:
		for i, contribution := range s.pullWhole(n, total) {
			s.add(n.Args[i], s.ifUsed(n, total, contribution), masked || n.Routine != nil && n.Routine.discards)
		}
	}
}

func (s *sweep) pullWhole(n, total *Node) []*Node {
	if n.Routine == nil || n.Routine.Pullback == nil {
		return slices.Repeat([]*Node{s.noDerivative(n.name())}, len(n.Args))
	}
	return n.Routine.Pullback(s.Graph, n, total)
}

// ifUsed drops a contribution from an operation on whole arrays, NaN included,
// when a choice has passed over all of its result.
func (s *sweep) ifUsed(n, total, contribution *Node) *Node {
	if contribution == nil || s.certain[n.ID] || n.Kind != Whole && hull(n.Args).finite {
		return contribution
	}
	return s.Apply(Select, s.Sum(s.Apply(Abs, total)), contribution, s.Scalar(0))
}
