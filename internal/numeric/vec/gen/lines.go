package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func lineKernels() []kernel {
	return []kernel{{
		name:   "sumProducts",
		doc:    "is [Sums.Run], and trusts its code.",
		params: "memory []float64, code []uint64",
		check:  func(*emitter) {},
		body:   func(e *emitter) { e.with(e.width, 8/e.width, e.sumProducts) },
	}}
}

func (e *emitter) sumProducts() {
	memory, code, end := e.base("memory"), e.base("code"), e.length("code")
	e.LEAQ(operand.Mem{Base: code, Index: end, Scale: 8}, end)
	next := func() (word reg.Register, low, high operand.Mem) {
		first, second, word := e.GP64(), e.GP64(), e.GP64()
		e.MOVQ(operand.Mem{Base: code}, word)
		e.ADDQ(imm(8), code)
		e.MOVL(word.(reg.GPVirtual).As32(), first.As32())
		e.LEAQ(operand.Mem{Base: word, Index: word, Scale: 1}, second) // without the top bit
		e.SHRQ(operand.U8(33), second)
		return word, operand.Mem{Base: memory, Index: first, Scale: 8}, operand.Mem{Base: memory, Index: second, Scale: 8}
	}
	sum, product, test := e.newLabel("sum"), e.newLabel("product"), e.newLabel("test")
	e.JMP(test)
	e.place(sum)
	_, dst, addend := next()
	total := e.load(addend, nil)
	e.place(product)
	word, a, b := next()
	total.addProduct(e.load(a, nil), e.load(b, nil))
	e.TESTQ(word, word)
	e.JS(product)
	total.store(dst, nil)
	e.place(test)
	e.CMPQ(code, end)
	e.JCS(sum)
	e.leave()
}
