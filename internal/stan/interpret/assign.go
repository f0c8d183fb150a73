package interpret

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/record"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// write is a cell that a branch assigned, and a content of it.
type write struct {
	at      *cell
	content cell
}

func (f *frame) store(at *cell, c cell) {
	if f.branches > 0 {
		f.journal = append(f.journal, write{at, *at})
	}
	*at = c
}

func (f *frame) storeAll(to, from []cell) {
	for i := 0; i < len(to) && f.branches > 0; i++ {
		f.journal = append(f.journal, write{&to[i], to[i]})
	}
	copy(to, from)
}

func (in *Interpreter) assignment(s *syntax.Assignment) code {
	right := s.Value
	if s.Operation != nil {
		right = s.Operation
	}
	if s.Left.Type().IsScalar() {
		address, scalar := in.address(s.Left), in.scalar(right)
		return func(f *frame) flow {
			c := scalar(f)
			f.store(address(f), c)
			return onward
		}
	}
	assign, whole := in.assigner(s.Left), in.value(right)
	return func(f *frame) flow {
		assign(f, whole(f))
		return onward
	}
}

// address compiles the finding of a scalar's cell.
func (in *Interpreter) address(left syntax.Expr) func(f *frame) *cell {
	index, ok := left.(*syntax.Index)
	if !ok {
		storage := in.storage(left)
		return func(f *frame) *cell { return &storage(f).Cells[0] }
	}
	x := in.indexing(index)
	base := in.storage(x.base)
	return func(f *frame) *cell {
		v, at := base(f), 0
		for axis, s := range x.subscripts {
			at = at*v.Shape[axis] + x.position(in, s.single(f), v.Shape, axis)
		}
		return &v.Cells[at]
	}
}

// storage compiles a place without ranges or lists, to a value that shares its variable's cells.
func (in *Interpreter) storage(left syntax.Expr) valueCode {
	switch e := left.(type) {
	case *syntax.Field:
		base := in.storage(e.Base)
		return func(f *frame) value.Value { return base(f).Fields[e.Number] }
	case *syntax.Index:
		x := in.indexing(e)
		base := in.storage(x.base)
		return func(f *frame) value.Value {
			v := base(f)
			return pick(v, x.decidedSelections(in, f, v.Shape, nil))
		}
	}
	return in.value(left)
}

func (x *indexing) decidedSelections(in *Interpreter, f *frame, shape []int, to []selection) []selection {
	to = x.selections(in, f, shape, to)
	for _, s := range to {
		in.machine.Number(s.undecided)
	}
	return to
}

// assigner compiles the assignment of a value to any place.
func (in *Interpreter) assigner(left syntax.Expr) func(f *frame, v value.Value) {
	switch e := left.(type) {
	case *syntax.Tuple:
		var fields []func(*frame, value.Value)
		for _, element := range e.Elements {
			fields = append(fields, in.assigner(element))
		}
		return func(f *frame, v value.Value) {
			for k, field := range clone(v).Fields {
				fields[k](f, field)
			}
		}
	case *syntax.Index:
		x := in.indexing(e)
		base := in.storage(x.base)
		return func(f *frame, v value.Value) {
			var room [4]selection
			to := base(f)
			selections := x.decidedSelections(in, f, to.Shape, room[:0])
			in.at = x.at
			f.put(left, to, selections, v)
		}
	case *syntax.Name:
		if !e.Type().IsScalar() {
			return func(f *frame, v value.Value) { in.assignWhole(f, e, v) }
		}
	}
	storage := in.storage(left)
	return func(f *frame, v value.Value) {
		to := storage(f)
		in.at = left.Pos()
		f.put(left, to, nil, v)
	}
}

// assignWhole assigns a container. As in Stan, an empty one takes any size.
func (in *Interpreter) assignWhole(f *frame, name *syntax.Name, v value.Value) {
	to := &f.values[name.Variable.Slot]
	in.at = name.At
	if len(to.Cells) > 0 || to.Fields != nil || len(v.Cells) == 0 || name.Variable.Global && name.Variable.Block != syntax.TransformedData {
		f.put(name, *to, nil, v)
		return
	}
	if f.branches > 0 {
		panic(record.Undecided{})
	}
	*to = clone(v)
}

// put copies a value into the part of a container that some selections pick.
func (f *frame) put(left syntax.Expr, to value.Value, selections []selection, v value.Value) {
	r := regionOf(to.Shape, selections)
	if !slices.Equal(r.shape, v.Shape) && value.Size(r.shape)+value.Size(v.Shape) > 0 {
		value.Fail("%s has size %s, but is assigned a value of size %s", nameOf(left), sizeText(r.shape), sizeText(v.Shape))
	}
	switch {
	case value.Size(r.shape) == 0:
	case to.Fields != nil:
		for k, field := range clone(v).Fields { // one may be another of the same variable
			f.put(left, to.Fields[k], selections, field)
		}
	case r.scattered == nil:
		f.storeAll(to.Cells[r.start:r.start+r.size], v.Cells)
	default:
		cells := slices.Clone(v.Cells)
		eachBlock(r.scattered, r.start, func(start int) {
			f.storeAll(to.Cells[start:start+r.size], cells)
			cells = cells[r.size:]
		})
	}
}
