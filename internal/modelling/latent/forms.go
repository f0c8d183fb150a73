package latent

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

// A reach says how far forms follow the effects into the graph. A shorter one makes H cheaper and cruder.
type reach uint8

const (
	// wholeReach follows them as long as they are affine.
	wholeReach reach = iota
	// steadyReach stops where θ weighs each row of a mix of effects, as in a model of the variance.
	steadyReach
	// ownReach also stops where effects are repeated in rows, or summed as in a product with a matrix.
	ownReach
)

// forms writes nodes as sums of terms.
type forms struct {
	algebra
	*graph.Graph
	*uses
	reach reach
	known map[*graph.Node][]term
	// weighsRows records that steadyReach would have stopped somewhere.
	weighsRows bool
}

func newForms(u *uses, reach reach, e *effort) *forms {
	return &forms{
		algebra: algebra{newAtoms(), e, map[[2]identity][]int32{}},
		Graph:   u.graph, uses: u, reach: reach, known: map[*graph.Node][]term{},
	}
}

// of returns a node's form, or nil if it has none within reach. A node of θ alone always has one.
func (f *forms) of(n *graph.Node) []term {
	form, seen := f.known[n]
	if seen {
		return form
	}
	if f.given(n) && n.Len > 1 || f.grade(n) == affine {
		form = f.split(n)
	}
	if len(form) > mostTerms {
		form = nil
	}
	if form == nil && f.given(n) {
		form = []term{f.factor(n)}
	}
	f.known[n] = form
	return form
}

// factor returns a node of θ alone as one term.
func (f *forms) factor(n *graph.Node) term {
	t := constant(1)
	switch {
	case n.Kind == graph.Const && n.Len == 1:
		t.scale = n.Data[0]
	case n.Kind == graph.Const:
		t.data = n.Data
	case n.Kind == graph.Broadcast:
		return f.factor(n.Args[0])
	case n.Kind == graph.Gather && n.Args[0] != f.point:
		return f.gather(f.factor(n.Args[0]), n.Index.At)
	case n.Is(graph.Mul) && (n.Args[0].Fixed() || n.Args[0].Len < n.Len):
		return f.times(f.factor(n.Args[1]), f.factor(n.Args[0]), n.Len)
	default:
		t.atom = lookup{table: f.elementsOf(n)}
	}
	if n.Runs("cholesky") {
		t.data = lowerTriangle(n.Len)
	}
	return t
}

func lowerTriangle(elements int) []float64 {
	size := 1
	for size*size < elements {
		size++
	}
	mask := make([]float64, elements)
	for i := range mask {
		if i%size >= i/size {
			mask[i] = 1
		}
	}
	return mask
}

func (f *forms) split(n *graph.Node) []term {
	if f.exhausted() || len(n.Args) == 0 && n != f.point {
		return nil
	}
	if at := f.coordinates(n); at != nil {
		return f.leaf(n, at)
	}
	a, b := n.Args[0], n.Args[len(n.Args)-1]
	switch {
	case f.reach == ownReach && n.Kind == graph.Gather && n.Len > a.Len && !f.given(n):
		return nil
	case n.Kind == graph.Broadcast:
		return f.of(a)
	case n.Kind == graph.Gather:
		return each(f.of(a), func(t term) term { return f.gather(t, n.Index.At) })
	case n.Is(graph.Add):
		if f.of(a) == nil || f.of(b) == nil {
			return nil
		}
		return f.plus(f.of(a), f.of(b), n.Len)
	case f.given(n):
		return f.splitGiven(n)
	case n.Is(graph.Mul), n.Is(graph.MulZero):
		return f.product(a, b, n.Len)
	case n.Is(graph.Div):
		return f.product(a, f.Div(f.Scalar(1), b), n.Len)
	case n.Kind == graph.Slice:
		return each(f.of(a), func(t term) term { return t.slice(n.Offset, n.Len) })
	case n.Kind == graph.Concat:
		return f.concat(n)
	case f.reach == ownReach && (!n.IsProduct() || !f.isShort(f.AsProduct(n))):
		return nil
	case n.Kind == graph.Sum:
		return f.sum(f.of(a), a.Len)
	case n.Kind == graph.Dot:
		return f.sum(f.product(a, b, a.Len), a.Len)
	case n.Kind == graph.Scatter:
		addends := make([][]addend, n.Len)
		for from, to := range n.Index.At {
			addends[to] = append(addends[to], addend{int32(from), 1})
		}
		return f.combined(a, addends)
	case n.Runs("recurrence"):
		return nil
	}
	return f.matrixProduct(f.AsProduct(n))
}

// isShort reports whether a product only correlates a few coefficients of each group.
func (f *forms) isShort(p graph.Product) bool {
	const mostCoefficients = 8
	return p.Inner <= mostCoefficients && (p.Rows <= p.Inner && f.given(p.Left) || p.Cols <= p.Inner && f.given(p.Right))
}

