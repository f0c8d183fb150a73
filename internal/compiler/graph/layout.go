package graph

import "slices"

// Index is a list of positions in a vector of length Bound. Equal lists of one
// graph are the same Index.
type Index struct {
	At    []int32
	Bound int

	hash       uint64
	covers     bool // every position occurs
	contiguous bool // the positions rise by one
}

// NewIndex returns the index with the given positions, which it keeps.
func (g *Graph) NewIndex(at []int32, bound int) *Index {
	hash := Mix(uint64(len(at)), uint64(bound))
	for i := 0; i < len(at); i += sampleStride(len(at)) {
		hash = Mix(hash, uint64(at[i]))
	}
	for _, index := range g.indexes[hash] {
		if index.Bound == bound && slices.Equal(index.At, at) {
			return index
		}
	}
	index := &Index{At: at, Bound: bound, hash: hash, contiguous: true}
	for i := 1; i < len(at) && index.contiguous; i++ {
		index.contiguous = at[i] == at[i-1]+1
	}
	if len(at) >= bound {
		seen := make([]bool, bound)
		for _, position := range at {
			seen[position] = true
		}
		index.covers = !slices.Contains(seen, false)
	}
	g.indexes[hash] = append(g.indexes[hash], index)
	return index
}

func (x *Index) permutes() bool { return x.covers && len(x.At) == x.Bound }

// invert returns the permutation that sorts some positions, if they are each position of a
// range once, and where that range starts.
func invert(positions []int32) (from int, inverse []int32) {
	from = int(slices.Min(positions))
	if int(slices.Max(positions))-from+1 != len(positions) {
		return 0, nil
	}
	inverse = slices.Repeat([]int32{-1}, len(positions))
	for i, at := range positions {
		inverse[int(at)-from] = int32(i)
	}
	if slices.Contains(inverse, -1) {
		return 0, nil
	}
	return from, inverse
}

// strides reports whether the positions rise at an even pace, as those of interleaved vectors do.
func (x *Index) strides() bool {
	for i := 1; i < len(x.At); i++ {
		if pace := x.At[i] - x.At[i-1]; pace < 2 || pace != x.At[1]-x.At[0] {
			return false
		}
	}
	return true
}

// rearranges reports whether each element of n is an element of an argument.
func (n *Node) rearranges() bool {
	return n.Kind == Broadcast || n.Kind == Slice || n.Kind == Concat || n.Kind == Gather
}

// everyElement reports whether a test holds for the nodes that n's elements are
// taken from. It looks through a few rearrangements only.
func (n *Node) everyElement(depth int, holds func(*Node) bool) bool {
	if n.rearranges() && depth > 0 {
		return !slices.ContainsFunc(n.Args, func(arg *Node) bool { return !arg.everyElement(depth-1, holds) })
	}
	return holds(n)
}

// isAll reports whether each element of n is a value of fn.
func (n *Node) isAll(fn *Function) bool {
	return n.everyElement(3, func(source *Node) bool { return source.Is(fn) })
}

// Pick returns the vector whose element i is x[at(i)].
func (g *Graph) Pick(x *Node, length int, at func(i int) int) *Node {
	return g.Gather(x, g.NewIndex(tabulate(length, func(i int) int32 { return int32(at(i)) }), x.Len))
}

// Broadcast repeats a scalar. It returns a vector of that length as it is.
func (g *Graph) Broadcast(x *Node, length int) *Node {
	if x.Len == length {
		return x
	}
	return g.intern(Node{Kind: Broadcast, Args: []*Node{x}, Len: length})
}

// Zeros returns a vector of zeros.
func (g *Graph) Zeros(length int) *Node { return g.Broadcast(g.Scalar(0), length) }

// Slice returns x[offset : offset+length].
func (g *Graph) Slice(x *Node, offset, length int) *Node {
	switch {
	case length == x.Len:
		return x
	case length == 0:
		return g.Const(nil)
	case x.Kind == Broadcast:
		return g.Broadcast(x.Args[0], length)
	case x.Kind == Slice:
		return g.Slice(x.Args[0], x.Offset+offset, length)
	case x.Kind == Gather:
		return g.Gather(x.Args[0], g.NewIndex(x.Index.At[offset:offset+length], x.Index.Bound))
	case x.Kind == Concat && len(x.Args) == x.Len && length == 1:
		return x.Args[offset]
	case x.Kind == Concat && len(x.Args) <= 64:
		within := offset
		for _, part := range x.Args {
			if within >= 0 && within+length <= part.Len {
				return g.Slice(part, within, length)
			}
			within -= part.Len
		}
	}
	return g.intern(Node{Kind: Slice, Args: []*Node{x}, Offset: offset, Len: length})
}

