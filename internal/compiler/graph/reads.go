package graph

// Reads returns the ranges [from, to) of the first count inputs that root reads, in order.
func (g *Graph) Reads(root *Node, count int) (ranges [][2]int) {
	read := make([]bool, count)
	mark := func(from, length int) {
		for i := from; i < min(from+length, count); i++ {
			read[i] = true
		}
	}
	if start, ok := root.amongInputs(); ok {
		mark(start, root.Len)
	}
	for _, n := range g.Live(root) {
		for _, arg := range n.Args {
			switch start, ok := arg.amongInputs(); {
			case !ok, n.Kind == Slice: // the users of a slice say what is read of it
			case n.Kind == Gather:
				for _, at := range n.Index.At {
					mark(start+int(at), 1)
				}
			default:
				mark(start, arg.Len)
			}
		}
	}
	return Ranges(read)
}

// amongInputs returns where n starts, if it is a range of the inputs.
func (n *Node) amongInputs() (start int, ok bool) {
	if n.Kind == Slice {
		start, ok = n.Args[0].amongInputs()
		return start + n.Offset, ok
	}
	return n.Offset, n.Kind == Input
}

// Ranges returns ranges [from, to) that hold all the marked positions. It bridges short gaps,
// which are faster to copy than to skip.
func Ranges(marked []bool) (ranges [][2]int) {
	const gap = 8
	for i, mark := range marked {
		switch last := len(ranges) - 1; {
		case !mark:
		case last >= 0 && i-ranges[last][1] < gap:
			ranges[last][1] = i + 1
		default:
			ranges = append(ranges, [2]int{i, i + 1})
		}
	}
	return ranges
}
