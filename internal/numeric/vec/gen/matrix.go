package main

import (
	"math/bits"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func matrixKernels() []kernel {
	const (
		params   = "dst, a []float64, stride int, "
		params32 = "dst []float64, a []float32, stride int, "
	)
	return []kernel{
		{
			name: "MatVec", params: params + "x []float64",
			doc: "sets dst to the product of a column-major matrix and x: dst[i] is the sum over j of\n" +
				"a[j*stride+i] * x[j].",
			check: checkMatrix("x", "dst", "x"),
			body:  func(e *emitter) { emitMatVec(e, double, false) },
		},
		{
			name: "MatVecAdd", params: params + "x []float64",
			doc:   "adds to dst what [MatVec] would store in it.",
			check: checkMatrix("x", "dst", "x"),
			body:  func(e *emitter) { emitMatVec(e, double, true) },
		},
		{
			name: "MatTVecAdd", params: params + "r []float64",
			doc: "adds to dst the product of a column-major matrix, transposed, and r: dst[j] gains the\n" +
				"sum over i of a[j*stride+i] * r[i].",
			check: checkMatrix("r", "r", "dst"),
			body:  func(e *emitter) { emitMatTVecAdd(e, double) },
		},
		{
			name: "MatVecAdd32", params: params32 + "x []float64",
			doc:   "is [MatVecAdd] for a matrix stored in single precision. The arithmetic is in double.",
			check: checkMatrix("x", "dst", "x"),
			body:  func(e *emitter) { emitMatVec(e, single, true) },
		},
		{
			name: "MatTVecAdd32", params: params32 + "r []float64",
			doc:   "is [MatTVecAdd] for a matrix stored in single precision. The arithmetic is in double.",
			check: checkMatrix("r", "r", "dst"),
			body:  func(e *emitter) { emitMatTVecAdd(e, single) },
		},
		productKernel(),
	}
}

// checkMatrix declines a matrix that is empty or does not fit in a, and a dst that is also an input.
// The slices named by rows and columns give the matrix its size.
func checkMatrix(vector, rows, columns string) func(*emitter) {
	return func(e *emitter) {
		end, height, stride := e.length(columns), e.length(rows), e.Load(e.Param("stride"), e.GP64())
		e.TESTQ(height, height)
		e.JEQ(portableLabel)
		e.DECQ(end)
		e.JMI(portableLabel)
		e.TESTQ(stride, stride)
		e.JMI(portableLabel)
		e.IMULQ(stride, end)
		e.JOS(portableLabel)
		e.ADDQ(height, end)
		e.CMPQ(end, e.length("a"))
		e.JHI(portableLabel)

		dst := e.base("dst")
		for _, input := range []string{"a", vector} {
			e.CMPQ(dst, e.base(input))
			e.JEQ(portableLabel)
		}
	}
}

// The bytes in which a matrix may store an element.
const (
	single = 4
	double = 8
)

func (e *emitter) inBytes(name string, size int) reg.Register {
	count := e.integer(name)
	e.SHLQ(operand.U8(bits.TrailingZeros(uint(size))), count)
	return count
}

const (
	// rowVectors is how many vectors of dst MatVec holds in registers.
	rowVectors = 4
	// panelColumns is how many columns MatVec walks down together. Many more would outnumber the
	// streams that the processor prefetches.
	panelColumns = 32
)

// matVec holds the registers of MatVec within one panel of columns.
type matVec struct {
	*emitter
	size              int          // of an element of a
	dst, a, x, stride reg.Register // dst and a point at the current rows
	columns           reg.Register
	adding            reg.Register // nonzero if dst already holds part of the result
}

func emitMatVec(e *emitter, size int, add bool) {
	m := matVec{emitter: e, size: size, x: e.base("x"), stride: e.inBytes("stride", size), adding: e.zeroed()}
	if add {
		e.INCQ(m.adding)
	}
	panel, columnsLeft := e.base("a"), e.length("x")

	nextPanel, panelDone := e.newLabel("panel"), e.newLabel("panelDone")
	e.place(nextPanel)
	m.dst, m.a, m.columns = e.base("dst"), e.copyOf(panel), e.take(columnsLeft, panelColumns)
	rows := e.length("dst")
	e.while(rows, rowVectors*e.width, func() {
		m.rowBlock(make([]*condition, rowVectors))
		e.ADDQ(imm(8*rowVectors*e.width), m.dst)
		e.ADDQ(imm(size*rowVectors*e.width), m.a)
	})
	e.lastRows(rows, rowVectors, panelDone, m.rowBlock)
	e.place(panelDone)
	e.TESTQ(columnsLeft, columnsLeft)
	e.unless(e.JEQ, func() {
		e.IMULQ(m.stride, m.columns)
		e.ADDQ(m.columns, panel)
		e.ADDQ(imm(8*panelColumns), m.x)
		e.INCQ(m.adding)
		e.JMP(nextPanel)
	})
	e.leave()
}

// lastRows emits block for rows that fill fewer than so many vectors, and then jumps to done. They take
// a single pass, so each possible shape has its own code. A whole vector's mask is nil.
func (e *emitter) lastRows(rows reg.Register, vectors int, done operand.LabelRef, block func(masks []*condition)) {
	for whole := range vectors {
		e.CMPQ(rows, imm(e.width))
		e.unless(e.JGE, func() {
			e.TESTQ(rows, rows)
			e.unless(e.JEQ, func() {
				block(append(make([]*condition, whole), new(e.firstElements(rows))))
				e.JMP(done)
			})
			if whole > 0 {
				block(make([]*condition, whole))
			}
			e.JMP(done)
		})
		e.SUBQ(imm(e.width), rows)
	}
}

// rowBlock multiplies one vector of rows for each mask. Even and odd columns have their own sums, which
// halves the chain of dependent additions.
func (m matVec) rowBlock(masks []*condition) {
	e := m.emitter
	zeros := func() []value { return mapped(masks, func(*condition) value { return e.variable(0) }) }
	even, odd := zeros(), zeros()
	addColumn := func(sums []value, column, factor operand.Mem) {
		x := e.broadcast(factor)
		for i, mask := range masks {
			sums[i].addProductFrom(x, column.Offset(m.size*e.width*i), m.size, mask)
		}
	}

	a, x, left := e.copyOf(m.a), e.copyOf(m.x), e.copyOf(m.columns)
	e.while(left, 2, func() {
		addColumn(even, operand.Mem{Base: a}, operand.Mem{Base: x})
		addColumn(odd, operand.Mem{Base: a, Index: m.stride, Scale: 1}, operand.Mem{Base: x, Disp: 8})
		e.LEAQ(operand.Mem{Base: a, Index: m.stride, Scale: 2}, a)
		e.ADDQ(imm(16), x)
	})
	e.TESTQ(left, left)
	e.unless(e.JEQ, func() { addColumn(even, operand.Mem{Base: a}, operand.Mem{Base: x}) })

	dst := func(i int) operand.Mem { return operand.Mem{Base: m.dst, Disp: 8 * e.width * i} }
	e.TESTQ(m.adding, m.adding)
	e.unless(e.JEQ, func() {
		for i, mask := range masks {
			odd[i].increase(e.load(dst(i), mask))
		}
	})
	for i, mask := range masks {
		even[i].increase(odd[i]).store(dst(i), mask)
	}
}

// addProductFrom adds to a one-register value the product of factor and a vector in memory.
func (v value) addProductFrom(factor value, from operand.Mem, size int, mask *condition) {
	switch {
	case size == single:
		v.addProduct(factor, v.e.loadSingles(from, mask))
	case mask != nil:
		v.addProduct(factor, v.e.load(from, mask))
	default:
		v.e.VFMADD231PD(from, factor.at(0), v.at(0))
	}
}

// loadSingles reads one vector from numbers in single precision.
func (e *emitter) loadSingles(from operand.Mem, mask *condition) value {
	return e.produce(func(_ int, dst reg.Register) {
		switch {
		case mask == nil:
			e.VCVTPS2PD(from, dst)
		case e.avx512:
			e.VCVTPS2PD_Z(from, mask.regs[0], dst)
		default:
			half := e.XMM()
			e.VCVTPD2PSY(mask.regs[0], half) // It keeps the sign bits, which are the mask.
			e.VMASKMOVPS(from, half, half)
			e.VCVTPS2PD(half, dst)
		}
	})
}
