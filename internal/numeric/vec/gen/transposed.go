package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// blockColumns is how many columns MatTVecAdd multiplies for each load of r.
	blockColumns = 4

	// The next tile is prefetched only if two tiles fit in the L1 cache and the whole matrix is too
	// large to stay in L2. Otherwise prefetching costs more than it saves. Both are in elements.
	largestPrefetchedTile    = 3 << 10
	smallestPrefetchedMatrix = 64 << 10
)

// matTVec holds the registers of MatTVecAdd.
type matTVec struct {
	*emitter
	size           int          // of an element of a
	dst, a, stride reg.Register // dst and a point at the current columns
	ahead          reg.Register // how many rows further down to prefetch, or 0
}

func emitMatTVecAdd(e *emitter, size int) {
	m := matTVec{e, size, e.base("dst"), e.base("a"), e.inBytes("stride", size), e.zeroed()}
	left, matrixBytes := e.length("dst"), e.copyOf(m.stride)
	e.IMULQ(left, matrixBytes)
	e.CMPQ(matrixBytes, imm(8*smallestPrefetchedMatrix))
	e.unless(e.JLT, func() {
		tile := e.length("r")
		e.IMULQ(left, tile)
		e.CMPQ(tile, imm(largestPrefetchedTile))
		e.CMOVQLE(e.length("r"), m.ahead)
	})

	e.while(left, blockColumns, func() {
		m.columnBlock(blockColumns)
		e.LEAQ(operand.Mem{Base: m.a, Index: m.stride, Scale: blockColumns}, m.a)
		e.ADDQ(imm(8*blockColumns), m.dst)
	})
	for columns := 1; columns < blockColumns; columns++ {
		e.CMPQ(left, imm(columns))
		e.unless(e.JNE, func() { m.columnBlock(columns) })
	}
	e.leave()
}

// columnBlock adds to dst the dot products of r with the next columns. The tape goes down a tall
// matrix tile by tile, and this tile is in the cache by now, so memory is free to bring the next.
func (m matTVec) columnBlock(columns int) {
	const interleave = 2
	e := m.emitter
	c := cursor{e: e, index: e.zeroed(), bases: map[string]reg.Register{"r": e.base("r")}}
	starts := []reg.Register{m.a}
	for j := 1; j < columns; j++ {
		starts = append(starts, e.GP64())
		e.LEAQ(operand.Mem{Base: starts[j-1], Index: m.stride, Scale: 1}, starts[j])
	}
	sums := mapped(starts, func(reg.Register) value { return e.valueOf(0).joined(e.valueOf(0)) })
	step := func(mask *condition) {
		r, count := e.load(c.address("r"), mask), e.count
		e.with(e.width, 1, func() {
			for j, start := range starts {
				for i := range count {
					column := operand.Mem{Base: start, Index: c.index, Scale: uint8(m.size), Disp: m.size * e.width * i}
					sums[j].part(i).addProductFrom(r.part(i), column, m.size, mask)
				}
			}
		})
	}
	rows := e.length("r")
	e.TESTQ(m.ahead, m.ahead)
	e.unless(e.JEQ, func() {
		c.whole(rows, interleave, func(*condition) {
			step(nil)
			m.prefetch(starts, c.index)
		})
	})
	c.whole(rows, interleave, step)
	c.whole(rows, 1, step)
	c.maskedTail(rows, step)

	sums = mapped(sums, func(v value) value { return v.part(0).add(v.part(1)) })
	for j := 0; j < columns; j += 2 {
		width := min(2, columns-j)
		pair, to := sums[j].sumsWith(sums[j+width-1]), operand.Mem{Base: m.dst, Disp: 8 * j}
		e.with(width, 1, func() { pair.add(e.load(to, nil)).store(to, nil) })
	}
}

// prefetch asks for the next tile's counterparts of the vectors at index in each column.
func (m matTVec) prefetch(columns []reg.Register, index reg.Register) {
	const lineBytes = 64
	future := m.GP64()
	m.LEAQ(operand.Mem{Base: index, Index: m.ahead, Scale: 1}, future)
	for _, column := range columns {
		for offset := 0; offset < m.size*m.count*m.width; offset += lineBytes {
			m.PREFETCHT0(operand.Mem{Base: column, Index: future, Scale: uint8(m.size), Disp: offset})
		}
	}
}
