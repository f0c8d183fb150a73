package graph

import "slices"

// A gather is faster than copying each part if they are many, and short on average.
const (
	maxPiece           = 1024
	minPieces          = 32
	minPiecesPerSource = 8
)

// origin returns the vector that element i of n is taken from, and its position there.
func (n *Node) origin(i int) (source *Node, at int32) {
	switch n.Kind {
	case Slice:
		return n.Args[0], int32(n.Offset + i)
	case Gather:
		return n.Args[0], n.Index.At[i]
	case Broadcast:
		return n.Args[0].origin(0)
	}
	return n, int32(i)
}

// gatherPieces returns many pieces of a few vectors as one gather, or else nil.
func (g *Graph) gatherPieces(pieces []*Node) *Node {
	if g.Literal || len(pieces) < minPieces {
		return nil
	}
	var sources []*Node
	numbers, length := map[*Node]int{}, 0
	for _, piece := range pieces {
		source, _ := piece.origin(0)
		if _, seen := numbers[source]; !seen {
			numbers[source] = len(sources)
			sources = append(sources, source)
		}
		length += piece.Len
		if len(sources)*minPiecesPerSource > len(pieces) || length > maxPiece*len(pieces) {
			return nil
		}
	}
	each := func(visit func(source int, at int32)) {
		for _, piece := range pieces {
			source, _ := piece.origin(0)
			number := numbers[source]
			for i := range piece.Len {
				_, at := piece.origin(i)
				visit(number, at)
			}
		}
	}

	// Only the elements in use are joined, each once.
	used := make([][]int32, len(sources))
	each(func(source int, at int32) { used[source] = append(used[source], at) })
	starts := make([]int, len(sources)+1)
	for k, source := range sources {
		slices.Sort(used[k])
		used[k] = slices.Compact(used[k])
		sources[k] = g.Gather(source, g.NewIndex(used[k], source.Len))
		starts[k+1] = starts[k] + len(used[k])
	}
	index := make([]int32, 0, length)
	each(func(source int, at int32) {
		k, _ := slices.BinarySearch(used[source], at)
		index = append(index, int32(starts[source]+k))
	})
	return g.Gather(g.Concat(sources...), g.NewIndex(index, starts[len(sources)]))
}
