package main

import "github.com/mmcloughlin/avo/reg"

// A reduction describes a kernel that returns a sum. Each vector element gathers its own share of
// the terms in a few accumulators, which are turned into a partial sum at the end of every block.
type reduction struct {
	name, doc, params string
	schedule          schedule

	start  []float64                   // the accumulators before any term
	step   func(acc, in []value) value // takes in terms; returns what to store, if stores is set
	merge  func(acc, other []value)    // takes in other accumulators; if nil, interleaved vectors share one set
	finish func(acc []value) value     // the partial sum

	stores bool // the first slice is an output
	block  int  // the most terms that an accumulator can take, or 0 for any number
	// fallback, if not nil, starts again on a call whose sum comes out infinite or NaN.
	fallback *reduction
}

func (r reduction) kernel() kernel {
	params := parseParams(r.params)
	return kernel{
		name: r.name, doc: r.doc, params: r.params, result: "float64",
		check: checkLengths(params),
		body:  func(e *emitter) { r.emit(e, params) },
	}
}

func (r reduction) emit(e *emitter, params []param) {
	pair := r.emitBlocks(newCursor(e, params), params).foldToPair()
	var sum value
	e.with(1, 1, func() {
		sum = pair.add(pair.binary(e.VUNPCKHPD, pair))
		e.Store(sum.at(0), e.ReturnIndex(0))
	})
	if r.fallback == nil {
		e.leave()
		return
	}
	e.with(1, 1, func() {
		zeroIfFinite := sum.sub(sum).at(0)
		e.VUCOMISD(zeroIfFinite, zeroIfFinite)
	})
	e.unless(e.JPS, e.leave)
	r.fallback.emit(e, params)
}

// emitBlocks returns the partial sums of all the elements.
func (r reduction) emitBlocks(c cursor, params []param) value {
	e := c.e
	left := e.length(params[0].name)
	if r.block == 0 {
		return r.emitBlock(c, params, left)
	}
	total, next := e.variable(0), e.newLabel("block")
	e.place(next)
	total.increase(r.emitBlock(c, params, e.take(left, r.block*e.width)))
	e.TESTQ(left, left)
	e.JNE(next)
	return total
}

// emitBlock returns the partial sums of the next left elements.
func (r reduction) emitBlock(c cursor, params []param, left reg.Register) value {
	e := c.e
	step := func(acc []value, mask *condition) {
		if r.stores {
			r.step(acc, c.load(params[1:], mask)).store(c.address(params[0].name), mask)
		} else {
			r.step(acc, c.load(params, mask))
		}
	}
	acc := r.newAccumulators(e)
	if r.merge == nil {
		c.whole(left, r.schedule.interleave(e), func(*condition) { step(acc, nil) })
	} else {
		r.emitApart(c, left, acc, step)
	}
	if r.schedule.interleave(e) > 1 {
		c.whole(left, 1, func(*condition) { step(acc, nil) })
	}
	c.maskedTail(left, func(mask *condition) {
		after := mapped(acc, value.copy)
		step(after, mask)
		for i, v := range after {
			mask.assign(acc[i], v)
		}
	})
	return r.finish(acc)
}

func (r reduction) newAccumulators(e *emitter) []value {
	return mapped(r.start, func(start float64) value { return e.variable(start) })
}

// emitApart runs the interleaved loop with accumulators for each vector, and merges them into acc.
func (r reduction) emitApart(c cursor, left reg.Register, acc []value, step func([]value, *condition)) {
	e := c.e
	count := r.schedule.interleave(e)
	e.CMPQ(left, imm(count*e.width))
	e.unless(e.JLT, func() {
		var wide []value
		e.with(e.width, count, func() { wide = r.newAccumulators(e) })
		c.whole(left, count, func(*condition) { step(wide, nil) })
		part := func(i int) []value { return mapped(wide, func(v value) value { return v.part(i) }) }
		for gap := 1; gap < count; gap *= 2 {
			for i := 0; i+gap < count; i += 2 * gap {
				r.merge(part(i), part(i+gap))
			}
		}
		for i, v := range part(0) {
			acc[i].set(v)
		}
	})
}

func mapped[A, B any](list []A, f func(A) B) []B {
	out := make([]B, len(list))
	for i, a := range list {
		out[i] = f(a)
	}
	return out
}
