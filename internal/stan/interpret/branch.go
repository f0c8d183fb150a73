package interpret

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/record"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// fork is a place where a recorded run may go both ways.
type fork struct{ masks, merges *place }

func (in *Interpreter) newFork(at syntax.Pos) fork { return fork{in.newPlace(at), in.newPlace(at)} }

// outcome is what one side of a fork did, which has since been undone.
type outcome struct {
	end    flow
	writes []write
	// entered and left are the points that were active at its start, and that go on after it.
	entered, left cell
}

func (in *Interpreter) branch(s *syntax.If) code {
	condition, then, otherwise, k := in.scalar(s.Condition), in.statement(s.Then), in.statement(s.Else), in.newFork(s.At)
	return func(f *frame) flow {
		c := condition(f)
		switch number, ok := in.decided(c); {
		case !ok:
			end, _, _ := in.bothWays(f, k, c, then, otherwise)
			return end
		case number != 0:
			return then(f)
		}
		return otherwise(f)
	}
}

func (in *Interpreter) conditional(e *syntax.Conditional) valueCode {
	condition, then, otherwise, k := in.scalar(e.Condition), in.value(e.Then), in.value(e.Else), in.newFork(e.At)
	return func(f *frame) value.Value {
		c := condition(f)
		switch number, ok := in.decided(c); {
		case !ok:
			return in.either(f, k, c, then, otherwise)
		case number != 0:
			return then(f)
		}
		return otherwise(f)
	}
}

func (in *Interpreter) logical(e *syntax.Logical) scalarCode {
	left, right, k, p := in.scalar(e.Left), in.scalar(e.Right), in.newFork(e.At), in.newPlace(e.At)
	truth := func(f *frame) cell {
		c := right(f)
		switch number, ok := in.decided(c); {
		case !ok:
			in.visit(f, p)
			return in.machine.Scalar(value.Select, c, 1, 0)
		case number != 0:
			return 1
		}
		return 0
	}
	ifTrue, ifFalse := truth, func(*frame) cell { return 0 }
	if !e.And {
		ifTrue, ifFalse = func(*frame) cell { return 1 }, truth
	}
	return func(f *frame) cell {
		c := left(f)
		switch number, ok := in.decided(c); {
		case !ok:
			return in.either(f, k, c, boxed(ifTrue), boxed(ifFalse)).Cells[0]
		case number != 0:
			return ifTrue(f)
		}
		return ifFalse(f)
	}
}

func boxed(scalar scalarCode) valueCode {
	return func(f *frame) value.Value { return value.Scalar(scalar(f)) }
}

// either records a choice between two expressions.
func (in *Interpreter) either(f *frame, k fork, condition cell, then, otherwise valueCode) value.Value {
	var yes, no value.Value
	into := func(result *value.Value, compute valueCode) code {
		return func(f *frame) flow {
			*result = compute(f)
			return onward
		}
	}
	switch _, first, second := in.bothWays(f, k, condition, into(&yes, then), into(&no, otherwise)); {
	case first == rejected:
		return no
	case second == rejected:
		return yes
	}
	return in.choose(f, k.merges, condition, yes, no)
}

// choose returns yes where a recorded condition holds, and no elsewhere.
func (in *Interpreter) choose(f *frame, p *place, condition cell, yes, no value.Value) value.Value {
	if !slices.Equal(yes.Shape, no.Shape) {
		panic(record.Undecided{})
	}
	chosen := value.Value{Shape: yes.Shape, Cells: make([]cell, len(yes.Cells))}
	for i := range chosen.Cells {
		chosen.Cells[i] = in.chooseCell(f, p, condition, yes.Cells[i], no.Cells[i])
	}
	for k := range yes.Fields {
		chosen.Fields = append(chosen.Fields, in.choose(f, p, condition, yes.Fields[k], no.Fields[k]))
	}
	return chosen
}

func (in *Interpreter) chooseCell(f *frame, p *place, condition, yes, no cell) cell {
	if value.Same(yes, no) {
		return yes
	}
	in.visit(f, p)
	return in.machine.Scalar(value.Select, condition, yes, no)
}

// bothWays records two branches, and merges what they assign. It returns how they end together, and how each does.
func (in *Interpreter) bothWays(f *frame, k fork, condition cell, then, otherwise code) (end, first, second flow) {
	outer := in.active
	in.visit(f, k.masks)
	yesMask, noMask := in.machine.Scalar(value.Select, condition, outer, 0), in.machine.Scalar(value.Select, condition, 0, outer)
	yes, no := in.oneWay(f, yesMask, then), in.oneWay(f, noMask, otherwise)
	in.active = outer
	switch {
	case yes.end == rejected && no.end == rejected:
		in.at = k.masks.at
		value.Reject("both branches reject the point")
	case yes.end != onward && no.end != onward:
		return returned, yes.end, no.end
	case yes.end != onward:
		yes.writes = no.writes
	case no.end != onward:
		no.writes = yes.writes
	}
	in.merge(f, k.merges, condition, yes.writes, no.writes)
	if !value.Same(yes.entered, yes.left) || !value.Same(no.entered, no.left) {
		in.visit(f, k.merges)
		in.active = in.machine.Scalar(value.Add, yes.left, no.left)
	}
	return onward, yes.end, no.end
}

func (in *Interpreter) oneWay(f *frame, mask cell, body code) outcome {
	from := len(f.journal)
	in.active = mask
	f.branches++
	o := outcome{entered: mask, end: in.guarded(f, body)}
	f.branches--
	o.left = in.active
	switch o.end {
	case broke, continued:
		panic(record.Undecided{})
	case returned:
		o.left = 0
	default:
	}
	for _, w := range f.journal[from:] {
		o.writes = append(o.writes, write{w.at, *w.at})
	}
	for _, w := range slices.Backward(f.journal[from:]) {
		*w.at = w.content
	}
	f.journal = f.journal[:from]
	return o
}

// guarded runs code that only some points may reach, and notes its rejection of those.
func (in *Interpreter) guarded(f *frame, body code) (end flow) {
	depth := in.depth
	defer func() {
		if in.ending { // to throw a panic again at each level of a recursion takes quadratic time
			return
		}
		thrown := recover()
		stop, stopped := thrown.(*value.Stop)
		switch {
		case thrown == nil:
			return
		case !stopped || value.IsKnown(in.active):
			in.ending = true
			panic(thrown)
		case !stop.Rejects: // only running it can tell whether a point gets here
			panic(record.Undecided{})
		}
		in.depth = depth
		in.noteRejection(in.active)
		end = rejected
	}()
	return body(f)
}

func (in *Interpreter) noteRejection(when cell, fatal ...Message) {
	for _, r := range in.effects.Rejections {
		if r.At == in.at && (r.Fatal == nil) == (fatal == nil) {
			r.When, r.Fatal = append(r.When, when), append(r.Fatal, fatal...)
			return
		}
	}
	in.effects.Rejections = append(in.effects.Rejections, &Rejection{At: in.at, When: []cell{when}, Fatal: fatal})
}

// merge assigns each cell that either branch did.
func (in *Interpreter) merge(f *frame, p *place, condition cell, yes, no []write) {
	contents := map[*cell][2]cell{}
	var order []*cell
	for side, writes := range [2][]write{yes, no} {
		for _, w := range writes {
			pair, found := contents[w.at]
			if !found {
				pair = [2]cell{*w.at, *w.at}
				order = append(order, w.at)
			}
			pair[side] = w.content
			contents[w.at] = pair
		}
	}
	for _, at := range order {
		f.store(at, in.chooseCell(f, p, condition, contents[at][0], contents[at][1]))
	}
}
