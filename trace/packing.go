package trace

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A packing lets the columns that have been equal in every draw so far share a slot of a row.
// A program often derives one value for each of thousands of subjects, with few distinct among them.
// It never changes. A nil packing gives each column a slot of its own.
type packing struct {
	slots   []int32 // by column
	columns []int32 // the first in each slot
	splits  int     // the draws that have refined it
}

const (
	// leastPacked is the width below which a draw is as quick to copy as to compare.
	leastPacked = 256
	// mostSplits bounds the packings of a chain, each of which takes about half the memory of a draw.
	mostSplits = 32
)

// newPacking has one slot for all columns, which the first draw will split.
func newPacking(width int) *packing {
	if width < leastPacked || width > math.MaxInt32 {
		return nil
	}
	return &packing{slots: make([]int32, width), columns: []int32{0}}
}

// rowLength returns the number of slots for a draw of some width.
func (p *packing) rowLength(width int) int {
	if p == nil {
		return width
	}
	return len(p.columns)
}

// refined returns the coarsest packing within p that also holds a draw, bit for bit. That is p itself
// if it does, and nil if it would have too many slots or splits to pay for its memory.
func (p *packing) refined(values []float64) *packing {
	if p == nil {
		return nil
	}
	type class struct {
		slot int32
		bits uint64
	}
	var added map[class]int32
	next := p
	for column, slot := range p.slots {
		bits := math.Float64bits(values[column])
		if bits == math.Float64bits(values[p.columns[slot]]) {
			continue
		}
		if next == p {
			next = &packing{slices.Clone(p.slots), slices.Clone(p.columns), p.splits + 1}
			added = map[class]int32{}
		}
		place, found := added[class{slot, bits}]
		if !found {
			place = int32(len(next.columns))
			added[class{slot, bits}] = place
			next.columns = append(next.columns, int32(column))
		}
		if len(next.columns) > len(values)/2 || next.splits > mostSplits {
			return nil
		}
		next.slots[column] = place
	}
	return next
}

// pack fills a row from a draw that p holds.
func (p *packing) pack(row, values []float64) {
	if p == nil {
		copy(row, values)
	} else {
		vec.Gather(row, values, p.columns)
	}
}

// unpack fills dst with a row's columns from first on.
func (p *packing) unpack(dst, row []float64, first int) {
	if p == nil {
		copy(dst, row[first:])
	} else {
		vec.Gather(dst, row, p.slots[first:])
	}
}

func (p *packing) slot(column int) int {
	if p == nil {
		return column
	}
	return int(p.slots[column])
}

// of returns a packing that unpacks only some columns from the same rows.
func (p *packing) of(columns []int) *packing {
	slots := make([]int32, len(columns))
	for j, column := range columns {
		slots[j] = int32(p.slot(column))
	}
	return &packing{slots: slots}
}
