package fold

import (
	"cmp"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// term is scale·column·coefficient, row by row.
type term struct {
	scale  float64
	column *graph.Node // fixed; the scalar 1 if it is all ones
	// coefficient is a scalar; or, with an index, a vector by group; or, in an
	// opaque term, any vector by row.
	coefficient *graph.Node
	index       *graph.Index
	products    int // how many it has been through
}

func (t term) opaque() bool { return t.index == nil && t.coefficient.Len > 1 }

const (
	// maxTerms bounds the work of finding a form. A QR factorisation of more
	// columns would also cost more than it saves.
	maxTerms = 2048
	// maxProducts keeps a recursion from multiplying out all its past at each step.
	maxProducts = 8
)

// linearForms writes vectors as sums of terms.
type linearForms struct {
	*graph.Graph
	one   *graph.Node
	known map[*graph.Node][]term
	// byColumns takes a matrix product apart. Otherwise it is one opaque term.
	byColumns bool
}

func newLinearForms(g *graph.Graph, byColumns bool) *linearForms {
	return &linearForms{g, g.Scalar(1), map[*graph.Node][]term{}, byColumns}
}

func (f *linearForms) of(n *graph.Node) []term {
	if f.known[n] == nil {
		terms := f.split(n)
		if terms == nil || len(terms) > maxTerms || slices.ContainsFunc(terms, func(t term) bool { return t.products > maxProducts }) {
			terms = f.whole(n)
		}
		f.known[n] = terms
	}
	return f.known[n]
}

// whole returns n as a single term.
func (f *linearForms) whole(n *graph.Node) []term {
	return []term{{scale: 1, column: f.one, coefficient: n}}
}

func (f *linearForms) split(n *graph.Node) []term {
	switch {
	case n.Kind == graph.Broadcast:
		return f.of(n.Args[0])
	case n.Kind == graph.Const && n.Len == 1:
		return []term{{scale: n.Data[0], column: f.one, coefficient: f.one}}
	case n.Kind == graph.Const:
		return []term{{scale: 1, column: n, coefficient: f.one}}
	case n.Len == 1:
		return nil
	case n.Kind == graph.Gather:
		return []term{{scale: 1, column: f.one, coefficient: n.Args[0], index: n.Index}}
	case n.Kind == graph.MatVec && f.byColumns && n.Args[0].Fixed() && n.Args[1].Len <= maxTerms:
		terms := make([]term, n.Args[1].Len)
		for j := range terms {
			column := f.Slice(n.Args[0], j*n.Len, n.Len)
			terms[j] = term{scale: 1, column: column, coefficient: f.Slice(n.Args[1], j, 1)}
		}
		return terms
	case n.Is(graph.Add):
		return f.sum(f.of(n.Args[0]), f.of(n.Args[1]))
	case n.Is(graph.Mul):
		return f.product(f.of(n.Args[0]), f.of(n.Args[1]))
	}
	return nil
}

// sum joins two forms, and terms that differ only in their coefficient.
func (f *linearForms) sum(a, b []term) []term {
	if len(a) < len(b) {
		a, b = b, a
	}
	terms := slices.Clone(a)
	for _, t := range b {
		i := slices.IndexFunc(terms, func(u term) bool {
			return u.column == t.column && u.index == t.index && u.opaque() == t.opaque()
		})
		if i < 0 {
			terms = append(terms, t)
			continue
		}
		u := &terms[i]
		u.scale, u.coefficient = 1, f.Add(f.Scale(u.scale, u.coefficient), f.Scale(t.scale, t.coefficient))
	}
	return terms
}

// product multiplies a form by a single term. It does not multiply out two
// sums, since (x−m)² would lose digits as x² − 2mx + m².
func (f *linearForms) product(a, b []term) []term {
	if len(a) > len(b) {
		a, b = b, a
	}
	factor := a[0]
	if len(a) > 1 || factor.opaque() || slices.ContainsFunc(b, func(t term) bool {
		return t.opaque() && (factor.index != nil || factor.column != f.one) ||
			t.index != nil && factor.index != nil && t.index != factor.index
	}) {
		return nil
	}
	terms := slices.Clone(b)
	for i := range terms {
		t := &terms[i]
		t.scale, t.coefficient = t.scale*factor.scale, f.Mul(t.coefficient, factor.coefficient)
		t.products = max(t.products, factor.products) + 1
		if factor.column != f.one {
			t.column = f.Mul(t.column, factor.column)
		}
		if factor.index != nil {
			t.index = factor.index
		}
	}
	return terms
}

// isColumn reports whether t is a column of data times a scalar that varies.
func (t term) isColumn() bool {
	return t.column.Kind == graph.Const && t.column.Len > 1 && t.coefficient.Len == 1 && !t.coefficient.Fixed()
}

// build returns the sum of terms, with their columns joined into one matrix.
func (f *linearForms) build(terms []term, rows int) *graph.Node {
	var columns []term
	sum := f.Scalar(0)
	for _, t := range terms {
		switch {
		case t.isColumn():
			columns = append(columns, t)
		case t.index != nil:
			sum = f.Add(sum, f.Mul(f.Scale(t.scale, t.column), f.Gather(t.coefficient, t.index)))
		default:
			sum = f.Add(sum, f.Mul(f.Scale(t.scale, t.column), t.coefficient))
		}
	}
	matrix, coefficients := graph.Buffer(rows*len(columns)), make([]*graph.Node, len(columns))
	for j, t := range columns {
		t.load(matrix[j*rows:][:rows], nil, 0)
		coefficients[j] = t.coefficient
	}
	return f.Add(sum, f.MatVec(f.Const(matrix), f.Concat(coefficients...), rows))
}

// distribute turns w·(a + b·x), for data w and x, into a·w + b·(w·x), which is one
// kernel in place of two. It returns nil for anything else.
func (f *linearForms) distribute(n *graph.Node) *graph.Node {
	weights, line := n.Args[0], n.Args[1]
	if weights.Kind != graph.Const || weights.Len == 1 || !line.Is(graph.Add) || line.Args[0].Len > 1 {
		return nil
	}
	slope, column := line.Args[1].Scaled()
	if slope == nil || column.Kind != graph.Const || !vec.Finite(weights.Magnitude()*column.Magnitude()) {
		return nil
	}
	return f.Add(f.Mul(line.Args[0], weights), f.Mul(slope, f.Mul(weights, column)))
}

// stackColumns turns b1·x1 + b2·x2 + … into X·b, which reads each row once.
// What is in a matrix already is not copied into another.
func stackColumns(g *graph.Graph, root *graph.Node) *graph.Node {
	f := newLinearForms(g, false)
	outermost := map[*graph.Node]bool{root: true}
	live := f.Live(root)
	users := f.Users(root)
	for _, n := range live {
		for _, arg := range n.Args {
			if arg.Is(graph.Add) && arg.Len > 1 && !n.Is(graph.Add) {
				outermost[arg] = true
			}
		}
	}
	return f.Rewrite(root, func(original, n *graph.Node) *graph.Node {
		if original.Is(graph.Mul) && n.Is(graph.Mul) && users[original.Args[1].ID] == 1 {
			return cmp.Or(f.distribute(n), n)
		}
		if !outermost[original] || !n.Is(graph.Add) || n.Len == 1 {
			return n
		}
		terms, loose := f.of(n), 0
		for _, t := range terms {
			if t.isColumn() {
				loose++
			}
		}
		if loose < 3 {
			return n
		}
		return f.build(terms, n.Len)
	})
}