// element returns element i of a vector, or a scalar as it is.
func (g *Graph) element(x *Node, i int) *Node { return g.Slice(x, min(i, x.Len-1), 1) }

// Concat joins vectors end to end.
func (g *Graph) Concat(parts ...*Node) *Node {
	var joined []*Node
	length := 0
	for len(parts) > 0 {
		part, count := g.leadingRun(parts)
		if part.Len > 0 {
			joined = append(joined, part)
		}
		length += part.Len
		parts = parts[count:]
	}
	if len(joined) == 1 {
		return joined[0]
	}
	if gathered := g.gatherPieces(joined); gathered != nil {
		return gathered
	}
	return g.intern(Node{Kind: Concat, Args: joined, Len: length})
}

// leadingRun returns the first count parts as one, if they are slices that adjoin.
func (g *Graph) leadingRun(parts []*Node) (run *Node, count int) {
	first, last := parts[0], parts[0]
	for count = 1; count < len(parts); count++ {
		if adjoins(last, parts[count]) {
			last = parts[count]
		} else if parts[count].Len > 0 {
			break
		}
	}
	if first == last {
		return first, count
	}
	return g.Slice(first.Args[0], first.Offset, last.Offset+last.Len-first.Offset), count
}

func adjoins(a, b *Node) bool {
	return a.Kind == Slice && b.Kind == Slice && a.Args[0] == b.Args[0] && a.Offset+a.Len == b.Offset
}

// Gather returns the elements of x at the index's positions.
func (g *Graph) Gather(x *Node, index *Index) *Node {
	switch length := len(index.At); {
	case length == 0:
		return g.Const(nil)
	case x.Len == 1 || x.Kind == Broadcast:
		return g.Broadcast(unbroadcast(x), length)
	case index.contiguous:
		return g.Slice(x, int(index.At[0]), length)
	case !slices.ContainsFunc(index.At, func(at int32) bool { return at != index.At[0] }):
		return g.Broadcast(g.Slice(x, int(index.At[0]), 1), length)
	case x.Kind == Gather:
		return g.Pick(x.Args[0], length, func(i int) int { return int(x.Index.At[index.At[i]]) })
	}
	return g.intern(Node{Kind: Gather, Args: []*Node{x}, Index: index, Len: len(index.At)})
}

// Scatter adds each element of x into its position in a vector of zeros.
func (g *Graph) Scatter(x *Node, index *Index) *Node {
	if factor, rest := g.scaledVector(x); factor != nil {
		return g.Mul(factor, g.Scatter(rest, index))
	}
	switch {
	case x.Len == 0:
		return g.Zeros(index.Bound)
	case index.Bound == 1:
		return g.Sum(x)
	case index.contiguous:
		before := int(index.At[0])
		return g.Concat(g.Zeros(before), x, g.Zeros(index.Bound-before-x.Len))
	case index.permutes():
		_, inverse := invert(index.At)
		return g.Gather(x, g.NewIndex(inverse, x.Len))
	}
	return g.intern(Node{Kind: Scatter, Args: []*Node{x}, Index: index, Len: index.Bound})
}

// Transpose returns the transpose of a matrix with the given number of rows.
func (g *Graph) Transpose(x *Node, rows int) *Node {
	if rows <= 1 || rows == x.Len || x.Len == 0 {
		return x
	}
	cols := x.Len / rows
	return g.Pick(x, x.Len, func(i int) int { return i%cols*rows + i/cols })
}

// Restrict returns a function that gives the chosen rows of a vector, as Gather
// does, but without computing the others where that can be avoided.
func (g *Graph) Restrict(rows *Index) func(*Node) *Node {
	done := map[*Node]*Node{}
	var restrict func(*Node) *Node
	restrict = func(n *Node) *Node {
		if n.Len == 1 {
			return n
		}
		if done[n] == nil {
			switch count := len(rows.At); {
			case n.Kind == Elementwise:
				done[n] = g.Apply(n.Fn, mapped(n.Args, restrict)...)
			case n.Kind == MatVec && n.Args[0].Kind == Const:
				kept := Buffer(count * n.Args[1].Len)
				for i := range kept {
					kept[i] = n.Args[0].Data[i/count*n.Len+int(rows.At[i%count])]
				}
				done[n] = g.MatVec(g.Const(kept), n.Args[1], count)
			default:
				done[n] = g.Gather(n, rows)
			}
		}
		return done[n]
	}
	return func(n *Node) *Node { return g.Broadcast(restrict(n), len(rows.At)) }
}
