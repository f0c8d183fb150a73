package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A condition is true or false for each element of a value. AVX-512 keeps it in mask registers, and
// AVX2 in vectors of all-one or all-zero words.
type condition struct {
	e    *emitter
	regs []reg.Register
}

func (v value) compare(predicate operand.U8, t term) condition {
	w := v.e.valueOf(t)
	c := condition{e: v.e}
	for i := range v.e.count {
		var r reg.Register = v.e.vector()
		if v.e.avx512 {
			r = v.e.K()
		}
		v.e.VCMPPD(predicate, w.at(i), v.at(i), r)
		c.regs = append(c.regs, r)
	}
	return c
}

// These treat NaN as Go does. unordered is true where either side is NaN.

func (v value) equal(t term) condition        { return v.compare(0x00, t) }
func (v value) notEqual(t term) condition     { return v.compare(0x04, t) }
func (v value) less(t term) condition         { return v.compare(0x11, t) }
func (v value) lessEqual(t term) condition    { return v.compare(0x12, t) }
func (v value) greater(t term) condition      { return v.compare(0x1e, t) }
func (v value) greaterEqual(t term) condition { return v.compare(0x1d, t) }
func (v value) unordered(t term) condition    { return v.compare(0x03, t) }

// choose returns yes where c holds and no elsewhere.
func (c condition) choose(yes, no term) value {
	e := c.e
	a, b := e.valueOf(yes), e.valueOf(no)
	return e.produce(func(i int, dst reg.Register) {
		if e.avx512 {
			e.VBLENDMPD(a.at(i), b.at(i), c.regs[i], dst)
		} else {
			e.VBLENDVPD(c.regs[i], a.at(i), b.at(i), dst)
		}
	})
}

// assign sets v to t where c holds.
func (c condition) assign(v value, t term) { v.set(c.choose(t, v)) }

// ifAny emits code that runs only if c holds somewhere. It keeps rare cases off the usual path. The
// code must change nothing where c is false, or an element's result would depend on its neighbours.
func (c condition) ifAny(body func()) {
	e := c.e
	union := c.regs[0]
	for _, r := range c.regs[1:] {
		if e.avx512 {
			next := e.K()
			e.KORB(r, union, next)
			union = next
		} else {
			next := e.vector()
			e.VORPD(r, union, next)
			union = next
		}
	}
	if e.avx512 {
		e.KORTESTB(union, union)
	} else {
		e.VTESTPD(union, union)
	}
	e.unless(e.JEQ, body)
}

// firstElements is true for the first n elements of one vector.
func (e *emitter) firstElements(n reg.Register) condition {
	if e.avx512 {
		bits, mask := e.GP64(), e.K()
		e.MOVL(operand.U32(0xff), bits.As32())
		e.BZHIQ(n, bits, bits)
		e.KMOVB(bits.As32(), mask)
		return condition{e, []reg.Register{mask}}
	}
	// The mask is a window on four words of ones followed by four of zeros.
	const ones = math.MaxUint64
	zeros, back, mask := e.GP64(), e.copyOf(n), e.vector()
	e.LEAQ(e.pooled(ones, ones, ones, ones, 0, 0, 0, 0).Offset(32), zeros)
	e.NEGQ(back)
	e.VMOVUPD(operand.Mem{Base: zeros, Index: back, Scale: 8}, mask)
	return condition{e, []reg.Register{mask}}
}

// load reads consecutive vectors. Under a mask it reads one, with zeros for the elements left out.
func (e *emitter) load(from operand.Mem, mask *condition) value {
	return e.produce(func(i int, dst reg.Register) {
		switch {
		case mask != nil && e.avx512:
			e.VMOVUPD_Z(from, mask.regs[0], dst)
		case mask != nil:
			e.VMASKMOVPD(from, mask.regs[0], dst)
		case e.width == 1:
			e.VMOVSD(from, dst)
		default:
			e.VMOVUPD(from.Offset(8*e.width*i), dst)
		}
	})
}

// store is the reverse of load.
func (v value) store(to operand.Mem, mask *condition) {
	e := v.e
	for i := range e.count {
		switch {
		case mask != nil && e.avx512:
			e.VMOVUPD(v.at(i), mask.regs[0], to)
		case mask != nil:
			e.VMASKMOVPD(v.at(i), mask.regs[0], to)
		case e.width == 1:
			e.VMOVSD(v.at(i), to)
		default:
			e.VMOVUPD(v.at(i), to.Offset(8*e.width*i))
		}
	}
}
