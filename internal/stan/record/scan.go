package record

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// window is levels from start on that repeat, so many to a step.
type window struct{ start, period, steps int }

// origin says where a step gets a cell.
type origin struct {
	kind originKind
	// For a result: the operation and its lane. For an input: its number, and nothing.
	operation, lane int
	// position is in the lane's result, the state or the input's row.
	position int
	fixed    cell
}

type originKind uint8

const (
	fromOutside originKind = iota
	fromResult
	fromState
	fromInput
)

// operation is a bundle of the first step, which stands for the same in every step.
type operation struct {
	bundle
	level, order int
	columns      [][]origin
	// kept has where the state holds each lane's result, or −1.
	kept []int
}

// recurrence is a window written as a step, a state and inputs.
type recurrence struct {
	*schedule
	window
	operations []*operation
	numbers    map[[2]int]int // of the operations, by level and group
	inputs     []expr

	// initial has the recorded cells that the state starts with, and next what a step puts in their places.
	initial []cell
	next    []origin
	delayed map[int]int // where the state holds what a position of it held a step earlier
}

// drawStride keeps the seeds of a scan's steps apart from those of other draws.
const drawStride = maxGroups

// scan builds the lanes of a window that later steps read, and those that cannot be computed again from them.
func (s *schedule) scan(w window) {
	r := &recurrence{schedule: s, window: w, numbers: map[[2]int]int{}, delayed: map[int]int{}}
	clock := make([]float64, w.steps)
	for step := range clock {
		clock[step] = float64(step * drawStride)
	}
	r.inputs = []expr{autodiff.Const(clock)}
	for level := w.start; level < w.start+w.period; level++ {
		for order, u := range s.levels[level] {
			r.numbers[[2]int{level, u.id}] = len(r.operations)
			r.operations = append(r.operations, &operation{bundle: u, level: level, order: order, kept: slices.Repeat([]int{-1}, len(u.indexes))})
		}
	}
	for number, o := range r.operations {
		for k := range o.node.columns {
			o.columns = append(o.columns, r.origins(o, k))
		}
		for i := range o.indexes {
			if o.op.Random || o.op.Batching == value.OneByOne {
				r.keep(number, i)
			}
		}
	}
	states := autodiff.Scan(r.step, s.Expr(value.Vector(r.initial)), r.inputs...)
	r.operations[0].op.Check(states.Err())
	first := s.addBatch(states)
	for _, o := range r.operations {
		for i, position := range o.kept {
			for step := 0; step < w.steps && position >= 0; step++ {
				if place := &o.places[r.indexAt(o, step, i)]; value.IsKnown(*place) {
					*place = shifted(first, step*len(r.initial)+position)
				}
			}
		}
	}
}

// indexAt returns the lane of an operation's group that is its lane i in some step.
func (r *recurrence) indexAt(o *operation, step, i int) int32 {
	return r.levels[o.level+step*r.period][o.order].indexes[i]
}

// origins finds those of the cells of one argument, for each lane in turn.
func (r *recurrence) origins(o *operation, k int) []origin {
	column := &o.node.columns[k]
	cellAt := func(step, e int) cell { return column.lane(int(r.indexAt(o, step, e/column.size)))[e%column.size] }
	origins := make([]origin, len(o.indexes)*column.size)
	var outside []int
	for e := range origins {
		first := cellAt(0, e)
		read := r.slotOf(first)
		if read == nil || read.level == 0 {
			outside = append(outside, e)
			continue
		}
		lag := (r.start - int(read.level) + r.period - 1) / r.period
		if lag >= r.steps {
			outside = append(outside, e)
			continue
		}
		source, _, within := r.locate(first)
		number := r.numbers[[2]int{int(read.level) + lag*r.period, source.id}]
		if lag == 0 {
			origins[e] = origin{kind: fromResult, operation: number, lane: int(read.index), position: within}
			continue
		}
		position := r.keep(number, int(read.index)) + within
		r.initial[position] = cellAt(lag-1, e)
		for step := lag - 2; step >= 0; step-- {
			position = r.delay(position)
			r.initial[position] = cellAt(step, e)
		}
		origins[e] = origin{kind: fromState, position: position}
	}
	steps := r.steps
	if column.shared() {
		steps = 1
	}
	var series []cell
	for _, e := range outside {
		for step := range steps {
			series = append(series, cellAt(step, e))
		}
	}
	r.feed(origins, outside, r.resolve(series, nil), steps)
	return origins
}

// feed makes one input of those series of built cells that change from step to step.
func (r *recurrence) feed(origins []origin, outside []int, series []cell, steps int) {
	var changing []cell
	for i, e := range outside {
		own := series[i*steps : (i+1)*steps]
		if uniform(own) {
			origins[e] = origin{kind: fromOutside, fixed: own[0]}
			continue
		}
		origins[e] = origin{kind: fromInput, operation: len(r.inputs), position: len(changing) / steps}
		changing = append(changing, own...)
	}
	if changing != nil {
		r.inputs = append(r.inputs, r.vector(changing).Reshape(len(changing)/steps, steps).T())
	}
}

// keep returns where the state holds a lane's result.
func (r *recurrence) keep(number, lane int) int {
	o := r.operations[number]
	if o.kept[lane] < 0 {
		o.kept[lane] = len(r.next)
		for position := range o.size {
			r.extend(origin{kind: fromResult, operation: number, lane: lane, position: position})
		}
	}
	return o.kept[lane]
}

func (r *recurrence) delay(position int) int {
	if _, found := r.delayed[position]; !found {
		r.delayed[position] = len(r.next)
		r.extend(origin{kind: fromState, position: position})
	}
	return r.delayed[position]
}

func (r *recurrence) extend(next origin) {
	r.next = append(r.next, next)
	r.initial = append(r.initial, 0)
}

func (r *recurrence) step(state expr, rows ...expr) expr {
	if seed := r.Seed; seed != (expr{}) {
		r.Seed = seed.Add(rows[0])
		defer func() { r.Seed = seed }()
	}
	previous, inputs := r.addBatch(state), make([]cell, len(rows))
	for i, row := range rows {
		inputs[i] = r.addBatch(row)
	}
	results := make([][]cell, len(r.operations))
	fetch := func(origins []origin) []cell {
		cells := make([]cell, len(origins))
		for i, o := range origins {
			switch o.kind {
			case fromOutside:
				cells[i] = o.fixed
			case fromResult:
				cells[i] = shifted(results[o.operation][o.lane], o.position)
			case fromState:
				cells[i] = shifted(previous, o.position)
			case fromInput:
				cells[i] = shifted(inputs[o.operation], o.position)
			}
		}
		return cells
	}
	for number, o := range r.operations {
		t := o.table
		t.lanes = len(o.indexes)
		t.columns = slices.Clone(t.columns)
		for k := range t.columns {
			t.columns[k].cells = fetch(o.columns[k])
			t.columns[k].compact()
		}
		results[number] = r.lower(&t)
	}
	return r.assemble(fetch(r.next), []int{len(r.next)})
}
