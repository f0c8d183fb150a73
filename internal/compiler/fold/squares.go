package fold

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// foldSquares rewrites a weighted sum of squares of a linear form, or returns
// nil. With the form's columns as a matrix A = QR, ‖A·c‖² is ‖R·c‖², and R has
// only as many rows as columns. Coefficients that vary by group get a triangle
// for each group.
func foldSquares(f *linearForms, n *graph.Node) *graph.Node {
	residual, weights := squared(f.Graph, n)
	if residual == nil {
		return nil
	}
	terms := f.of(residual)
	if slices.ContainsFunc(terms, term.opaque) {
		return nil
	}
	var byGroup, shared []term
	for _, t := range terms {
		if t.index != nil {
			byGroup = append(byGroup, t)
		} else {
			shared = append(shared, t)
		}
	}
	cells := crossIndexes(byGroup, residual.Len)
	if 4*(cells.count*len(byGroup)+len(shared)) > 3*residual.Len {
		return nil
	}
	terms = slices.Concat(byGroup, shared)
	if weights != nil {
		terms = f.product(terms, f.of(f.Apply(graph.Sqrt, weights)))
	}
	blocks := factorise(terms, len(byGroup), cells, residual.Len)
	if blocks == nil {
		return nil
	}
	for i, t := range byGroup {
		terms[i].coefficient = f.Pick(terms[i].coefficient, cells.count, func(cell int) int {
			return int(t.index.At[cells.first[cell]])
		})
	}
	sum := f.Scalar(0)
	for i, block := range blocks {
		rows := len(block) / len(terms)
		var reduced []term
		for j := i; j < len(terms); j++ {
			reduced = append(reduced, term{scale: 1, column: f.Const(block[j*rows:][:rows]), coefficient: terms[j].coefficient})
		}
		r := f.build(reduced, rows)
		sum = f.Add(sum, f.Dot(r, r))
	}
	return sum
}

// squared returns r and w if n is Σ w·r² for fixed w ≥ 0, which may be nil.
func squared(g *graph.Graph, n *graph.Node) (r, w *graph.Node) {
	a, b := n.Args[0], n.Args[len(n.Args)-1]
	switch {
	case n.Kind != graph.Dot:
	case a == b:
		return a, nil
	case a.Kind == graph.Const && b.Is(graph.Mul) && b.Args[0] == b.Args[1] && g.Apply(graph.Abs, a) == a:
		return b.Args[0], a
	}
	return nil, nil
}

// factorise reduces the terms' columns, of which the first grouped vary by cell.
// Block i < grouped holds row i of each cell's triangle; the last block is the
// triangle of the other columns. Blocks are stored by columns. It returns nil
// if the data are not finite.
func factorise(terms []term, grouped int, cells grouping, rows int) [][]float64 {
	width, shared := len(terms), len(terms)-grouped
	blocks := make([][]float64, grouped+1)
	for i := range grouped {
		blocks[i] = graph.Buffer(cells.count * width)
	}
	blocks[grouped] = graph.Buffer(shared * width)

	// Scaling by powers of two is exact and keeps squares in range.
	terms, units := slices.Clone(terms), make([]float64, width)
	for j := range terms {
		_, exponent := math.Frexp(terms[j].scale * terms[j].column.Magnitude())
		units[j] = math.Ldexp(1, exponent)
		terms[j].scale /= units[j]
	}
	r := newTriangle(width, rows)
	take := func(block []float64, stride, row, from int) {
		for j := from; j < width; j++ {
			block[j*stride+row], r.at[from*width+j] = r.at[from*width+j]*units[j], 0
		}
	}
	if grouped == 0 {
		r.absorbRows(terms, nil, rows)
	}
	for cell, members := range cells.members() {
		r.absorbRows(terms, members, len(members))
		for i := range grouped {
			take(blocks[i], cells.count, cell, i)
		}
	}
	for i := range shared {
		take(blocks[grouped], shared, i, grouped+i)
	}
	for _, block := range blocks {
		if !vec.Finite(vec.Sum(block)) {
			return nil
		}
	}
	return blocks
}
