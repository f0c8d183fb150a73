package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A value is a run of float64 elements in one or more vector registers. Each method emits its
// instruction once for every register, which interleaves independent chains of arithmetic.
type value struct {
	e    *emitter
	regs []reg.VecVirtual
}

// A term is a value, a number, or a bit pattern.
type term any

type pattern uint64

const signBit pattern = 1 << 63

type instruction func(...operand.Op)

// vector returns a new register of the current width.
func (e *emitter) vector() reg.VecVirtual {
	switch e.width {
	case 8:
		return e.ZMM()
	case 4:
		return e.YMM()
	}
	return e.XMM()
}

// at returns register i at the current width. A value with one register is the same in every place.
func (v value) at(i int) reg.Register {
	r := v.regs[i%len(v.regs)]
	switch v.e.width {
	case 8:
		return r.AsZ()
	case 4:
		return r.AsY()
	}
	return r.AsX()
}

// part returns register i as a value.
func (v value) part(i int) value { return value{v.e, v.regs[i : i+1]} }

// produce returns a value whose registers are written by emit.
func (e *emitter) produce(emit func(i int, dst reg.Register)) value {
	v := value{e: e}
	for i := range e.count {
		v.regs = append(v.regs, e.vector())
		emit(i, v.regs[i])
	}
	return v
}

func (e *emitter) broadcast(from operand.Mem) value {
	r := e.vector()
	if e.width <= 2 {
		e.VMOVDDUP(from, r)
	} else {
		e.VBROADCASTSD(from, r)
	}
	return value{e, []reg.VecVirtual{r}}
}

// valueOf loads a constant where it is used: loads are plentiful, and registers are not.
func (e *emitter) valueOf(t term) value {
	switch t := t.(type) {
	case value:
		return t
	case int:
		return e.valueOf(float64(t))
	case float64:
		return e.valueOf(pattern(math.Float64bits(t)))
	case pattern:
		if t != 0 {
			return e.broadcast(e.pooled(uint64(t)))
		}
		r := e.vector()
		e.VXORPD(r, r, r)
		return value{e, []reg.VecVirtual{r}}
	}
	panic(fmt.Sprintf("%T is not a term", t))
}

// variable returns a copy of t that may be changed in place.
func (e *emitter) variable(t term) value {
	if _, isValue := t.(value); !isValue && e.count == 1 {
		return e.valueOf(t)
	}
	return e.valueOf(t).unary(e.VMOVAPD)
}

func (v value) unary(op instruction, immediate ...operand.Op) value {
	return v.e.produce(func(i int, dst reg.Register) {
		op(append(slices.Clone(immediate), v.at(i), dst)...)
	})
}

func (v value) binary(op instruction, t term) value {
	w := v.e.valueOf(t)
	return v.e.produce(func(i int, dst reg.Register) { op(w.at(i), v.at(i), dst) })
}

// update emits an instruction that writes to v.
func (v value) update(op instruction, a, b term) value {
	x, y := v.e.valueOf(a), v.e.valueOf(b)
	for i := range v.e.count {
		op(y.at(i), x.at(i), v.at(i))
	}
	return v
}

// These change v in place: v = w, v += t, v *= t, v += a*b, v -= a*b and v = v*a + b.

func (v value) set(w value) {
	for i := range v.e.count {
		v.e.VMOVAPD(w.at(i), v.at(i))
	}
}
func (v value) increase(t term) value      { return v.update(v.e.VADDPD, v, t) }
func (v value) multiply(t term) value      { return v.update(v.e.VMULPD, v, t) }
func (v value) addProduct(a, b term) value { return v.update(v.e.VFMADD231PD, a, b) }
func (v value) subProduct(a, b term) value { return v.update(v.e.VFNMADD231PD, a, b) }
func (v value) hornerStep(a, b term) value { return v.update(v.e.VFMADD213PD, a, b) }

// These leave v as it is.

