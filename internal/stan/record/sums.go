package record

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

const (
	// maxSlots is the most summands in a row that are added as one vector each.
	maxSlots = 16
	// maxPadding is how much larger than its entries a dense matrix may be.
	maxPadding = 3
)

// summand is weight·cell.
type summand struct {
	cell   cell
	weight float64
}

// entry is a summand of one row of a linear form.
type entry struct {
	summand
	row int32
}

func (g *group) factorColumn() int {
	switch {
	case (g.op == value.Mul || g.op == value.Div) && value.AllKnown(g.columns[1].cells):
		return 1
	case g.op == value.Mul && value.AllKnown(g.columns[0].cells):
		return 0
	}
	return -1
}

func (n *node) isLinear() bool {
	return n.op == value.Add || n.op == value.Sub || n.op == value.Neg || n.op == value.Sum || n.factor >= 0
}

// pushSummands appends those of weight times a linear lane, last first.
func (n *node) pushSummands(stack []summand, index int, weight float64) []summand {
	arg := func(k int) cell { return n.columns[k].lane(index)[0] }
	switch n.op {
	case value.Add:
		return append(stack, summand{arg(1), weight}, summand{arg(0), weight})
	case value.Sub:
		return append(stack, summand{arg(1), -weight}, summand{arg(0), weight})
	case value.Neg:
		return append(stack, summand{arg(0), -weight})
	case value.Mul:
		return append(stack, summand{arg(1 - n.factor), weight * arg(n.factor)})
	case value.Div:
		return append(stack, summand{arg(0), weight / arg(1)})
	}
	for _, c := range slices.Backward(n.columns[0].lane(index)) {
		stack = append(stack, summand{c, weight})
	}
	return stack
}

// addUp builds lanes of a linear component as one sparse product. It refuses
// if they share partial sums, since writing those out could take quadratic time.
func (b *Builder) addUp(lanes []lane) bool {
	within := b.nodes[lanes[0].group].component
	offsets := make([]float64, len(lanes))
	var (
		entries []entry
		stack   []summand
	)
	b.pass++
	for row, l := range lanes {
		stack = append(stack, summand{reference(int(l.group), int(l.index)), 1})
		for len(stack) > 0 {
			s := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if value.IsKnown(s.cell) {
				offsets[row] += s.weight * s.cell
				continue
			}
			n, index, _ := b.locate(s.cell)
			switch inside := n.component == within && !n.isBuilt(index); {
			case inside && n.stamps[index] == b.pass:
				return false
			case inside:
				n.stamps[index] = b.pass
				stack = n.pushSummands(stack, index, s.weight)
			case n.factor >= 0 && !n.component.cyclic:
				stack = n.pushSummands(stack, index, s.weight)
			default:
				entries = append(entries, entry{s, int32(row)})
			}
		}
	}
	first := b.addBatch(b.linearForm(entries, offsets))
	for row, l := range lanes {
		b.nodes[l.group].places[l.index] = shifted(first, row)
	}
	return true
}

// linearForm returns the vector that adds entries, whose cells are recorded and whose rows rise, to offsets.
func (b *Builder) linearForm(entries []entry, offsets []float64) expr {
	total := autodiff.Const(offsets)
	for _, members := range partition(len(entries), func(i int) int { return sourceOf(entries[i].cell) }) {
		part := make([]entry, len(members))
		for i, member := range members {
			part[i] = entries[member]
		}
		total = total.Add(b.product(part, len(offsets)))
	}
	return total
}

// product returns the sums of entries by row, in the form that the compiler does best with.
func (b *Builder) product(entries []entry, rows int) expr {
	cells, weights := make([]cell, len(entries)), make([]float64, len(entries))
	slots := len(entries) / rows
	even := slots*rows == len(entries)
	for i, e := range entries {
		cells[i], weights[i] = e.cell, e.weight
		even = even && int(e.row) == i/slots
	}
	shape := []int{len(entries)}
	if even && rows > 1 {
		shape = []int{rows, slots}
	}
	cells = b.resolve(cells, shape)
	if rows == 1 {
		return weighted(b.assemble(cells, shape), weights).Sum()
	}
	if dense := b.denseProduct(entries, cells, rows); dense != (expr{}) {
		return dense
	}
	switch {
	case even && slots <= maxSlots:
		cells, weights = byColumns(cells, shape), byColumns(weights, shape)
		total := autodiff.Const(0)
		for from := 0; from < len(cells); from += rows {
			total = total.Add(weighted(b.assemble(cells[from:from+rows], shape[:1]), weights[from:from+rows]))
		}
		return total
	case even:
		return weighted(b.assemble(cells, shape), weights).RowSums()
	}
	row, col := make([]int, len(entries)), make([]int, len(entries))
	for i, e := range entries {
		row[i], col[i] = int(e.row), i
	}
	return autodiff.SparseMatVec(rows, autodiff.Const(row), autodiff.Const(col), autodiff.Const(weights), b.vector(cells))
}

// denseProduct returns X·b, or the zero Expr if X would be mostly zeros, or if one of those could meet an infinity.
func (b *Builder) denseProduct(entries []entry, built []cell, rows int) expr {
	kept, index := distinctCells(built)
	if len(kept) == 1 || len(kept) == len(built) || rows*len(kept) > maxPadding*len(entries) {
		return expr{}
	}
	matrix, filled := make([]float64, rows*len(kept)), make([]bool, rows*len(kept))
	for i, e := range entries {
		matrix[int(e.row)*len(kept)+index[i]] += e.weight
		filled[int(e.row)*len(kept)+index[i]] = true
	}
	if slices.Contains(filled, false) && !b.batches[sourceOf(kept[0])].finite {
		return expr{}
	}
	return autodiff.ConstArray(matrix, rows, len(kept)).MatMul(b.vector(kept))
}
