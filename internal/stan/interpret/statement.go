package interpret

import (
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// flow is how a statement ends.
type flow uint8

const (
	onward flow = iota
	broke
	continued
	returned
	rejected // only a recorded branch ends so
)

type code = func(f *frame) flow

func (in *Interpreter) statement(s syntax.Stmt) code {
	switch s := s.(type) {
	case *syntax.Declaration:
		return in.declare(s)
	case *syntax.Assignment:
		return in.assignment(s)
	case *syntax.Increment:
		return in.increment(s)
	case *syntax.Tilde:
		return in.tilde(s)
	case *syntax.CallStmt:
		call := in.call(s.Call)
		return func(f *frame) flow {
			call(f)
			return onward
		}
	case *syntax.Message:
		return in.message(s)
	case *syntax.If:
		return in.branch(s)
	case *syntax.While:
		return in.while(s)
	case *syntax.For:
		return in.count(s)
	case *syntax.ForEach:
		return in.forEach(s)
	case *syntax.Scope:
		return in.sequence(s.Body)
	case *syntax.Break:
		return func(*frame) flow { return broke }
	case *syntax.Continue:
		return func(*frame) flow { return continued }
	case *syntax.Return:
		return in.exit(s)
	}
	return in.sequence(nil)
}

func (in *Interpreter) sequence(statements []syntax.Stmt) code {
	codes := make([]code, len(statements))
	for i, s := range statements {
		codes[i] = in.statement(s)
	}
	if len(codes) == 1 {
		return codes[0]
	}
	return func(f *frame) flow {
		for _, code := range codes {
			if end := code(f); end != onward {
				return end
			}
		}
		return onward
	}
}

// afterLoop returns how a loop ends if its body has ended it.
func afterLoop(end flow) flow {
	if end == broke {
		return onward
	}
	return end
}

func endsLoop(end flow) bool { return end == broke || end == returned }

func (in *Interpreter) while(s *syntax.While) code {
	condition, body := in.scalar(s.Condition), in.statement(s.Body)
	return func(f *frame) flow {
		for in.machine.Number(condition(f)) != 0 {
			in.turn(&s.At)
			if end := body(f); endsLoop(end) {
				return afterLoop(end)
			}
		}
		return onward
	}
}

func (in *Interpreter) count(s *syntax.For) code {
	from, to, body, slot := in.scalar(s.From), in.scalar(s.To), in.statement(s.Body), s.Variable.Slot
	return func(f *frame) flow {
		for i := in.integer(from(f)); i <= in.integer(to(f)); i++ { // CmdStan too reads the upper bound at each turn
			in.turn(&s.At)
			f.scalars[slot] = float64(i)
			if end := body(f); endsLoop(end) {
				return afterLoop(end)
			}
		}
		return onward
	}
}

func (in *Interpreter) forEach(s *syntax.ForEach) code {
	container, body := in.value(s.Container), in.statement(s.Body)
	t := s.Container.Type()
	isMatrix := t.Dims == 0 && t.Kind == types.Matrix
	return func(f *frame) flow {
		v := container(f)
		turns := v.Shape[0]
		if isMatrix {
			turns = len(v.Cells)
		}
		for i := range turns {
			in.turn(&s.At)
			if isMatrix {
				f.set(s.Variable, value.Scalar(v.Cells[i])) // by rows, as CmdStan goes, though the manual says by columns
			} else {
				f.set(s.Variable, clone(v.At(i)))
			}
			if end := body(f); endsLoop(end) {
				return afterLoop(end)
			}
		}
		return onward
	}
}

func (in *Interpreter) increment(s *syntax.Increment) code {
	term, p, terms := in.value(s.Value), in.newPlace(s.At), &in.effects.Target
	if s.Jacobian {
		terms = &in.effects.Jacobian
	}
	return func(f *frame) flow {
		for _, c := range term(f).Cells {
			in.add(f, p, terms, c)
		}
		return onward
	}
}

// add appends a term, at the points that are active.
func (in *Interpreter) add(f *frame, p *place, terms *[]cell, c cell) {
	if !value.IsKnown(in.active) {
		in.visit(f, p)
		c = in.machine.Scalar(value.Select, in.active, c, 0)
	}
	if last := len(*terms) - 1; last >= 0 && value.IsKnown(c) && value.IsKnown((*terms)[last]) {
		(*terms)[last] += c
		return
	}
	if len(*terms) >= value.MaxCells {
		panic(p.at.Errorf("the log density has over the limit of %d terms", value.MaxCells))
	}
	*terms = append(*terms, c)
}