// splitGiven takes apart what is linear in a few numbers, which are then all the atoms that it needs.
func (f *forms) splitGiven(n *graph.Node) []term {
	switch a := n.Args[0]; {
	case n.Is(graph.Mul) && (a.Fixed() || a.Len == 1):
		return f.product(a, n.Args[1], n.Len)
	case n.Kind == graph.MatVec && a.Fixed() && 4*n.Args[1].Len < n.Len:
		return f.matrixProduct(f.AsProduct(n))
	}
	return nil
}

// leaf returns the form of some coordinates.
func (f *forms) leaf(n *graph.Node, at []int32) []term {
	if f.given(n) {
		return nil
	}
	t := term{scale: 1, atom: ones, effect: lookup{table: at}}
	isGiven := func(i int32) bool { return f.roles[i] == given }
	if !slices.ContainsFunc(at, isGiven) {
		return []term{t}
	}
	others := slices.DeleteFunc(slices.Clone(at), func(i int32) bool { return !isGiven(i) })
	atoms := f.elementsOf(f.Gather(f.point, f.NewIndex(others, f.point.Len)))
	t.atom, t.effect = lookup{table: make([]int32, len(at))}, lookup{table: slices.Clone(at)}
	for r, i := range at {
		if isGiven(i) {
			t.atom.table[r], t.effect.table[r] = atoms[0], offset
			atoms = atoms[1:]
		}
	}
	return []term{t}
}

// product multiplies two nodes, of which at least one is given.
func (f *forms) product(a, b *graph.Node, rows int) []term {
	if !f.given(a) {
		a, b = b, a
	}
	return f.weighted(f.of(b), f.factor(a), rows)
}

func (f *forms) weighted(form []term, factor term, rows int) []term {
	if !f.reaches(form, factor) {
		return nil
	}
	return each(form, func(t term) term { return f.times(t, factor, rows) })
}

// reaches reports whether a form may be multiplied by a factor.
func (f *forms) reaches(form []term, factor term) bool {
	effects := 0
	for _, t := range form {
		if !t.effect.is(offset) {
			effects++
		}
	}
	if effects < 2 || factor.atom.uniform() {
		return true
	}
	f.weighsRows = true
	return f.reach == wholeReach
}

func (f *forms) concat(n *graph.Node) []term {
	parts, lengths := make([][]term, len(n.Args)), make([]int, len(n.Args))
	for k, arg := range n.Args {
		parts[k], lengths[k] = f.of(arg), arg.Len
		if parts[k] == nil {
			return nil
		}
	}
	return f.join(parts, lengths)
}

func (f *forms) sum(form []term, rows int) []term {
	if form == nil {
		return nil
	}
	return f.total(form, rows)
}

func (f *forms) combined(n *graph.Node, addends [][]addend) []term {
	if f.of(n) == nil {
		return nil
	}
	return f.combine(f.of(n), addends)
}

// matrixProduct adds up, over k, column k of the left times row k of the right.
func (f *forms) matrixProduct(p graph.Product) []term {
	if addends := f.sparseRows(p); addends != nil {
		return f.combined(p.Right, addends)
	}
	rows := p.Rows * p.Cols
	column := func(t term, k int) term { return t.slice(k*p.Rows, p.Rows) }
	row := func(t term, k int) term { return t.row(k) }
	if p.Cols > 1 {
		if !f.spend(rows, 2*elementWork) {
			return nil
		}
		down, across := make([]int32, rows), make([]int32, rows)
		for i := range rows {
			down[i], across[i] = int32(i%p.Rows), int32(i/p.Rows*p.Inner)
		}
		column = func(t term, k int) term { return f.gather(t.slice(k*p.Rows, p.Rows), down) }
		row = func(t term, k int) term { return f.gather(t.slice(k, p.Right.Len-k), across) }
	}
	varying, weights, part, weightPart := p.Right, p.Left, row, column
	if !f.given(weights) {
		varying, weights, part, weightPart = weights, varying, weightPart, part
	}
	form := f.of(varying)
	if form == nil || len(form)*p.Inner > mostTerms {
		return nil
	}
	sum, factor := []term{}, f.factor(weights)
	for k := range p.Inner {
		weight := weightPart(factor, k)
		sum = f.plus(sum, each(form, func(t term) term { return f.times(part(t, k), weight, rows) }), rows)
	}
	return sum
}

// sparseRows lists the entries of a matrix of data that is mostly zeros, or returns nil.
func (f *forms) sparseRows(p graph.Product) [][]addend {
	const leastColumns = 32
	if p.Cols > 1 || p.Rows == 1 || p.Left.Kind != graph.Const || p.Inner < leastColumns {
		return nil
	}
	addends := make([][]addend, p.Rows)
	for i, v := range p.Left.Data {
		if v == 0 {
			continue
		}
		r := i % p.Rows
		addends[r] = append(addends[r], addend{int32(i / p.Rows), v})
		if 4*len(addends[r]) > p.Inner {
			return nil
		}
	}
	return addends
}

// each maps the terms of a form, if there is one.
func each(form []term, f func(term) term) []term {
	if form == nil {
		return nil
	}
	mapped := make([]term, len(form))
	for i, t := range form {
		mapped[i] = f(t)
	}
	return mapped
}
