package fold

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
)

// grouping sorts rows into cells of rows that are equal in some columns.
type grouping struct {
	count int
	cell  []int32 // by row
	first []int32 // by cell: its first row
}

// keys are the columns by which rows are compared.
type keys struct {
	indexes [][]int32
	columns [][]float64
}

func (k keys) hash(row int) uint64 {
	var hash uint64
	for _, index := range k.indexes {
		hash = graph.Mix(hash, uint64(index[row]))
	}
	for _, column := range k.columns {
		hash = graph.Mix(hash, math.Float64bits(column[row]))
	}
	return hash
}

func (k keys) equal(a, b int) bool {
	return !slices.ContainsFunc(k.indexes, func(index []int32) bool { return index[a] != index[b] }) &&
		!slices.ContainsFunc(k.columns, func(column []float64) bool { return column[a] != column[b] })
}

// group returns the cells of the first rows, numbered as they appear. It stops
// early, with a count above most, if there are more than that.
func (k keys) group(rows, most int) grouping {
	var cells grouping
	byHash := map[uint64]int32{}
	for row := 0; row < rows && cells.count <= most; row++ {
		hash := k.hash(row)
		cell, seen := byHash[hash]
		if !seen || !k.equal(row, int(cells.first[cell])) { // a collision only costs a cell
			cell = int32(cells.count)
			byHash[hash] = cell
			cells.first = append(cells.first, int32(row))
			cells.count++
		}
		cells.cell = append(cells.cell, cell)
	}
	return cells
}

// sortBy renumbers the cells in the order of an index, so that gathering by it
// from the cells' first rows is sequential, and often free.
func (c *grouping) sortBy(index []int32) {
	slices.SortStableFunc(c.first, func(a, b int32) int { return int(index[a] - index[b]) })
	renumbered := make([]int32, c.count)
	for cell, row := range c.first {
		renumbered[c.cell[row]] = int32(cell)
	}
	for row, cell := range c.cell {
		c.cell[row] = renumbered[cell]
	}
}

// crossIndexes groups rows by all the indexes of the terms.
func crossIndexes(terms []term, rows int) grouping {
	if len(terms) == 0 {
		return grouping{}
	}
	var k keys
	for i, t := range terms {
		if !slices.ContainsFunc(terms[:i], func(u term) bool { return u.index == t.index }) {
			k.indexes = append(k.indexes, t.index.At)
		}
	}
	cells := k.group(rows, rows/len(terms))
	cells.sortBy(k.indexes[0])
	return cells
}

// members lists the rows of each cell.
func (c grouping) members() [][]int32 {
	sizes := make([]int, c.count)
	for _, cell := range c.cell {
		sizes[cell]++
	}
	members, room := make([][]int32, c.count), make([]int32, len(c.cell))
	for cell, size := range sizes {
		members[cell], room = room[:0:size], room[size:]
	}
	for row, cell := range c.cell {
		members[cell] = append(members[cell], int32(row))
	}
	return members
}
