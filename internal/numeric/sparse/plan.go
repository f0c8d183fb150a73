package sparse

import "slices"

// A Plan is an order of elimination and a layout of the factor in that order.
//
// The first n slots hold the diagonal in Place order, and the blocks hold what lies below it.
type Plan struct {
	place   []int32   // by index
	pattern [][]int32 // by place: the places of the rows below the diagonal
	owner   []int32   // by place: its block
	blocks  []block
	size    int
	scratch int // the most that a block needs
	leaves  int // how many of the first columns no other updates
	cost    float64
}

// A block is a run of columns that one method eliminates. Its rows and columns are places.
type block interface {
	// slot returns where an entry below the diagonal is stored, or none.
	slot(row, column int32) int
	// link finds the slots that the block updates, once all are laid out.
	link(p *Plan)
	factorise(f *Factor)
	solveLower(f *Factor, v []float64)
	solveUpper(f *Factor, v []float64)
	pullback(f *Factor)
}

// Analyse orders an n×n symmetric pattern to reduce fill. Rows and cols list its entries in either
// triangle, perhaps repeatedly; the diagonal is always present. Indexes marked in last, which may be
// nil, are eliminated after all others. It returns nil as soon as [Plan.Cost] would exceed budget.
func Analyse(n int, rows, cols []int32, last []bool, budget float64) *Plan {
	e, affordable := minimumDegree(n, rows, cols, last, budget)
	if !affordable {
		return nil
	}
	p := layOut(e, last)
	if p.cost > budget || p.size > mostSlots {
		return nil
	}
	for _, b := range p.blocks {
		b.link(p)
	}
	return p
}

// mostSlots keeps a slot within 32 bits.
const mostSlots = 1<<31 - 1

// Cost estimates the nanoseconds of one factorisation, one pullback and four solves. It comes from
// counted work, so it is the same on every machine.
func (p *Plan) Cost() float64 { return p.cost }

// Size returns the number of slots that hold a matrix or its adjoint, with fill and padding.
func (p *Plan) Size() int { return p.size }

// Slot returns where entry (i, j), which is also (j, i), is stored. It must be in the pattern.
func (p *Plan) Slot(i, j int) int { return int(p.slot(p.place[i], p.place[j])) }

// Place returns where index i lies in the vectors that a [Factor] takes.
func (p *Plan) Place(i int) int { return int(p.place[i]) }

// slot is Slot by places. Padding asks for entries that the factor lacks; they share a spare slot,
// to which only zeros are added.
func (p *Plan) slot(a, b int32) int32 {
	if a == b {
		return a
	}
	row, column := max(a, b), min(a, b)
	slot := p.blocks[p.owner[column]].slot(row, column)
	if slot == none {
		slot = len(p.place)
	}
	return int32(slot)
}

// appendPairs adds the slots of the lower triangle on some rows, column by column.
func (p *Plan) appendPairs(slots, rows []int32) []int32 {
	slots = slices.Grow(slots, triangle(len(rows)))
	for k, column := range rows {
		for _, row := range rows[k:] {
			slots = append(slots, p.slot(row, column))
		}
	}
	return slots
}

func triangle(n int) int { return n * (n + 1) / 2 }

// position returns where x is in a sorted list, or none.
func position(sorted []int32, x int32) int {
	k, found := slices.BinarySearch(sorted, x)
	if !found {
		return none
	}
	return k
}
