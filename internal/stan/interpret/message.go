package interpret

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/stan/record"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// maxShown is the most elements of one value that an error's message has.
const maxShown = 100

// text is a message being written.
type text struct {
	strings.Builder
	in *Interpreter
	// room counts the elements that may still be shown, or is negative if there is no limit.
	room int
	gaps []Gap
}

// A Message is the text of a recorded statement.
type Message struct {
	text string
	Gaps []Gap
}

// A Gap is a "?" in a message, for a number that depends on parameters.
type Gap struct {
	Cell   cell
	kind   types.Kind
	offset int
}

// With returns the text, given a number for each gap.
func (m Message) With(numbers []float64) string {
	text := m.text
	for i, gap := range slices.Backward(m.Gaps) {
		text = text[:gap.offset] + spell(numbers[i], gap.kind) + text[gap.offset+1:]
	}
	return text
}

func (in *Interpreter) message(s *syntax.Message) code {
	if s.Verb == "print" && in.output == nil {
		return in.sequence(nil)
	}
	compose, p := in.composer(s), in.newPlace(s.At)
	return func(f *frame) flow {
		t := compose(f)
		in.at = s.At
		switch everywhere := value.IsKnown(in.active); {
		case s.Verb == "print" && (t.gaps != nil || !everywhere):
			panic(record.Undecided{})
		case s.Verb == "print":
			_, _ = io.WriteString(in.output, t.String()+"\n") // a program cannot act on a failure to print
			return onward
		case s.Verb == "fatal_error" && everywhere:
			value.Fail("%s", t.String())
		case s.Verb == "fatal_error":
			for i, gap := range t.gaps { // so that a NaN stays out of the gradient at other points
				t.gaps[i].Cell = in.chooseCell(f, p, in.active, gap.Cell, 0)
			}
			in.noteRejection(in.active, Message{t.String(), t.gaps})
		}
		value.Reject("%s", t.String())
		return onward
	}
}

func (in *Interpreter) composer(s *syntax.Message) func(f *frame) *text {
	in.inMessage = true
	codes := make([]valueCode, len(s.Args))
	for i, arg := range s.Args {
		if _, isText := arg.(*syntax.String); !isText {
			codes[i] = in.value(arg)
		}
	}
	in.inMessage = false
	return func(f *frame) *text {
		t := &text{in: in, room: -1}
		for i, arg := range s.Args {
			if s.Verb != "print" {
				t.room = maxShown
			}
			if literal, isText := arg.(*syntax.String); isText {
				t.WriteString(literal.Value)
			} else {
				t.value(codes[i](f), arg.Type())
			}
		}
		return t
	}
}

func (t *text) value(v value.Value, typ types.Type) {
	switch {
	case len(v.Shape) > 0:
		t.list("[", "]", v.Shape[0], func(i int) { t.value(v.At(i), typ) })
	case v.Fields != nil:
		t.list("(", ")", len(v.Fields), func(i int) { t.value(v.Fields[i], typ.Fields[i]) })
	default:
		t.room--
		t.number(v.Cells[0], typ.Kind)
	}
}

func (t *text) list(open, closing string, length int, element func(i int)) {
	t.WriteString(open)
	for i := range length {
		if i > 0 {
			t.WriteString(",")
		}
		if t.room == 0 {
			t.WriteString("...")
			break
		}
		element(i)
	}
	t.WriteString(closing)
}

func (t *text) number(c cell, kind types.Kind) {
	if number, ok := t.in.decided(c); ok {
		t.WriteString(spell(number, kind))
		return
	}
	t.gaps = append(t.gaps, Gap{c, kind, t.Len()})
	t.WriteString("?")
}

// spell writes a number as C++ does, with six digits for a real.
func spell(number float64, kind types.Kind) string {
	if kind == types.Int {
		return strconv.FormatFloat(number, 'f', 0, 64)
	}
	return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(number, 'g', 6, 64)), "+")
}
