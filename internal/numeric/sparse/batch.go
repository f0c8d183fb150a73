package sparse

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A batch is columns of which none updates another, eliminated side by side as the lanes of vectors.
// All have the same shared rows, and then equally many rows of their own. Each row of the batch is
// stored across the lanes, so the shared rows are a dense matrix.
type batch struct {
	first, lanes int
	base, stride int
	tile         int // how many lanes are taken at a time, to stay in the cache
	shared       []int32
	own          []spread // the places of each own row
	square       []int32  // the slots of the pairs of shared rows
	pairs        []pair   // all the other pairs
}

// A pair is two rows of a batch, of which the first is an own row, and the slots where they meet.
type pair struct {
	row, other int
	slots      spread
}

// newBatch takes its shared rows as indexes.
func (p *Plan) newBatch(first, end int32, shared []int32, own int) block {
	const (
		tileSlots = 2048
		leastTile = 64
	)
	b := &batch{first: int(first), lanes: int(end - first), shared: shared, own: make([]spread, own)}
	for k, i := range shared {
		shared[k] = p.place[i]
	}
	slices.Sort(shared)
	for k := range b.own {
		b.own[k].at = make([]int32, b.lanes)
	}
	for lane, rows := range p.pattern[first:end] {
		for k := 0; k < own; rows = rows[1:] {
			if position(shared, rows[0]) == none {
				b.own[k].at[lane] = rows[0]
				k++
			}
		}
	}
	height := len(shared) + own
	b.tile = min(b.lanes, vec.Padded(max(leastTile, tileSlots/(height+1))))
	b.stride = strideFor(b.lanes)
	b.base = p.reserve(height*b.stride, vec.Padded(b.tile)+len(shared)*len(shared))
	return b
}

func (b *batch) slot(row, column int32) int {
	lane, k := int(column)-b.first, position(b.shared, row)
	if k != none {
		return b.base + k*b.stride + lane
	}
	for k := range b.own {
		if b.own[k].at[lane] == row {
			return b.base + (len(b.shared)+k)*b.stride + lane
		}
	}
	return none
}

func (b *batch) link(p *Plan) {
	b.square = p.appendPairs(nil, b.shared)
	shared := len(b.shared)
	for k, own := range b.own {
		b.own[k] = newSpread(own.at)
		for other := range shared + k + 1 {
			slots := make([]int32, b.lanes)
			for lane, row := range own.at {
				if other < shared {
					slots[lane] = p.slot(row, b.shared[other])
				} else {
					slots[lane] = p.slot(row, b.own[other-shared].at[lane])
				}
			}
			b.pairs = append(b.pairs, pair{shared + k, other, newSpread(slots)})
		}
	}
}

// row returns some lanes of one of the batch's rows.
func (b *batch) row(slots []float64, k, from, lanes int) []float64 {
	return slots[b.base+k*b.stride+from:][:lanes]
}

// room splits the scratch into a vector for a tile and a square for the shared rows.
func (b *batch) room(f *Factor) (lanes, square []float64) {
	return f.scratch[:b.tile], f.scratch[vec.Padded(b.tile):][:len(b.shared)*len(b.shared)]
}

func (b *batch) factorise(f *Factor) {
	h, n, shared := f.matrix, f.multiplier, len(b.shared)
	room, square := b.room(f)
	clear(square)
	for from := 0; from < b.lanes; from += b.tile {
		lanes := min(b.tile, b.lanes-from)
		inverse := f.inverse[b.first+from:][:lanes]
		vec.ScalarDiv(inverse, 1, h[b.first+from:])
		for k := range shared + len(b.own) {
			vec.ScaledMul(b.row(n, k, from, lanes), -1, b.row(h, k, from, lanes), inverse)
		}
		for k := range shared {
			vec.MatTVecAdd(square[k*shared:][k:shared], h[b.base+k*b.stride+from:], b.stride, b.row(n, k, from, lanes))
		}
		for k := range b.pairs {
			pair := &b.pairs[k]
			pair.slots.addProducts(h, from, b.row(h, pair.row, from, lanes), b.row(n, pair.other, from, lanes), room)
		}
	}
	f.addPairs(b.square, square, shared, shared)
}

func (b *batch) solveLower(f *Factor, v []float64) {
	room, square := b.room(f)
	sums := square[:len(b.shared)]
	clear(sums)
	for from := 0; from < b.lanes; from += b.tile {
		x := v[b.first+from:][:min(b.tile, b.lanes-from)]
		if len(sums) > 0 {
			vec.MatTVecAdd(sums, f.multiplier[b.base+from:], b.stride, x)
		}
		for k := range b.own {
			b.own[k].addProducts(v, from, x, b.row(f.multiplier, len(sums)+k, from, len(x)), room)
		}
	}
	for k, row := range b.shared {
		v[row] += sums[k]
	}
}

func (b *batch) solveUpper(f *Factor, v []float64) {
	room, square := b.room(f)
	known := square[:len(b.shared)]
	for k, row := range b.shared {
		known[k] = v[row]
	}
	for from := 0; from < b.lanes; from += b.tile {
		x := v[b.first+from:][:min(b.tile, b.lanes-from)]
		if len(known) > 0 {
			vec.MatVecAdd(x, f.multiplier[b.base+from:], b.stride, known)
		}
		for k := range b.own {
			vec.MulAdd(x, b.own[k].get(v, from, room[:len(x)]), b.row(f.multiplier, len(known)+k, from, len(x)), x)
		}
	}
}

func (b *batch) pullback(f *Factor) {
	g, n, shared := f.matrix, f.multiplier, len(b.shared)
	room, square := b.room(f)
	f.getPairs(b.square, square, shared, shared)
	for from := 0; from < b.lanes; from += b.tile {
		lanes := min(b.tile, b.lanes-from)
		b.seed(f, from, room[:lanes])
		if shared > 0 {
			vec.MatMulAdd(g[b.base+from:], b.stride, n[b.base+from:], b.stride, square, 1, shared, lanes, shared, shared)
		}
		for k := range b.pairs {
			pair := &b.pairs[k]
			entries := pair.slots.get(g, from, room[:lanes])
			row, other := b.row(g, pair.row, from, lanes), b.row(g, pair.other, from, lanes)
			vec.MulAdd(row, entries, b.row(n, pair.other, from, lanes), row)
			if pair.other != pair.row {
				vec.MulAdd(other, entries, b.row(n, pair.row, from, lanes), other)
			}
		}
		diagonal := g[b.first+from:][:lanes]
		for k := range shared + len(b.own) {
			vec.MulAdd(diagonal, b.row(g, k, from, lanes), b.row(n, k, from, lanes), diagonal)
		}
	}
}

// seed starts as many lanes of G as room has at Σ left·r.
func (b *batch) seed(f *Factor, from int, room []float64) {
	r0, r1 := f.right[0][b.first+from:], f.right[1][b.first+from:]
	for k := range len(b.shared) + len(b.own) {
		g := b.row(f.matrix, k, from, len(room))
		switch {
		case !f.seeded:
			vec.Fill(g, 0)
		case k < len(b.shared):
			vec.Axpby(g, f.left[0][b.shared[k]], r0, f.left[1][b.shared[k]], r1)
		default:
			own := &b.own[k-len(b.shared)]
			vec.Mul(g, own.get(f.left[0], from, room), r0)
			vec.MulAdd(g, own.get(f.left[1], from, room), r1, g)
		}
	}
}
