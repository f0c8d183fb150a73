package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The runs of a phase point, in order, and the elements in a cache line.
const (
	offsetRun = iota
	momentumRun
	forceRun
	positionRun
	gradientRun
	phaseRuns

	line = 8
)

func motionKernels() []kernel {
	const (
		driftParams = "next, last, origin, factor []float64, dim int, kick, drift float64"
		kickParams  = "point, factor []float64, dim int, kick float64"
	)
	drift := func(dense bool) func(*emitter) { return checkPhase(dense, []string{"next", "last"}, "origin") }
	kick := func(dense bool) func(*emitter) { return checkPhase(dense, []string{"point"}) }
	return []kernel{
		{
			name: "Drift", params: driftParams, check: drift(false), body: emitDrift,
			doc: "begins a leapfrog step between two phase points, which may be the same:\n" +
				"momentum += kick*force, offset += drift*momentum, position = origin + factor*offset.",
		},
		{
			name: "DriftDense", params: driftParams, check: drift(true), body: emitDriftDense,
			doc: "is like [Drift] for a factor that is a matrix, laid out by [Tile].",
		},
		{
			name: "Kick", params: kickParams, result: "float64", check: kick(false),
			body: func(e *emitter) {
				emitKick(e, func(w walk, point phase) value { return w.get(w.factor).multiply(w.get(point[gradientRun])) })
			},
			doc: "ends a leapfrog step at a phase point: force = factor*gradient, momentum += kick*force.\n" +
				"It returns the squared length of the momentum.",
		},
		{
			name: "KickDense", params: kickParams, result: "float64", check: kick(true),
			body: func(e *emitter) {
				emitKick(e, func(w walk, point phase) value { return w.tileRow(point, gradientRun) })
			},
			doc: "is like [Kick] for a factor that is a matrix, laid out by [Tile].",
		},
		{
			name: "Separation", params: "earlier, later []float64, dim int", result: "(first, second float64)", body: emitSeparation,
			check: func(e *emitter) { e.checkPoints("earlier", "later") },
			doc: "returns the dot products of two phase points' momenta with the difference of\n" +
				"their offsets. One is negative once a trajectory has begun to double back.",
		},
		{
			name: "Rotate", params: "a, b []float64, cosine, sine float64", body: emitRotate,
			check: checkLengths(parseParams("a, b []float64")),
			doc:   "sets a and b to cosine*a - sine*b and sine*a + cosine*b.",
		},
	}
}

// roundedDim returns dim rounded up to a multiple of a power of two.
func (e *emitter) roundedDim(multiple int) reg.Register {
	n := e.Load(e.Param("dim"), e.GP64())
	e.ADDQ(imm(multiple-1), n)
	e.ANDQ(operand.I8(-multiple), n)
	return n
}

func (e *emitter) declineShorter(n reg.Register, slices ...string) {
	for _, slice := range slices {
		e.CMPQ(e.length(slice), n)
		e.JLT(portableLabel)
	}
}

// checkPoints declines a dim that is out of range or too large for the points, and returns a run's length.
func (e *emitter) checkPoints(points ...string) reg.Register {
	last := e.Load(e.Param("dim"), e.GP64())
	e.DECQ(last)
	e.CMPQ(last, operand.U32(1<<30))
	e.JHI(portableLabel)
	run, all := e.roundedDim(line), e.GP64()
	e.LEAQ(operand.Mem{Base: run, Index: run, Scale: phaseRuns - 1}, all)
	e.declineShorter(all, points...)
	return run
}

func checkPhase(dense bool, points []string, vectors ...string) func(*emitter) {
	return func(e *emitter) {
		size := e.checkPoints(points...)
		e.declineShorter(size, vectors...)
		if dense {
			e.IMULQ(e.roundedDim(tileColumns), size)
		}
		e.declineShorter(size, "factor")
	}
}

// A walk goes along the runs of phase points, a cache line at a time.
type walk struct {
	*emitter
	run    reg.Register // its length in bytes
	at     reg.Register // bytes done
	factor reg.Register
}

// A phase holds where each run of a point starts.
type phase map[int]reg.Register

func newWalk(e *emitter) walk {
	w := walk{emitter: e, run: e.roundedDim(line), at: e.GP64()}
	e.SHLQ(operand.U8(3), w.run)
	return w
}

func (w walk) phase(slice string, runs ...int) phase {
	p, start, passed := phase{}, w.base(slice), 0
	for _, run := range runs {
		for ; passed < run; passed++ {
			w.ADDQ(w.run, start)
		}
		p[run] = w.copyOf(start)
	}
	return p
}

func (w walk) here(start reg.Register) operand.Mem {
	return operand.Mem{Base: start, Index: w.at, Scale: 1}
}

func (w walk) get(start reg.Register) value { return w.load(w.here(start), nil) }

func (w walk) put(start reg.Register, v value) value {
	v.store(w.here(start), nil)
	return v
}

// wide runs emit on values that are a line long.
func (w walk) wide(emit func()) { w.with(w.width, line/w.width, emit) }

