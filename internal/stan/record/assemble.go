package record

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// batch is an expression whose elements, row by row, built cells refer to.
type batch struct {
	whole, flat expr
	finite      bool // as a leaf is
}

// addBatch returns the built cell of an expression's first element.
func (b *Builder) addBatch(x expr) cell {
	if len(b.batches) == maxGroups {
		value.Fail("the program needs more than the limit of %d operations that are not vector code", maxGroups)
	}
	b.batches = append(b.batches, batch{whole: x})
	return reference(len(b.batches)-1, 0)
}

func shifted(c cell, by int) cell { return value.Reference(value.Address(c) + uint64(by)) }

// sourceOf returns the batch or group of a cell, or −1 for a number.
func sourceOf(c cell) int {
	if value.IsKnown(c) {
		return -1
	}
	source, _ := split(c)
	return source
}

func hasOneSource(cells []cell) bool {
	first := sourceOf(cells[0])
	return !slices.ContainsFunc(cells, func(c cell) bool { return sourceOf(c) != first })
}

// byColumns orders the cells of a value as the compiler does, with the first axis varying fastest.
func byColumns(cells []cell, shape []int) []cell {
	if len(shape) < 2 {
		return cells
	}
	inner := make([]cell, len(cells)/shape[0]) // positions
	for i := range inner {
		inner[i] = float64(i)
	}
	ordered := make([]cell, 0, len(cells))
	for _, first := range byColumns(inner, shape[1:]) {
		for at := int(first); at < len(cells); at += len(inner) {
			ordered = append(ordered, cells[at])
		}
	}
	return ordered
}

// assemble returns the expression whose elements are some built cells.
func (b *Builder) assemble(cells []cell, shape []int) expr {
	if value.AllKnown(cells) {
		return autodiff.ConstArray(cells, shape...)
	}
	if source := sourceOf(cells[0]); source >= 0 && isRun(cells, reference(source, 0)) {
		if whole := b.batches[source].whole; whole.Shape().Equal(shape) {
			return whole
		}
	}
	if uniform(cells) {
		source, position := split(cells[0])
		return b.element(source, position).Broadcast(shape...)
	}
	flat := b.vector(byColumns(cells, shape))
	if len(shape) == 1 {
		return flat
	}
	reversed := slices.Clone(shape)
	slices.Reverse(reversed)
	return flat.Reshape(reversed...).Transpose()
}

// isRun reports whether the cells are references that follow one another from first.
func isRun(cells []cell, first cell) bool {
	for i, c := range cells {
		if math.Float64bits(c) != math.Float64bits(first)+uint64(i) {
			return false
		}
	}
	return true
}

func (b *Builder) element(source, position int) expr {
	if whole := b.batches[source].whole; len(whole.Shape()) == 0 {
		return whole
	}
	return b.flat(source).At(position)
}

func (b *Builder) flat(source int) expr {
	s := &b.batches[source]
	if s.flat == (expr{}) {
		s.flat = s.whole
		if len(s.whole.Shape()) != 1 {
			s.flat = s.whole.Reshape(-1)
		}
	}
	return s.flat
}

// vector joins the cells of each source, and then puts them in order.
func (b *Builder) vector(cells []cell) expr {
	if hasOneSource(cells) {
		return b.fromOneSource(cells)
	}
	kept, index := distinctCells(cells)
	var parts []expr
	moved := make([]int, len(kept))
	next := 0
	for _, members := range partition(len(kept), func(i int) int { return sourceOf(kept[i]) }) {
		part := make([]cell, len(members))
		for i, member := range members {
			part[i] = kept[member]
			moved[member] = next
			next++
		}
		parts = append(parts, b.fromOneSource(part))
	}
	inOrder := true
	for i, at := range index {
		index[i] = moved[at]
		inOrder = inOrder && index[i] == i
	}
	if inOrder {
		return autodiff.Concat(parts...)
	}
	return autodiff.Concat(parts...).Gather(autodiff.Const(index))
}

func (b *Builder) fromOneSource(cells []cell) expr {
	if value.IsKnown(cells[0]) {
		return autodiff.Const(cells)
	}
	source, from := split(cells[0])
	flat := b.flat(source)
	switch {
	case !isRun(cells, cells[0]):
		positions := make([]float64, len(cells))
		for i, c := range cells {
			_, position := split(c)
			positions[i] = float64(position)
		}
		return flat.Gather(autodiff.Const(positions))
	case len(cells) < flat.Shape().Size():
		return flat.Slice(from, from+len(cells))
	}
	return flat
}

// distinctCells drops repeats if that leaves at most half. cells[i] is kept[index[i]].
func distinctCells(cells []cell) (kept []cell, index []int) {
	index = make([]int, len(cells))
	seen := map[uint64]int{}
	for i, c := range cells {
		at, found := seen[math.Float64bits(c)]
		if !found {
			at = len(kept)
			seen[math.Float64bits(c)] = at
			kept = append(kept, c)
		}
		index[i] = at
		if 2*len(kept) > len(cells) {
			for i := range index {
				index[i] = i
			}
			return cells, index
		}
	}
	return kept, index
}

// partition sorts the numbers below n into classes by a key, in the order of their first members.
func partition(n int, key func(i int) int) [][]int32 {
	var classes [][]int32
	numbers := map[int]int{}
	lastKey, last := 0, -1
	for i := range n {
		if k := key(i); last < 0 || k != lastKey {
			number, found := numbers[k]
			if !found {
				number = len(classes)
				numbers[k] = number
				classes = append(classes, nil)
			}
			lastKey, last = k, number
		}
		classes[last] = append(classes[last], int32(i))
	}
	return classes
}
