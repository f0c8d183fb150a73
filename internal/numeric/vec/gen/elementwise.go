package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// elementwise describes a kernel that sets each element of dst from the same element of its inputs.
// The formula gives one element in Go; compute gives the same in vectors, from inputs in the order
// of params.
func elementwise(name, params, formula string, s schedule, compute func(in []value) value) kernel {
	params = "dst []float64, " + params
	list := parseParams(params)
	return kernel{
		name: name, params: params, formula: formula,
		doc:   "sets dst to " + formula + ".",
		check: checkLengths(list),
		body: func(e *emitter) {
			c := newCursor(e, list)
			left := e.length("dst")
			step := func(mask *condition) { compute(c.load(list[1:], mask)).store(c.address("dst"), mask) }
			c.whole(left, s.interleave(e), step)
			if s.interleave(e) > 1 {
				c.whole(left, 1, step)
			}
			if s.splitTail {
				c.splitTail(left, step)
			} else {
				c.maskedTail(left, step)
			}
			e.leave()
		},
	}
}

// function describes an elementwise kernel of one slice.
func function(name, formula, doc string, s schedule, compute func(x value) value) kernel {
	return elementwise(name, "x []float64", formula, s, func(in []value) value { return compute(in[0]) }).documented(doc)
}

// checkLengths declines a call in which any slice is shorter than the first.
func checkLengths(params []param) func(*emitter) {
	return func(e *emitter) {
		var n reg.Register
		for _, p := range params[1:] {
			if !p.isSlice {
				continue
			}
			if n == nil {
				n = e.length(params[0].name)
			}
			e.CMPQ(e.length(p.name), n)
			e.JLT(portableLabel)
		}
	}
}

// A cursor walks along a kernel's slices in step.
type cursor struct {
	e       *emitter
	index   reg.Register
	bases   map[string]reg.Register
	scalars map[string]value
}

func newCursor(e *emitter, params []param) cursor {
	c := cursor{e, e.zeroed(), map[string]reg.Register{}, map[string]value{}}
	for _, p := range params {
		if p.isSlice {
			c.bases[p.name] = e.base(p.name)
			continue
		}
		c.scalars[p.name] = e.scalar(p.name)
	}
	return c
}

func (c cursor) address(slice string) operand.Mem {
	return operand.Mem{Base: c.bases[slice], Index: c.index, Scale: 8}
}

func (c cursor) load(params []param, mask *condition) []value {
	in := make([]value, len(params))
	for i, p := range params {
		if p.isSlice {
			in[i] = c.e.load(c.address(p.name), mask)
		} else {
			in[i] = c.scalars[p.name]
		}
	}
	return in
}

// whole runs step on count whole vectors at a time, while that many are left.
func (c cursor) whole(left reg.Register, count int, step func(mask *condition)) {
	e := c.e
	e.while(left, count*e.width, func() {
		e.with(e.width, count, func() { step(nil) })
		e.ADDQ(imm(count*e.width), c.index)
	})
}

// maskedTail runs step on the elements left, if any, which are fewer than a vector.
func (c cursor) maskedTail(left reg.Register, step func(mask *condition)) {
	e := c.e
	e.TESTQ(left, left)
	e.unless(e.JEQ, func() {
		mask := e.firstElements(left)
		step(&mask)
	})
}

// splitTail does the work of maskedTail with one narrower vector for each bit of left.
func (c cursor) splitTail(left reg.Register, step func(mask *condition)) {
	e := c.e
	e.TESTQ(left, left)
	e.unless(e.JEQ, func() {
		for width := e.width / 2; width >= 1; width /= 2 {
			e.TESTQ(operand.U32(width), left)
			e.unless(e.JEQ, func() {
				e.with(width, 1, func() { step(nil) })
				if width > 1 {
					e.ADDQ(imm(width), c.index)
				}
			})
		}
	})
}
