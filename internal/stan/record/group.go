package record

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

type (
	cell = value.Cell
	expr = value.Expr
)

// A reference is a group's number and then a position among its results.
const (
	positionBits = 28
	maxGroups    = 1 << (value.ReferenceBits - positionBits)
)

func reference(group, position int) cell {
	return value.Reference(uint64(group)<<positionBits | uint64(position))
}

func split(c cell) (group, position int) {
	address := value.Address(c)
	return int(address >> positionBits), int(address & (1<<positionBits - 1))
}

// table holds the arguments of many uses of one operation.
type table struct {
	op      *value.Op
	at      syntax.Pos
	shape   []int // of one lane's result
	size    int
	lanes   int
	columns []column
	// recurs says that its lanes depend on one another.
	recurs bool
}

// group is a table whose results cells refer to. A leaf has no operation, and one lane.
type group struct {
	table
	id int
	// expected is how many lanes it will have at least.
	expected int
	// latest is the first lane of the last container that an elementwise operation was applied to.
	latest int
}

// column is one argument of every lane.
type column struct {
	shape []int
	size  int
	// cells has one lane's if all share them, and otherwise those of each lane in turn.
	cells []cell
}

func (c *column) shared() bool { return len(c.cells) == c.size }

func (c *column) lane(i int) []cell {
	if c.shared() {
		return c.cells
	}
	return c.cells[i*c.size : (i+1)*c.size]
}

// add appends the argument of a lane that follows so many others, and returns how many cells it stored.
func (c *column) add(before int, cells []cell) int {
	stored := len(c.cells)
	if before > 0 && c.shared() {
		if slices.EqualFunc(c.cells, cells, value.Same) {
			return 0
		}
		c.cells = slices.Repeat(c.cells, before)
	}
	if len(c.cells)+len(cells) > cap(c.cells) { // append grows a long slice by only a quarter
		c.cells = append(make([]cell, 0, 2*len(c.cells)+len(cells)), c.cells...)
	}
	c.cells = append(c.cells, cells...)
	return len(c.cells) - stored
}

// pick returns the table of some lanes.
func (t *table) pick(lanes []int32) *table {
	if len(lanes) == t.lanes && isIdentity(lanes) {
		return t
	}
	part := *t
	part.lanes = len(lanes)
	part.columns = slices.Clone(t.columns)
	for k := range part.columns {
		from, to := &t.columns[k], &part.columns[k]
		if from.shared() {
			continue
		}
		to.cells = nil
		for i, lane := range lanes {
			to.add(i, from.lane(int(lane)))
		}
	}
	return &part
}

func isIdentity(positions []int32) bool {
	for i, p := range positions {
		if int(p) != i {
			return false
		}
	}
	return true
}

func uniform(cells []cell) bool {
	for _, c := range cells[1:] {
		if !value.Same(c, cells[0]) {
			return false
		}
	}
	return true
}

// wholeShape returns the shape of the cells that are held, which has an axis of lanes unless they are shared.
func (c *column) wholeShape() []int {
	if c.shared() {
		return c.shape
	}
	return append([]int{len(c.cells) / c.size}, c.shape...)
}

// compact makes the column shared if its lanes are all the same.
func (c *column) compact() {
	if slices.EqualFunc(c.cells[c.size:], c.cells[:len(c.cells)-c.size], value.Same) {
		c.cells = c.cells[:c.size]
	}
}
