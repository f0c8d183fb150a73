package tape

import (
	"fmt"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/scalar"
)

var opcodeNames = map[scalar.Opcode]string{scalar.Sub: "sub", scalar.MulAdd: "muladd", scalar.Move: "copy"}

// String lists the program, an instruction to a line. Inputs are named x,
// scalars s, arrays v, tiles t, and constant arrays data with their length.
func (p *Program) String() string {
	w := printer{Program: p, names: map[*value]string{}}
	for _, b := range p.blocks {
		indent := ""
		if rows := b.tasks[0].rows; rows > 0 {
			fmt.Fprintf(&w, "for %d rows:\n", rows)
			indent = "  "
		}
		for _, t := range b.tasks {
			args := w.list(t.args...)
			fmt.Fprintf(&w, "%s%s = %s %s\n", indent, w.list(t.out, t.total), t.name(), args)
		}
	}
	fmt.Fprintf(&w, "return %s\n", w.name(p.result))
	return w.Builder.String()
}

type printer struct {
	*Program
	strings.Builder
	names map[*value]string
}

func (t *task) name() string {
	switch {
	case t.routine != nil:
		return t.routine.Name
	case t.band != nil:
		return "banded " + kernelNames[t.kernel]
	case t.kernel != noKernel && t.kernel != apply:
		return kernelNames[t.kernel]
	case opcodeNames[t.opcode] != "":
		return opcodeNames[t.opcode]
	}
	return t.fn.Name
}

func (w *printer) list(values ...*value) string {
	var names []string
	for _, v := range values {
		if v != nil {
			names = append(names, w.name(v))
		}
	}
	return strings.Join(names, ", ")
}

func (w *printer) name(v *value) string {
	outer := v
	for outer.within != nil {
		outer = outer.within
	}
	switch start := v.slot - outer.slot; {
	case v.storage == repeated || len(v.data) == 1:
		return fmt.Sprintf("%.6g", v.data[0])
	case v.storage == inData:
		return fmt.Sprintf("data[%d]", v.length)
	case outer != v && v.length == 1:
		return fmt.Sprintf("%s[%d]", w.name(outer), start)
	case outer != v:
		return fmt.Sprintf("%s[%d:%d]", w.name(outer), start, start+v.length)
	case v.storage == inMemory && v.slot < w.inputs:
		return "x"
	}
	if w.names[v] == "" {
		letter := "v"
		if v.storage == inTile {
			letter = "t"
		} else if v.length == 1 {
			letter = "s"
		}
		w.names[v] = fmt.Sprint(letter, len(w.names))
	}
	return w.names[v]
}
