package dist

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// These functions work along the last dimension, so that one formula serves a
// vector, a matrix that has such a vector in each row, and an array of more axes.

var (
	none          Expr
	zero          = lift(0)
	one           = lift(1)
	infinity      = lift(math.Inf(1))
	minusInfinity = lift(math.Inf(-1))
	undefined     = lift(math.NaN())
)

const lastAxis = autodiff.Axis(-1)

func lift[T Arg](value T) Expr { return autodiff.Const(value) }

// refuse returns an expression that holds a mistake.
func refuse(name string, err error) Expr {
	return autodiff.Compose(name, func(...Expr) (Expr, error) { return none, err })
}

// node applies an operation without looking for the user's call, which is far from here.
func node(op ir.Op, attrs *ir.Attrs, args ...Expr) Expr {
	n, err := ir.New(op, attrs, nil, ir.Nodes(args...)...)
	if err != nil {
		return refuse(op.String(), err)
	}
	return ir.As[Expr](n)
}

func rank(x Expr) int { return len(axesOf(x)) }

func axesOf(x Expr) ir.Axes {
	if x == none {
		return nil
	}
	return ir.Of(x).Axes
}

// width returns the length of the last dimension.
func width(x Expr) int {
	if axes := axesOf(x); len(axes) > 0 {
		return axes[len(axes)-1].Len
	}
	return 1
}

// rowsOf returns the shape of x without its last dimension.
func rowsOf(x Expr) autodiff.Shape { return x.Shape()[:max(0, rank(x)-1)] }

func column(x Expr, j int) Expr {
	if rank(x) == 0 {
		return x
	}
	return node(ir.At, &ir.Attrs{Axis: -1, Ints: []int{j}}, x)
}

func columns(x Expr, from, to int) Expr {
	return node(ir.Slice, &ir.Attrs{Axis: -1, Ints: []int{from, to}}, x)
}

// join puts blocks of columns side by side.
func join(blocks ...Expr) Expr {
	if rank(blocks[0]) < 2 {
		return autodiff.Concat(blocks...)
	}
	flat := make([]Expr, len(blocks))
	total := 0
	for i, block := range blocks {
		flat[i], total = block.Transpose().Reshape(-1), total+width(block)
	}
	shape := append(rowsOf(blocks[0]), total)
	slices.Reverse(shape)
	return autodiff.Concat(flat...).Reshape(shape...).Transpose()
}

// asColumn makes a block of one column from a number for each row of like.
func asColumn(perRow, like Expr) Expr {
	if rank(like) < 2 {
		return perRow.Reshape(1)
	}
	return perRow.Broadcast(rowsOf(like)...).Reshape(append(rowsOf(like), 1)...)
}

func runningSums(x Expr) Expr { return x.CumSumAlong(lastAxis) }

func differences(x Expr) Expr { return columns(x, 1, autodiff.End).Sub(columns(x, 0, -1)) }

func reversed(x Expr) Expr {
	order := make([]int, width(x))
	for j := range order {
		order[j] = len(order) - 1 - j
	}
	return x.GatherAlong(lastAxis, lift(order))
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
	if rank(shared) != 1 || rank(like) < 2 {
		return shared
	}
	var sources []int
	for k := range rank(like) - 1 {
		sources = append(sources, 1, k)
	}
	return node(ir.Arrange, &ir.Attrs{Ints: append(sources, 0, 0)}, shared, like)
}

// alongRows lets a number for each row combine with like.
func alongRows(perRow, like Expr) Expr {
	if rank(perRow) > 0 && rank(perRow) == rank(like)-1 {
		return perRow.ExpandAlong(lastAxis, like)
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
	if rank(table) >= 2 {
		return table.Choose(index.Broadcast(rowsOf(table)...))
	}
	return table.Gather(index.Expand(x))
}

// triangle returns a square matrix of 1s where keep holds, and 0s elsewhere.
func triangle(size int, keep func(row, col Expr) Expr) Expr {
	index := counting(size)
	return keep(index.ExpandCols(index), index.ExpandRows(index))
}
