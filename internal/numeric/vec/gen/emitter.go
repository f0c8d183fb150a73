package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An emitter writes the instructions of one assembly file.
type emitter struct {
	*build.Context

	avx512 bool
	width  int // elements in a vector
	count  int // vectors in a value

	pool      operand.Mem // the file's constants
	poolSize  int
	addresses map[string]operand.Mem
	labels    int
}

// with runs emit with another vector width and count.
func (e *emitter) with(width, count int, emit func()) {
	oldWidth, oldCount := e.width, e.count
	e.width, e.count = width, count
	emit()
	e.width, e.count = oldWidth, oldCount
}

func (e *emitter) newLabel(name string) operand.LabelRef {
	e.labels++
	return operand.LabelRef(fmt.Sprintf("%s%d", name, e.labels))
}

func (e *emitter) place(label operand.LabelRef) { e.Label(string(label)) }

func (e *emitter) leave() {
	e.VZEROUPPER()
	e.RET()
}

func (e *emitter) base(slice string) reg.Register   { return e.Load(e.Param(slice).Base(), e.GP64()) }
func (e *emitter) length(slice string) reg.Register { return e.Load(e.Param(slice).Len(), e.GP64()) }

func (e *emitter) copyOf(r reg.Register) reg.Register {
	c := e.GP64()
	e.MOVQ(r, c)
	return c
}

func (e *emitter) zeroed() reg.Register {
	r := e.GP64()
	e.XORQ(r, r)
	return r
}

// while repeats body as long as left is at least step, taking step from it each time.
func (e *emitter) while(left reg.Register, step int, body func()) {
	loop, done := e.newLabel("loop"), e.newLabel("done")
	e.CMPQ(left, imm(step))
	e.JLT(done)
	e.place(loop)
	body()
	e.SUBQ(imm(step), left)
	e.CMPQ(left, imm(step))
	e.JGE(loop)
	e.place(done)
}

// unless emits body, which is skipped if the flags make jump branch.
func (e *emitter) unless(jump func(operand.Op), body func()) {
	skip := e.newLabel("skip")
	jump(skip)
	body()
	e.place(skip)
}

// take moves up to limit from the counter left into a new one.
func (e *emitter) take(left reg.Register, limit int) reg.Register {
	part := e.GP64()
	e.MOVQ(operand.U32(limit), part)
	e.CMPQ(left, part)
	e.CMOVQLT(left, part)
	e.SUBQ(part, left)
	return part
}

func imm(n int) operand.Op {
	if n < 128 {
		return operand.U8(n)
	}
	return operand.U32(n)
}

// appendWords adds to the pool and returns the address of the first word.
func (e *emitter) appendWords(words ...uint64) operand.Mem {
	start := e.pool.Offset(e.poolSize)
	for _, word := range words {
		e.AppendDatum(operand.U64(word))
		e.poolSize += 8
	}
	return start
}

// pooled returns the address of constant words, which the file holds once.
func (e *emitter) pooled(words ...uint64) operand.Mem {
	key := fmt.Sprint(words)
	if _, ok := e.addresses[key]; !ok {
		e.addresses[key] = e.appendWords(words...)
	}
	return e.addresses[key]
}
