package ir

// Effect is what an operation does along an axis of an argument. The later an effect is
// listed, the less it says.
type Effect uint8

// The effects.
const (
	// Maps: row i of the result is computed from row i.
	Maps Effect = iota
	// Scans: row i of the result is computed from rows 0 to i.
	Scans
	// Selects: rows are taken or placed by their position from the start, as in a lag. Like
	// a scan, that leaves the result's rows as they were when more are added at the end.
	Selects
	// Gathers: an index that is data says which rows are taken.
	Gathers
	// Reduces: the rows are pooled, as in a sum, a count or an inner product.
	Reduces
	// Mixes: any row of the result may depend on any row.
	Mixes
)

// String returns the effect's name in lower case.
func (e Effect) String() string {
	return [...]string{"maps", "scans", "selects", "gathers", "reduces", "mixes"}[e]
}

// Flow is what becomes of one axis of an argument.
type Flow struct {
	Effect Effect
	// To is the axis of the result that it becomes, or Nowhere. A number past the last
	// axis pairs it with other arguments' axes, as an index of summation does. If the
	// effect is Selects, the result's axis grows with it but is another one.
	To int
}

// Nowhere is the destination of an axis that is tied to no other.
const Nowhere = -1

func (f Flow) ties() bool { return f.To != Nowhere && f.Effect != Selects }

// Flow returns what n does with the given axis of the given argument.
func (n *Node) Flow(arg, axis int) Flow { return table[n.Op].flow(n, arg, axis) }

type flowRule = func(n *Node, arg, axis int) Flow

func mapsAll(_ *Node, _, axis int) Flow { return Flow{Maps, axis} }

func scansAll(_ *Node, _, axis int) Flow { return Flow{Scans, axis} }

func always(e Effect) flowRule {
	return func(*Node, int, int) Flow { return Flow{e, Nowhere} }
}

// onFirst ties both axes of a square matrix to the first of the result.
func onFirst(e Effect) flowRule {
	return func(*Node, int, int) Flow { return Flow{e, 0} }
}

// around maps the axes on either side of those that n works along, which are so many
// and meet the given fate.
func around(n *Node, axis, count int, fate Flow) Flow {
	switch first := n.Along(); {
	case axis < first:
		return Flow{Maps, axis}
	case axis < first+count:
		return fate
	}
	return Flow{Maps, axis + len(n.Axes) - len(n.Args[0].Axes)}
}

func arrangeFlow(n *Node, arg, axis int) Flow {
	for k := range n.Axes {
		if i, from := n.Source(k); i == arg && from == axis {
			return Flow{Maps, k}
		}
	}
	return Flow{Maps, Nowhere}
}

// reshapeFlow maps an axis that keeps its length and the number of elements before it.
func reshapeFlow(n *Node, _, axis int) Flow {
	from, to := n.Args[0].Axes, n.Axes
	for i, k := 0, 0; i <= axis && k < len(to); {
		before, after := from[:i+1].Size(), to[:k+1].Size()
		if i == axis && before == after && from[i].Len == to[k].Len {
			return Flow{Maps, k}
		}
		if before <= after {
			i++
		}
		if before >= after {
			k++
		}
	}
	if axis == 0 && len(to) > 0 && n.Attrs.Ints[0] == -1 { // more rows go at the end
		return Flow{Selects, 0}
	}
	return Flow{Mixes, Nowhere}
}

func concatFlow(n *Node, arg, _ int) Flow {
	switch {
	case len(n.Args) == 1:
		return Flow{Maps, 0}
	case arg == len(n.Args)-1:
		return Flow{Selects, 0}
	}
	return Flow{Mixes, Nowhere}
}

func atFlow(n *Node, _, axis int) Flow {
	index, fate := n.Attrs.Ints, Flow{Selects, Nowhere}
	if k := axis - n.Along(); 0 <= k && k < len(index) && index[k] < 0 {
		fate.Effect = Mixes
	}
	return around(n, axis, len(index), fate)
}

func sliceFlow(n *Node, _, axis int) Flow {
	from, to := n.Attrs.Ints[0], n.Attrs.Ints[1]
	fate := Flow{Selects, axis}
	switch {
	case from == 0 && to == End:
		fate.Effect = Maps
	case from < 0:
		fate = Flow{Mixes, Nowhere}
	case to >= 0 && to != End:
		fate.To = Nowhere
	}
	return around(n, axis, 1, fate)
}

func gatherFlow(n *Node, arg, axis int) Flow {
	if arg == 1 {
		return Flow{Maps, n.Along() + axis}
	}
	return around(n, axis, 1, Flow{Gathers, Nowhere})
}

func chooseFlow(n *Node, _, axis int) Flow {
	if axis == len(n.Axes) {
		return Flow{Gathers, Nowhere}
	}
	return Flow{Maps, axis}
}

func updateFlow(n *Node, arg, axis int) Flow {
	switch indexed := len(n.Attrs.Ints); {
	case arg == 1:
		return Flow{Maps, indexed + axis}
	case axis < indexed:
		return Flow{Mixes, axis}
	}
	return Flow{Maps, axis}
}

func reduceFlow(n *Node, _, axis int) Flow     { return around(n, axis, 1, Flow{Reduces, Nowhere}) }
func cumulativeFlow(n *Node, _, axis int) Flow { return around(n, axis, 1, Flow{Scans, axis}) }

func productFlow(n *Node, arg, axis int) Flow {
	last := len(n.Args[0].Axes) - 1
	switch {
	case arg == 0 && axis < last:
		return Flow{Maps, axis}
	case arg == 1 && axis > 0:
		return Flow{Maps, last + axis - 1}
	case n.Args[0].Resolved().Op == Diag:
		return Flow{Maps, 0}
	case n.Args[1].Resolved().Op == Diag:
		return Flow{Maps, last}
	case n.Args[0].Resolved().Op == Cholesky: // it is lower triangular
		return Flow{Scans, 0}
	}
	return Flow{Reduces, len(n.Axes)}
}

func solveFlow(e Effect) flowRule {
	return func(_ *Node, arg, axis int) Flow {
		if arg == 1 && axis > 0 {
			return Flow{Maps, axis}
		}
		return Flow{e, 0}
	}
}

func rowFlow(_ *Node, _, axis int) Flow {
	if axis == 0 {
		return Flow{Maps, Nowhere} // its Scan accounts for it
	}
	return Flow{Maps, axis - 1}
}

func scanFlow(n *Node, arg, axis int) Flow {
	_, _, inputs, _, _ := ScanParts(n.Args)
	switch {
	case arg < 2 || arg == len(n.Args)-1:
		return Flow{Maps, axis + 1}
	case arg < 2+len(inputs) && axis == 0:
		return Flow{Scans, 0}
	}
	return Flow{Maps, Nowhere} // the step accounts for it
}

func markovFlow(n *Node, arg, axis int) Flow {
	flow := Flow{Mixes, 1}
	if n.Op == MarkovLogSum {
		flow.Effect = Reduces
	}
	if arg == 2 && axis == 0 {
		flow.To = 0
	}
	return flow
}

// fallbackFlow follows the plain formula, which the stable one equals.
func fallbackFlow(_ *Node, arg, axis int) Flow {
	if arg < 2 {
		return Flow{Maps, axis}
	}
	return Flow{Maps, Nowhere}
}
