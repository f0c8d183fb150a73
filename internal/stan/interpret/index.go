package interpret

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

const (
	// maxChoices is the longest axis from which a recorded index may choose.
	maxChoices = 256
	// A choice costs an operation for each candidate, where the interpreter needs one in all.
	// So those among more than fewChoices may have only maxCandidates together.
	fewChoices    = 16
	maxCandidates = 1 << 17
)

// selection is the positions that a subscript picks from an axis, counted from 0.
type selection struct {
	single      bool
	from, count int
	list        []int // in place of the range, if not nil
	// undecided is the index, counted from 1, if it is being recorded.
	undecided cell
}

func (s selection) at(i int) int {
	if s.list != nil {
		return s.list[i]
	}
	return s.from + i
}

// indexing is a compiled list of subscripts.
type indexing struct {
	*place
	checks     *place
	base       syntax.Expr
	subscripts []subscript
}

type subscript struct {
	single, from, to scalarCode
	list             valueCode
}

// flattened writes x[i][j] as x[i, j].
func flattened(e *syntax.Index) (base syntax.Expr, subscripts []syntax.Subscript) {
	if inner, ok := e.Base.(*syntax.Index); ok && allSingle(inner.Subscripts) {
		if base, subscripts = flattened(inner); allSingle(subscripts) {
			return base, slices.Concat(subscripts, e.Subscripts)
		}
	}
	return e.Base, e.Subscripts
}

func allSingle(subscripts []syntax.Subscript) bool {
	return !slices.ContainsFunc(subscripts, func(s syntax.Subscript) bool { return s.Index == nil || !s.Index.Type().IsScalar() })
}

func (in *Interpreter) indexing(e *syntax.Index) *indexing {
	base, subscripts := flattened(e)
	x := &indexing{place: in.newPlace(e.At), checks: in.newPlace(e.At), base: base}
	for _, s := range subscripts {
		var compiled subscript
		switch {
		case s.Index == nil:
			compiled.from, compiled.to = in.optional(s.From), in.optional(s.To)
		case s.Index.Type().IsScalar():
			compiled.single = in.scalar(s.Index)
		default:
			compiled.list = in.value(s.Index)
		}
		x.subscripts = append(x.subscripts, compiled)
	}
	return x
}

func (in *Interpreter) optional(e syntax.Expr) scalarCode {
	if e == nil {
		return nil
	}
	return in.scalar(e)
}

// position checks an index, and counts it from 0.
func (x *indexing) position(in *Interpreter, index cell, shape []int, axis int) int {
	if index >= 1 && index <= float64(shape[axis]) {
		return int(index) - 1
	}
	if !value.IsKnown(index) {
		return x.position(in, in.machine.Number(index), shape, axis)
	}
	value.Fail("%s", x.outOfRange(in, index, shape, axis).text)
	return 0
}

func (x *indexing) outOfRange(in *Interpreter, index cell, shape []int, axis int) Message {
	in.at = x.at
	which := "the index"
	if len(shape) > 1 {
		which = "index " + strconv.Itoa(axis+1)
	}
	t := &text{in: in}
	t.WriteString(which + " is ")
	t.number(index, types.Int)
	t.WriteString(", which is out of range: " + nameOf(x.base) + " has size " + sizeText(shape))
	return Message{t.String(), t.gaps}
}

// requireInRange records the check of an index that is being recorded. A NaN passes, since its point is rejected already.
func (x *indexing) requireInRange(in *Interpreter, f *frame, index cell, shape []int, axis int) {
	in.visit(f, x.checks)
	outside := in.machine.Scalar(value.Sub, index, 1)
	for k := 2; k <= shape[axis]; k++ {
		in.visit(f, x.checks)
		outside = in.machine.Scalar(value.Select, in.machine.Scalar(value.Sub, index, float64(k)), outside, 0)
	}
	if !value.IsKnown(in.active) {
		outside = in.chooseCell(f, x.checks, in.active, outside, 0)
	}
	in.noteRejection(outside, x.outOfRange(in, index, shape, axis))
}

func nameOf(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Name:
		return e.Name
	case *syntax.Field:
		return nameOf(e.Base) + "." + strconv.Itoa(e.Number+1)
	case *syntax.Index:
		return "this part of " + strings.TrimPrefix(nameOf(e.Base), "this part of ")
	}
	return "the value"
}

func sizeText(shape []int) string {
	lengths := make([]string, len(shape))
	for i, n := range shape {
		lengths[i] = strconv.Itoa(n)
	}
	return strings.Join(lengths, "×")
}

// selections evaluates the subscripts, and appends what they pick.
func (x *indexing) selections(in *Interpreter, f *frame, shape []int, to []selection) []selection {
	for axis, s := range x.subscripts {
		picked := selection{count: shape[axis]}
		switch {
		case s.single != nil:
			picked = selection{single: true, count: 1}
			if index := s.single(f); in.recorder != nil && !value.IsKnown(index) {
				picked.undecided = index
			} else {
				picked.from = x.position(in, index, shape, axis)
			}
		case s.list != nil:
			indexes := s.list(f).Cells
			picked = selection{count: len(indexes), list: make([]int, len(indexes))}
			for i, index := range indexes {
				picked.list[i] = x.position(in, index, shape, axis)
			}
		default:
			picked = x.span(in, f, shape, axis)
		}
		to = append(to, picked)
	}
	return to
}

func (x *indexing) span(in *Interpreter, f *frame, shape []int, axis int) selection {
	s, first, last := x.subscripts[axis], 1, shape[axis]
	if s.from != nil {
		first = in.integer(s.from(f))
	}
	if s.to != nil {
		last = in.integer(s.to(f))
	}
	if last < first {
		return selection{}
	}
	from := x.position(in, float64(first), shape, axis)
	return selection{from: from, count: x.position(in, float64(last), shape, axis) + 1 - from}
}

