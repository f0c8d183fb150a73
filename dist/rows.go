package dist

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// These functions work along the last dimension, so that one formula serves a
// vector and a matrix that has such a vector in each row.

var (
	none          Expr
	zero          = lift(0)
	one           = lift(1)
	infinity      = lift(math.Inf(1))
	minusInfinity = lift(math.Inf(-1))
	undefined     = lift(math.NaN())
)

func lift[T Arg](value T) Expr { return autodiff.Const(value) }

// refuse returns an expression that holds a mistake.
func refuse(name string, err error) Expr {
	return autodiff.Compose(name, func(...Expr) (Expr, error) { return none, err })
}

func oneMinus(x Expr) Expr { return x.Neg().Shift(1) }

func rank(x Expr) int { return len(x.Shape()) }

// width returns the length of the last dimension.
func width(x Expr) int {
	if shape := x.Shape(); len(shape) > 0 {
		return shape[len(shape)-1]
	}
	return 1
}

func column(x Expr, j int) Expr {
	switch rank(x) {
	case 0:
		return x
	case 1:
		return x.At(j)
	}
	return x.Col(j)
}

func columns(x Expr, from, to int) Expr {
	if rank(x) == 1 {
		return x.Slice(from, to)
	}
	return x.SliceCols(from, to)
}

// join puts blocks of columns side by side.
func join(blocks ...Expr) Expr {
	if rank(blocks[0]) < 2 {
		return autodiff.Concat(blocks...)
	}
	flat := make([]Expr, len(blocks))
	total := 0
	for i, block := range blocks {
		flat[i], total = block.T().Reshape(-1), total+width(block)
	}
	return autodiff.Concat(flat...).Reshape(total, blocks[0].Shape()[0]).T()
}

// asColumn makes a block of one column from a number for each row of like.
func asColumn(perRow, like Expr) Expr {
	if rank(like) < 2 {
		return perRow.Reshape(1)
	}
	return perRow.Broadcast(like.Shape()[0]).Reshape(like.Shape()[0], 1)
}

func runningSums(x Expr) Expr {
	if rank(x) < 2 {
		return x.CumSum()
	}
	if x.Shape()[0] < width(x) { // the graph grows with the shorter side
		return x.T().CumSum().T()
	}
	sums, total := make([]Expr, width(x)), zero
	for j := range sums {
		total = total.Add(x.Col(j))
		sums[j] = total
	}
	return autodiff.StackCols(sums...)
}

func differences(x Expr) Expr { return columns(x, 1, autodiff.End).Sub(columns(x, 0, -1)) }

func reversed(x Expr) Expr {
	order := make([]int, width(x))
	for j := range order {
		order[j] = len(order) - 1 - j
	}
	if rank(x) == 1 {
		return x.Gather(lift(order))
	}
	return x.T().Gather(lift(order)).T()
}

// rowTotals adds a few columns one by one, so that a matrix that was stacked
// from them is never formed.
func rowTotals(x Expr) Expr {
	if width(x) > 4 || width(x) == 0 {
		return x.RowSums()
	}
	total := column(x, 0)
	for j := 1; j < width(x); j++ {
		total = total.Add(column(x, j))
	}
	return total
}

// all reduces a 0/1 condition to its leading dimensions.
func all(condition Expr, keep int) Expr {
	for rank(condition) > max(0, keep) {
		condition = rowTotals(condition).Eq(lift(width(condition)))
	}
	return condition
}

// inEachRow lets a vector that all rows share combine with like.
func inEachRow(shared, like Expr) Expr {
	if rank(shared) == 1 && rank(like) == 2 {
		return shared.ExpandRows(like)
	}
	return shared
}

// alongRows lets a number for each row combine with like.
func alongRows(perRow, like Expr) Expr {
	if rank(perRow) == 1 && rank(like) == 2 {
		return perRow.ExpandCols(like)
	}
	return perRow
}

// counting returns 0, 1, …, n − 1.
func counting(n int) Expr { return one.Broadcast(n).CumSum().Shift(-1) }

// pick returns the entry that each element of x names, from a shared table or
// from its own row of one. An x that names no entry gets an arbitrary value.
func pick(table, x Expr) Expr {
	if !x.IsConst() {
		picked := zero
		for j := range width(table) {
			picked = autodiff.Where(x.Eq(lift(j)), column(table, j), picked)
		}
		return picked
	}
	index := autodiff.Where(x.GreaterEq(zero).Mul(x.Less(lift(width(table)))), x.Floor(), zero)
	if rank(table) == 2 {
		return table.Choose(index.Broadcast(table.Shape()[0]))
	}
	return table.Gather(index.Reshape(-1)).Reshape(x.Shape()...)
}

// triangle returns a square matrix of 1s where keep holds, and 0s elsewhere.
func triangle(size int, keep func(row, col Expr) Expr) Expr {
	index := counting(size)
	return keep(index.ExpandCols(index), index.ExpandRows(index))
}
