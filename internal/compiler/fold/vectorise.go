package fold

import (
	"hash/maphash"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

// minLanes is the number of like scalars from which a vector is faster.
const minLanes = 8

// maxCopies is how many vectors may compute one scalar. Where scalars feed one
// another, as in a simulation on a grid, exponentially many could ask for it.
const maxCopies = 4

// vectoriser finds scalar expressions of one form, such as a Go loop over rows
// makes, and computes them as one vector expression.
type vectoriser struct {
	*graph.Graph
	seed   maphash.Seed
	forms  []uint64 // by ID; 0 until known
	packed map[uint64]pack
	copies map[*graph.Node]int
}

type pack struct {
	lanes  []*graph.Node
	vector *graph.Node
}

func vectorise(g *graph.Graph, root *graph.Node) *graph.Node {
	v := &vectoriser{g, maphash.MakeSeed(), nil, map[uint64]pack{}, map[*graph.Node]int{}}
	live := g.Live(root)
	users := g.Users(root)
	inner := make([]bool, g.Size()) // a partial sum that only a larger sum reads
	for _, n := range live {
		for _, arg := range n.Args {
			inner[arg.ID] = isScalarSum(n) && users[arg.ID] == 1 && !isResidual(arg)
		}
	}
	rewritten := make([]*graph.Node, g.Size())
	return g.Rewrite(root, func(original, n *graph.Node) *graph.Node {
		switch {
		case isScalarSum(original) && !inner[original.ID]:
			n = v.sum(original, n, inner, rewritten)
		case n.Kind == graph.Concat:
			n = v.concat(n)
		case n.Kind == graph.Sum || n.Kind == graph.Dot:
			if slices.ContainsFunc(original.Args, func(arg *graph.Node) bool { return rewritten[arg.ID] != arg }) {
				n = v.resum(n)
			}
		}
		rewritten[original.ID] = n
		return n
	})
}

// isScalarSum reports whether n adds scalars, or scales such a sum by a constant.
func isScalarSum(n *graph.Node) bool {
	factor, _ := n.Scaled()
	return n.Len == 1 && (n.Is(graph.Add) || factor != nil)
}

// isResidual reports whether n is a huge constant plus what may cancel it.
func isResidual(n *graph.Node) bool { return n.Cancels(1) && n.Args[0].Fixed() }

// resum splits a sum into its terms again, now that its argument is a vector expression.
func (v *vectoriser) resum(n *graph.Node) *graph.Node {
	if n.Kind == graph.Dot {
		return v.Total(v.Mul(n.Args[0], n.Args[1]))
	}
	return v.Total(n.Args[0])
}

// sum rewrites a tree of additions if many of its terms are alike.
func (v *vectoriser) sum(original, current *graph.Node, inner []bool, rewritten []*graph.Node) *graph.Node {
	var terms []*graph.Node
	weights := map[*graph.Node]float64{}
	var flatten func(n *graph.Node, weight float64)
	flatten = func(n *graph.Node, weight float64) {
		switch factor, rest := n.Scaled(); {
		case n != original && (!inner[n.ID] || !isScalarSum(n)):
			n = rewritten[n.ID]
			if _, seen := weights[n]; !seen {
				terms = append(terms, n)
			}
			weights[n] += weight
		case factor != nil:
			flatten(rest, weight*factor.Data[0])
		default:
			flatten(n.Args[0], weight)
			flatten(n.Args[1], weight)
		}
	}
	flatten(original, 1)
	groups, found := v.alike(terms)
	if !found {
		return current
	}
	sum := v.Scalar(0)
	for _, group := range groups {
		lanes, factors := make([]*graph.Node, len(group)), make([]float64, len(group))
		for i, at := range group {
			lanes[i], factors[i] = terms[at], weights[terms[at]]
		}
		sum = v.Add(sum, v.Total(v.Mul(v.Const(factors), v.pack(lanes))))
	}
	return sum
}

// concat rewrites a vector of many parts that are alike.
func (v *vectoriser) concat(n *graph.Node) *graph.Node {
	if whole := stackRows(v.Graph, n.Args); whole != nil {
		return whole
	}
	if len(n.Args) == n.Len {
		return v.stack(n)
	}
	return n
}

// stack rewrites a vector made of scalars if many of them are alike.
func (v *vectoriser) stack(n *graph.Node) *graph.Node {
	groups, found := v.alike(n.Args)
	if !found {
		return n
	}
	var parts []*graph.Node
	position, count := make([]int, n.Len), 0
	for _, group := range groups {
		lanes := make([]*graph.Node, len(group))
		for i, at := range group {
			lanes[i], position[at] = n.Args[at], count+i
		}
		parts, count = append(parts, v.pack(lanes)), count+len(group)
	}
	return v.Pick(v.Concat(parts...), n.Len, func(i int) int { return position[i] })
}

// alike sorts the positions of scalars into groups of one form, and reports
// whether any is large enough. Smaller ones are broken up.
func (v *vectoriser) alike(scalars []*graph.Node) (groups [][]int, found bool) {
	if len(scalars) < minLanes {
		return nil, false
	}
	counts := map[uint64]int{}
	for _, n := range scalars {
		form := v.form(n)
		counts[form]++
		found = found || counts[form] >= minLanes
	}
	if !found {
		return nil, false
	}
	groupOf := map[uint64]int{}
	for i, n := range scalars {
		form := v.form(n)
		if at, begun := groupOf[form]; begun {
			groups[at] = append(groups[at], i)
			continue
		}
		if counts[form] >= minLanes {
			groupOf[form] = len(groups)
		}
		groups = append(groups, []int{i})
	}
	return groups, true
}

// form hashes the operations of a scalar expression, but not its numbers. The
// links of a chain differ in depth, and so are never put side by side.
func (v *vectoriser) form(n *graph.Node) uint64 {
	if n.ID >= len(v.forms) {
		v.forms = append(v.forms, make([]uint64, v.Size()-len(v.forms))...)
	}
	form := v.forms[n.ID]
	if form == 0 {
		form = graph.Mix(uint64(n.Kind)+1, maphash.Comparable(v.seed, n.Fn))
		if n.Kind == graph.Elementwise {
			for _, arg := range n.Args {
				form = graph.Mix(form, v.form(arg))
			}
		}
		v.forms[n.ID] = form
	}
	return form
}

// pack returns scalars of one form as a vector.
func (v *vectoriser) pack(lanes []*graph.Node) *graph.Node {
	var hash uint64
	for _, lane := range lanes {
		hash = graph.Mix(hash, uint64(lane.ID)+1)
	}
	if !slices.Equal(v.packed[hash].lanes, lanes) {
		v.packed[hash] = pack{lanes, v.packAnew(lanes)}
	}
	return v.packed[hash].vector
}

func (v *vectoriser) packAnew(lanes []*graph.Node) *graph.Node {
	first := lanes[0]
	all := func(holds func(*graph.Node) bool) bool {
		return !slices.ContainsFunc(lanes, func(n *graph.Node) bool { return !holds(n) })
	}
	switch {
	case first.Kind == graph.Slice && all(func(n *graph.Node) bool { return n.Kind == graph.Slice && n.Args[0] == first.Args[0] }):
		return v.Pick(first.Args[0], len(lanes), func(i int) int { return lanes[i].Offset })
	case all(func(n *graph.Node) bool { return n == first }):
		return v.Broadcast(first, len(lanes))
	case all((*graph.Node).Fixed):
		return v.Concat(lanes...)
	}
	distinct, position := make([]*graph.Node, 0, len(lanes)), make(map[*graph.Node]int, len(lanes))
	for _, lane := range lanes {
		if _, seen := position[lane]; !seen {
			position[lane], distinct = len(distinct), append(distinct, lane)
		}
	}
	if first.Kind == graph.Elementwise && all(func(n *graph.Node) bool { return n.Is(first.Fn) && v.copies[n] < maxCopies }) {
		for _, lane := range distinct {
			v.copies[lane]++
		}
		args := make([]*graph.Node, len(first.Args))
		for i := range args {
			column := make([]*graph.Node, len(lanes))
			for j, lane := range lanes {
				column[j] = lane.Args[i]
			}
			args[i] = v.pack(column)
		}
		return v.Apply(first.Fn, args...)
	}
	vector := stackRows(v.Graph, distinct)
	if vector == nil {
		vector = v.Concat(distinct...)
	}
	return v.Pick(vector, len(lanes), func(i int) int { return position[lanes[i]] })
}
