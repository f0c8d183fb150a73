package fold

import (
	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

// foldSolvedSquares rewrites the sum of squares of a multivariate normal's whitened residuals, or returns nil.
// If each column of the residuals is linear in some columns of data A = QR, they are A·C. A solve works on
// each row alone, so it commutes with Q, and R·C gives the same sum.
func foldSolvedSquares(f *linearForms, n *graph.Node) *graph.Node {
	solved, weights := squared(f.Graph, n)
	if solved == nil || weights != nil || !solved.Runs("solve") {
		return nil
	}
	size, transposed := solved.Triangle()
	residuals, rows := solved.Args[1], solved.Len/size
	var data []term
	places := map[*graph.Node]int{}
	forms := make([][]term, size)
	for j := range forms {
		if 4*(len(data)+1) > 3*rows {
			return nil
		}
		forms[j] = f.of(columnOf(f.Graph, residuals, j, rows))
		for _, t := range forms[j] {
			if t.opaque() || t.index != nil {
				return nil
			}
			if _, seen := places[t.column]; !seen {
				places[t.column] = len(data)
				data = append(data, term{scale: 1, column: t.column})
			}
		}
	}
	if 4*len(data) > 3*rows || len(data) > maxTerms {
		return nil
	}
	blocks := factorise(data, 0, crossIndexes(nil, rows), rows)
	if blocks == nil {
		return nil
	}
	height, columns := len(data), make([]*graph.Node, size)
	for j, form := range forms {
		var reduced []term
		for _, t := range form {
			t.column = f.Const(blocks[0][places[t.column]*height:][:height])
			reduced = append(reduced, t)
		}
		columns[j] = f.Broadcast(f.build(reduced, height), height)
	}
	folded := f.Solve(solved.Args[0], f.Concat(columns...), size, transposed)
	return f.Dot(folded, folded)
}

// columnOf returns a column of a matrix, as the same operations on its arguments' columns.
func columnOf(g *graph.Graph, matrix *graph.Node, j, rows int) *graph.Node {
	at := make([]int32, rows)
	for i := range at {
		at[i] = int32(j*rows + i)
	}
	return g.Restrict(g.NewIndex(at, matrix.Len))(matrix)
}
