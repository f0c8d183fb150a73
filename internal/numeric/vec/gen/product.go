package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func productKernel() kernel {
	return kernel{
		name:   "MatMulAdd",
		params: "dst []float64, dstStride int, a []float64, aStride int, b []float64, bDown, bAcross, rows, inner, columns int",
		doc: "adds a product of matrices to dst: dst[j*dstStride+i] gains the sum over l < inner of\n" +
			"a[l*aStride+i] * b[l*bDown+j*bAcross]. No element that it writes may be one that it reads from a or b.",
		check: checkProduct,
		body:  emitProduct,
	}
}

func (e *emitter) integer(name string) reg.Register { return e.Load(e.Param(name), e.GP64()) }

// checkProduct declines a product that is empty, or has a matrix that does not fit in its slice.
func checkProduct(e *emitter) {
	// reach returns (size-1)*stride, for factors so small that it cannot overflow.
	reach := func(size, stride string) reg.Register {
		factors := []reg.Register{e.integer(size)}
		e.DECQ(factors[0])
		if stride != "" {
			factors = append(factors, e.integer(stride))
		}
		for _, factor := range factors {
			e.CMPQ(factor, operand.U32(1<<30))
			e.JHI(portableLabel)
		}
		if stride != "" {
			e.IMULQ(factors[1], factors[0])
		}
		return factors[0]
	}
	fits := func(slice string, down, across reg.Register) {
		e.ADDQ(down, across)
		e.CMPQ(across, e.length(slice))
		e.JGE(portableLabel)
	}
	fits("dst", reach("rows", ""), reach("columns", "dstStride"))
	fits("a", reach("rows", ""), reach("inner", "aStride"))
	fits("b", reach("inner", "bDown"), reach("columns", "bAcross"))
}

// productColumns is how many columns of dst are held in registers.
const productColumns = 4

// product holds the registers of MatMulAdd.
type product struct {
	*emitter
	row                     reg.Register // the first of the current rows
	aStride, bDown, bAcross reg.Register // in bytes
}

// emitProduct takes a few vectors of rows at a time across all columns, so those rows of a stay in the cache.
func emitProduct(e *emitter) {
	p := product{e, e.zeroed(), e.inBytes("aStride", double), e.inBytes("bDown", double), e.inBytes("bAcross", double)}
	vectors, rows := schedule{avx2: 2, avx512: 4}.interleave(e), e.integer("rows")
	e.while(rows, vectors*e.width, func() {
		p.rowBlock(make([]*condition, vectors))
		e.ADDQ(imm(vectors*e.width), p.row)
	})
	done := e.newLabel("productDone")
	e.lastRows(rows, vectors, done, p.rowBlock)
	e.place(done)
	e.leave()
}

// rowBlock multiplies one vector of rows for each mask.
func (p product) rowBlock(masks []*condition) {
	dst, b, left := p.base("dst"), p.base("b"), p.integer("columns")
	p.LEAQ(operand.Mem{Base: dst, Index: p.row, Scale: 8}, dst)
	for _, columns := range []int{productColumns, 1} {
		p.while(left, columns, func() {
			p.tile(dst, b, masks, columns)
			p.LEAQ(operand.Mem{Base: b, Index: p.bAcross, Scale: uint8(columns)}, b)
		})
	}
}

// tile adds to the next columns of dst, and moves dst past them.
func (p product) tile(dst, bStart reg.Register, masks []*condition, columns int) {
	e := p.emitter
	sums := make([][]value, columns)
	for j := range sums {
		sums[j] = mapped(masks, func(*condition) value { return e.variable(0) })
	}
	vector := func(base reg.Register, i int) operand.Mem { return operand.Mem{Base: base, Disp: 8 * e.width * i} }

	a, b, left, loop := e.base("a"), e.copyOf(bStart), e.integer("inner"), e.newLabel("inner")
	e.LEAQ(operand.Mem{Base: a, Index: p.row, Scale: 8}, a)
	e.place(loop)
	var column []value
	for i, mask := range masks {
		column = append(column, e.load(vector(a, i), mask))
	}
	pair := b
	for j := range sums {
		from := operand.Mem{Base: pair, Index: p.bAcross, Scale: 1}
		if j%2 == 0 {
			if j > 0 {
				pair = e.GP64()
				e.LEAQ(operand.Mem{Base: b, Index: p.bAcross, Scale: uint8(j)}, pair)
			}
			from = operand.Mem{Base: pair}
		}
		factor := e.broadcast(from)
		for i, sum := range sums[j] {
			sum.addProduct(factor, column[i])
		}
	}
	e.ADDQ(p.aStride, a)
	e.ADDQ(p.bDown, b)
	e.DECQ(left)
	e.JNE(loop)

	stride := e.integer("dstStride")
	for j := range sums {
		for i, mask := range masks {
			sums[j][i].increase(e.load(vector(dst, i), mask)).store(vector(dst, i), mask)
		}
		e.LEAQ(operand.Mem{Base: dst, Index: stride, Scale: 8}, dst)
	}
}