// region is the cells of a container that some selections pick: blocks of size adjacent cells.
type region struct {
	shape       []int
	size, start int
	// scattered has the axes along which the blocks lie apart, innermost first.
	scattered []stride
}

type stride struct {
	selection
	step int
}

func regionOf(shape []int, selections []selection) region {
	r := region{shape: shape[len(selections):]}
	r.size = value.Size(r.shape)
	step := r.size
	for k, s := range slices.Backward(selections) {
		if s.list == nil && (s.count == 1 || r.scattered == nil && r.size == step) {
			r.start += s.from * step
			r.size *= s.count
		} else {
			r.scattered = append(r.scattered, stride{s, step})
		}
		if !s.single {
			r.shape = slices.Insert(slices.Clip(r.shape), 0, s.count)
		}
		step *= shape[k]
	}
	return r
}

// eachBlock visits where each starts, in order.
func eachBlock(scattered []stride, start int, visit func(start int)) {
	last := len(scattered) - 1
	for i := range scattered[last].count {
		if next := start + scattered[last].at(i)*scattered[last].step; last == 0 {
			visit(next)
		} else {
			eachBlock(scattered[:last], next, visit)
		}
	}
}

// pick returns a part of a container. It shares the container's cells if they are adjacent.
func pick(v value.Value, selections []selection) value.Value {
	r := regionOf(v.Shape, selections)
	part := value.Value{Shape: r.shape}
	switch {
	case v.Fields != nil:
		for _, field := range v.Fields {
			part.Fields = append(part.Fields, pick(field, selections))
		}
	case r.size == 0 || len(v.Cells) == 0:
	case r.scattered == nil:
		part.Cells = v.Cells[r.start : r.start+r.size : r.start+r.size]
	default:
		part.Cells = make([]cell, 0, value.Size(r.shape))
		eachBlock(r.scattered, r.start, func(start int) { part.Cells = append(part.Cells, v.Cells[start:start+r.size]...) })
	}
	return part
}

// part compiles the reading of any part of a container.
func (in *Interpreter) part(e *syntax.Index) valueCode {
	x := in.indexing(e)
	base := in.value(x.base)
	return func(f *frame) value.Value {
		var room [4]selection
		v := base(f)
		return in.read(f, x, v, x.selections(in, f, v.Shape, room[:0]))
	}
}

// read is [pick], but an index that is being recorded chooses among all that it could pick.
func (in *Interpreter) read(f *frame, x *indexing, v value.Value, selections []selection) value.Value {
	candidates := 1
	for axis, s := range selections {
		if value.IsKnown(s.undecided) {
			continue
		}
		if candidates *= v.Shape[axis]; candidates > fewChoices {
			in.candidates += candidates
		}
		if v.Shape[axis] > maxChoices || v.Shape[axis] == 0 || v.Fields != nil || in.candidates > maxCandidates {
			in.machine.Number(s.undecided)
		}
		x.requireInRange(in, f, s.undecided, v.Shape, axis)
	}
	return in.chooseAmong(f, x, v, selections)
}

func (in *Interpreter) chooseAmong(f *frame, x *indexing, v value.Value, selections []selection) value.Value {
	axis := slices.IndexFunc(selections, func(s selection) bool { return !value.IsKnown(s.undecided) })
	if axis < 0 {
		in.at = x.at
		return pick(v, selections)
	}
	index := selections[axis].undecided
	var chosen value.Value
	for k := range v.Shape[axis] {
		selections[axis] = selection{single: true, from: k, count: 1}
		candidate := in.chooseAmong(f, x, v, selections)
		if k == 0 {
			chosen = value.Value{Shape: candidate.Shape, Cells: slices.Repeat([]cell{math.NaN()}, len(candidate.Cells))}
		}
		for i, c := range candidate.Cells {
			in.visit(f, x.place)
			chosen.Cells[i] = in.machine.Scalar(value.Select, in.machine.Scalar(value.Sub, index, float64(k+1)), chosen.Cells[i], c)
		}
	}
	selections[axis].undecided = index
	return chosen
}

// element compiles the reading of a scalar.
func (in *Interpreter) element(e *syntax.Index) scalarCode {
	x := in.indexing(e)
	base := in.value(x.base)
	if name, ok := x.base.(*syntax.Name); ok && len(x.subscripts) == 1 {
		slot, single := name.Variable.Slot, x.subscripts[0].single
		return func(f *frame) cell {
			index, v := single(f), &f.values[slot]
			if index >= 1 && index <= float64(len(v.Cells)) {
				return v.Cells[int(index)-1]
			}
			return in.elementAt(f, x, *v, []cell{index})
		}
	}
	return func(f *frame) cell {
		var room [4]cell
		v, indexes := base(f), room[:0]
		for _, s := range x.subscripts {
			indexes = append(indexes, s.single(f))
		}
		return in.elementAt(f, x, v, indexes)
	}
}

func (in *Interpreter) elementAt(f *frame, x *indexing, v value.Value, indexes []cell) cell {
	if in.recorder == nil || value.AllKnown(indexes) {
		at := 0
		for axis, index := range indexes {
			at = at*v.Shape[axis] + x.position(in, index, v.Shape, axis)
		}
		return v.Cells[at]
	}
	selections := make([]selection, len(indexes))
	for axis, index := range indexes {
		selections[axis] = selection{single: true, count: 1, undecided: index}
		if value.IsKnown(index) {
			selections[axis].from = x.position(in, index, v.Shape, axis)
		}
	}
	return in.read(f, x, v, selections).Cells[0]
}