func (w walk) eachLine(body func()) {
	loop := w.newLabel("line")
	w.XORQ(w.at, w.at)
	w.place(loop)
	w.wide(body)
	w.ADDQ(imm(8*line), w.at)
	w.CMPQ(w.at, w.run)
	w.JLT(loop)
}

func (e *emitter) scalar(name string) value {
	param, err := e.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return e.broadcast(param.Addr)
}

// advance emits the loop that moves momentum and offset, and gives each line of offset to then.
func (w walk) advance(next phase, then func(offset value)) {
	last, kick, drift := w.phase("last", offsetRun, momentumRun, forceRun), w.scalar("kick"), w.scalar("drift")
	w.eachLine(func() {
		momentum := w.put(next[momentumRun], w.get(last[momentumRun]).addProduct(kick, w.get(last[forceRun])))
		then(w.put(next[offsetRun], w.get(last[offsetRun]).addProduct(drift, momentum)))
	})
}

func emitDrift(e *emitter) {
	w := newWalk(e)
	next, origin, factor := w.phase("next", offsetRun, momentumRun, positionRun), e.base("origin"), e.base("factor")
	w.advance(next, func(offset value) { w.put(next[positionRun], w.get(origin).addProduct(offset, w.get(factor))) })
	e.leave()
}

func emitDriftDense(e *emitter) {
	w := newWalk(e)
	next := w.phase("next", offsetRun, momentumRun, positionRun)
	w.advance(next, func(value) {})
	origin := e.base("origin")
	w.factor = e.base("factor")
	w.eachLine(func() { w.put(next[positionRun], w.tileRow(next, offsetRun).increase(w.get(origin))) })
	e.leave()
}

// tileColumns is how many columns are summed apart, to hide the latency of the additions.
const tileColumns = 4

// tileRow returns the next line of the product of the tiled factor with one run of a point.
func (w walk) tileRow(point phase, run int) value {
	var sums [tileColumns]value
	for j := range sums {
		sums[j] = w.variable(0)
	}
	x, left, loop := w.copyOf(point[run]), w.Load(w.Param("dim"), w.GP64()), w.newLabel("tile")
	w.place(loop)
	for j, sum := range sums {
		element := w.broadcast(operand.Mem{Base: x, Disp: 8 * j})
		for i := range w.count {
			sum.part(i).addProductFrom(element, operand.Mem{Base: w.factor, Disp: 8 * (j*line + i*w.width)}, double, nil)
		}
	}
	w.ADDQ(imm(8*tileColumns), x)
	w.ADDQ(imm(8*tileColumns*line), w.factor)
	w.SUBQ(imm(tileColumns), left)
	w.JGT(loop)
	return sums[0].increase(sums[1]).increase(sums[2].increase(sums[3]))
}

func emitKick(e *emitter, force func(walk, phase) value) {
	w := newWalk(e)
	point, kick := w.phase("point", momentumRun, forceRun, gradientRun), e.scalar("kick")
	w.factor = e.base("factor")
	squares := w.newSum()
	w.eachLine(func() {
		pull := w.put(point[forceRun], force(w, point))
		momentum := w.put(point[momentumRun], w.get(point[momentumRun]).addProduct(kick, pull))
		squares.addProduct(momentum, momentum)
	})
	pair := squares.merged().foldToPair()
	e.with(1, 1, func() { e.returns(pair.add(pair.binary(e.VUNPCKHPD, pair))) })
}

func emitSeparation(e *emitter) {
	w := newWalk(e)
	earlier, later := w.phase("earlier", offsetRun, momentumRun), w.phase("later", offsetRun, momentumRun)
	first, second := w.newSum(), w.newSum()
	w.eachLine(func() {
		way := w.get(later[offsetRun]).sub(w.get(earlier[offsetRun]))
		first.addProduct(way, w.get(earlier[momentumRun]))
		second.addProduct(way, w.get(later[momentumRun]))
	})
	pair := first.merged().sumsWith(second.merged())
	e.with(1, 1, func() { e.returns(pair, pair.binary(e.VUNPCKHPD, pair)) })
}

func (w walk) newSum() (sum value) {
	w.wide(func() { sum = w.variable(0) })
	return sum
}

// merged adds up the registers of a value.
func (v value) merged() value {
	for i := 1; i < len(v.regs); i++ {
		v.part(0).increase(v.part(i))
	}
	return v.part(0)
}

// returns ends a kernel whose results are the first elements of some values.
func (e *emitter) returns(results ...value) {
	e.VZEROUPPER() // The stores are SSE instructions.
	for i, result := range results {
		e.Store(result.at(0), e.ReturnIndex(i))
	}
	e.RET()
}

func emitRotate(e *emitter) {
	params := parseParams("a, b []float64, cosine, sine float64")
	c, left := newCursor(e, params), e.length("a")
	step := func(mask *condition) {
		in := c.load(params, mask)
		in[0].mul(in[2]).subProduct(in[3], in[1]).store(c.address("a"), mask)
		in[1].mul(in[2]).addProduct(in[3], in[0]).store(c.address("b"), mask)
	}
	c.whole(left, 1, step)
	c.splitTail(left, step)
	e.leave()
}
