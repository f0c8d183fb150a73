package record

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

const (
	// minLanes is the fewest that are worth vector code of their own.
	minLanes = 64
	// maxSources is the most parts into which a table is split so that its arguments need not be joined.
	maxSources = 8
)

// lower builds a table of built cells, and returns the place of each lane.
func (b *Builder) lower(t *table) []cell {
	b.at = t.at
	if parts := t.bySource(); parts != nil {
		return t.inParts(parts, b.lower)
	}
	if kept, index := t.withoutRepeats(b.forMatrix); kept != nil {
		places := b.lowerAll(t.pick(kept))
		all := make([]cell, t.lanes)
		for i, at := range index {
			all[i] = places[at]
		}
		return all
	}
	return b.lowerAll(t)
}

func (b *Builder) lowerAll(t *table) []cell {
	result := b.together(t)
	if result == (expr{}) {
		return t.inParts(t.parts(), b.lowerAll)
	}
	places, first := make([]cell, t.lanes), b.addBatch(result)
	for i := range places {
		places[i] = shifted(first, i*t.size)
	}
	return places
}

func (t *table) inParts(parts [][]int32, lower func(*table) []cell) []cell {
	places := make([]cell, t.lanes)
	for _, part := range parts {
		for i, place := range lower(t.pick(part)) {
			places[part[i]] = place
		}
	}
	return places
}

// bySource splits the lanes of a long table whose arguments come from a few long vectors, or returns nil.
// Joining those would copy them, and hide from the compiler what each is.
func (t *table) bySource() [][]int32 {
	if t.lanes < 4*minLanes || t.op.Batching != value.Elementwise {
		return nil
	}
	for _, c := range t.varying() {
		if hasOneSource(c.cells) {
			continue
		}
		parts := partition(t.lanes, func(i int) int { return sourceOf(c.cells[i]) })
		if len(parts) > maxSources {
			continue
		}
		if kept, _ := distinctCells(c.cells); len(kept) == t.lanes {
			return parts
		}
	}
	return nil
}

// together returns the results of all lanes as one expression, or the zero Expr if the operation cannot do that.
func (b *Builder) together(t *table) expr {
	if t.lanes > 1 && (t.op.Batching == value.OneByOne || !t.op.Random && len(t.varying()) == 0) {
		return expr{}
	}
	args := b.arguments(t, 0)
	if t.op.Random {
		b.draws++
		args = append(args, value.Arg{Expr: b.Seed.Shift(float64(b.draws))})
	}
	result := t.op.Lower(args)
	if result == (expr{}) && t.lanes > 1 {
		return result
	}
	t.op.Check(result.Err())
	if t.lanes > 1 && t.op.Batching == value.Elementwise {
		return result.Broadcast(t.lanes)
	}
	if result.Shape().Size() != t.lanes*t.size {
		panic("record: " + t.op.Name + " gives " + result.Shape().String() + ", which does not fit its lanes")
	}
	return result
}

// arguments returns the expressions of the columns from one on.
func (b *Builder) arguments(t *table, from int) []value.Arg {
	var args []value.Arg
	for _, c := range t.columns[from:] {
		if c.shared() && (t.op.Batching == value.Rows || t.op.Random) {
			c.cells = slices.Repeat(c.cells, t.lanes)
		}
		args = append(args, value.Arg{Expr: b.assemble(c.cells, c.wholeShape()), Stacked: !c.shared()})
	}
	return args
}

// parts splits a table that cannot be lowered at once: by its largest varying argument, or else into single lanes.
func (t *table) parts() [][]int32 {
	if varying := t.varying(); len(varying) > 1 && t.op.Batching == value.Mixed {
		largest := varying[len(varying)-1]
		for _, c := range varying {
			if c.size > largest.size {
				largest = c
			}
		}
		_, index := distinctLanes([]*column{largest}, t.lanes, t.lanes)
		return partition(t.lanes, func(i int) int { return int(index[i]) })
	}
	return partition(t.lanes, func(i int) int { return i })
}

func (t *table) varying() []*column {
	var columns []*column
	for k := range t.columns {
		if !t.columns[k].shared() {
			columns = append(columns, &t.columns[k])
		}
	}
	return columns
}

// withoutRepeats returns the lanes that differ, if that is worth a gather. Lane i equals lane kept[index[i]].
func (t *table) withoutRepeats(forMatrix bool) (kept, index []int32) {
	varying := t.varying()
	switch {
	case t.op.Random || t.lanes == 1:
		return nil, nil
	case len(varying) == 0:
		return []int32{0}, make([]int32, t.lanes)
	case t.op.Batching == value.OneByOne:
		return distinctLanes(varying, t.lanes, t.lanes-1)
	case isArithmetic(t.op) && !t.recurs && !forMatrix && (len(varying) > 1 || value.AllKnown(varying[0].cells)):
		return nil, nil // a linear predictor keeps its rows, for folding
	}
	return distinctLanes(varying, t.lanes, t.lanes/2)
}

func isArithmetic(op *value.Op) bool {
	return op == value.Add || op == value.Sub || op == value.Mul || op == value.Div || op == value.Neg || op == value.Select
}

// distinctLanes finds the lanes that differ in some columns, or returns nil if there are over limit of them.
func distinctLanes(columns []*column, lanes, limit int) (kept, index []int32) {
	for _, c := range columns {
		if limit < lanes && !value.IsKnown(c.cells[0]) && isRun(c.cells, c.cells[0]) {
			return nil, nil
		}
	}
	index = make([]int32, lanes)
	seen := map[uint64]int32{}
	for i := range lanes {
		hash := uint64(0)
		for _, c := range columns {
			for _, x := range c.lane(i) {
				hash = (hash ^ math.Float64bits(x)) * 0x9E3779B97F4A7C15
				hash ^= hash >> 32
			}
		}
		at, found := seen[hash]
		differs := func(c *column) bool { return !slices.EqualFunc(c.lane(i), c.lane(int(kept[at])), value.Same) }
		if !found || slices.ContainsFunc(columns, differs) {
			if len(kept) == limit {
				return nil, nil
			}
			at = int32(len(kept))
			seen[hash] = at
			kept = append(kept, int32(i))
		}
		index[i] = at
	}
	return kept, index
}