func (v value) copy() value            { return v.e.variable(v) }
func (v value) add(t term) value       { return v.binary(v.e.VADDPD, t) }
func (v value) sub(t term) value       { return v.binary(v.e.VSUBPD, t) }
func (v value) mul(t term) value       { return v.binary(v.e.VMULPD, t) }
func (v value) div(t term) value       { return v.binary(v.e.VDIVPD, t) }
func (v value) subFrom(t term) value   { return v.e.valueOf(t).sub(v) }
func (v value) reciprocal() value      { return v.e.valueOf(1).div(v) }
func (v value) mulAdd(a, b term) value { return v.copy().hornerStep(a, b) }
func (v value) sqrt() value            { return v.unary(v.e.VSQRTPD) }
func (v value) abs() value             { return v.and(^signBit) }
func (v value) neg() value             { return v.binary(v.e.VXORPD, signBit) }
func (v value) negAbs() value          { return v.or(signBit) }

// signedLike gives v the sign of w, where v is positive or has that sign already.
func (v value) signedLike(w value) value { return v.or(w.and(signBit)) }

// max and min give t where either side is NaN; atLeast and atMost keep a NaN in v.

func (v value) max(t term) value     { return v.binary(v.e.VMAXPD, t) }
func (v value) min(t term) value     { return v.binary(v.e.VMINPD, t) }
func (v value) atLeast(t term) value { return v.e.valueOf(t).max(v) }
func (v value) atMost(t term) value  { return v.e.valueOf(t).min(v) }

// These treat each element as 64 bits.

func (v value) and(t term) value       { return v.binary(v.e.VANDPD, t) }
func (v value) or(t term) value        { return v.binary(v.e.VORPD, t) }
func (v value) addBits(t term) value   { return v.binary(v.e.VPADDQ, t) }
func (v value) subBits(t term) value   { return v.binary(v.e.VPSUBQ, t) }
func (v value) shiftRight(n int) value { return v.unary(v.e.VPSRLQ, operand.U8(n)) }

// toExponent moves the low bits into the exponent: an integer n + 1023 there becomes 2^n.
func (v value) toExponent() value { return v.unary(v.e.VPSLLQ, operand.U8(52)) }

// round returns the nearest integer.
func (v value) round() value {
	const toNearestQuietly = operand.U8(8)
	if v.e.avx512 {
		return v.unary(v.e.VRNDSCALEPD, toNearestQuietly)
	}
	return v.unary(func(ops ...operand.Op) { v.e.VROUNDPD(ops[0], ops[1], ops[2]) }, toNearestQuietly)
}

// polynomial returns c[0] + c[1]*v + c[2]*v^2 + ...
func (v value) polynomial(c []float64) value {
	sum := v.e.variable(c[len(c)-1])
	for _, coefficient := range slices.Backward(c[:len(c)-1]) {
		sum.hornerStep(v, coefficient)
	}
	return sum
}

// foldToPair adds the halves of a one-register value until two elements are left.
func (v value) foldToPair() value {
	e := v.e
	for width := e.width / 2; width >= 2; width /= 2 {
		e.with(width, 1, func() {
			whole := v.regs[0]
			v = v.add(e.produce(func(_ int, upper reg.Register) {
				switch {
				case width == 4:
					e.VEXTRACTF64X4(operand.U8(1), whole.AsZ(), upper)
				case e.avx512:
					e.VEXTRACTF64X2(operand.U8(1), whole.AsY(), upper)
				default:
					e.VEXTRACTF128(operand.U8(1), whole.AsY(), upper)
				}
			}))
		})
	}
	return v
}

// sumsWith returns the pair (sum of v's elements, sum of w's elements).
func (v value) sumsWith(w value) value {
	return v.binary(v.e.VUNPCKLPD, w).add(v.binary(v.e.VUNPCKHPD, w)).foldToPair()
}

// joined returns a value with the registers of v and then those of w.
func (v value) joined(w value) value { return value{v.e, slices.Concat(v.regs, w.regs)} }
