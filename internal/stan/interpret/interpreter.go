package interpret

import (
	"errors"
	"io"

	"github.com/kurumi-mcmc/kurumi/internal/stan/record"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// Limits on one run of a block.
const (
	// MaxTurns counts the turns of all loops, and the calls of the program's functions.
	MaxTurns = 1 << 28
	// MaxDepth counts the calls that are in progress.
	MaxDepth = 10_000
)

// ErrUndecided says that the course of a recorded run depends on parameters.
var ErrUndecided = errors.New("the course of the program depends on parameters")

type cell = value.Cell

// Machine is a [record.Recorder], or one that computes at once.
type Machine interface {
	value.Machine
	Scalar(op *value.Op, cells ...cell) cell
}

// Interpreter holds the variables of a program. It is for one goroutine at a time.
type Interpreter struct {
	program *syntax.Program
	output  io.Writer
	main    frame
	compiler
	run
}

// run is the state of one call of [Interpreter.With].
type run struct {
	machine  Machine
	recorder *record.Recorder // the machine, if it is one
	effects  Effects
	// active is 1 at the points that reach the statement being run, and 0 at others.
	active       cell
	at           syntax.Pos
	site         *record.Site
	turns, depth int
	candidates   int // of the wide choices that are recorded
	// ending says that a panic is on its way that no branch can catch.
	ending bool
}

// frame holds the variables of a call, or those outside functions. A slot is used in one of its two lists.
type frame struct {
	scalars []cell
	values  []value.Value
	sites   []record.Site

	result value.Value
	// exits are the returns that only some points take.
	exits []exit
	// journal has the writes of the branches in progress, of which there are so many.
	journal  []write
	branches int
}

// Effects are what a run does besides assigning variables.
type Effects struct {
	// Target and Jacobian have the terms that were added to each.
	Target, Jacobian []cell
	// Rejections are those that depend on parameters, in a recorded run.
	Rejections []*Rejection
}

// A Rejection is a place in the program that refuses some points.
type Rejection struct {
	At syntax.Pos
	// When has a cell that is 0 unless it happens, for each time that it may.
	When []cell
	// Fatal has the message for each of those times, if it must end sampling.
	Fatal []Message
}

// Rejected is the error of a run that refuses its point, though the program may be right.
type Rejected struct{ Cause *syntax.Error }

func (r Rejected) Error() string { return r.Cause.Error() }
func (r Rejected) Unwrap() error { return r.Cause }

// New returns an interpreter whose print statements write to output, or do nothing if that is nil.
func New(program *syntax.Program, output io.Writer) *Interpreter {
	in := &Interpreter{program: program, output: output}
	in.main = frame{scalars: make([]cell, program.Slots), values: make([]value.Value, program.Slots)}
	in.compiler = compiler{functions: map[*syntax.Function]*function{}, declarations: map[*syntax.Declaration]*declaration{}}
	return in
}

// Fork returns an interpreter that shares the data and transformed data of this one.
func (in *Interpreter) Fork() *Interpreter {
	fork := New(in.program, in.output)
	for _, block := range []syntax.Block{syntax.Data, syntax.TransformedData} {
		for _, d := range in.program.Declarations(block) {
			slot := d.Variable.Slot
			fork.main.scalars[slot], fork.main.values[slot] = in.main.scalars[slot], in.main.values[slot]
		}
	}
	return fork
}

// With calls f, in which the other methods may be used, on a machine. Its error is
// [ErrUndecided], a [Rejected] or a [*syntax.Error].
func (in *Interpreter) With(machine Machine, f func()) (effects Effects, err error) {
	in.run = run{machine: machine, active: 1, effects: Effects{Target: in.effects.Target[:0]}}
	in.recorder, _ = machine.(*record.Recorder)
	if in.recorder != nil {
		in.effects.Target = nil // its terms outlive the next run
	}
	in.main.journal, in.main.branches = nil, 0
	defer func() { err = Caught(recover(), in.at) }()
	f()
	effects = in.effects
	if in.recorder != nil {
		in.effects.Target = nil
	}
	return effects, nil
}

// Caught returns the error for what a run threw at some place, if anything. Any other panic goes on.
func Caught(thrown any, at syntax.Pos) error {
	switch thrown := thrown.(type) {
	case nil:
		return nil
	case record.Undecided:
		return ErrUndecided
	case *syntax.Error:
		return thrown
	case *value.Stop:
		cause := at.Errorf("%s", thrown.Message)
		if thrown.Rejects {
			return Rejected{cause}
		}
		return cause
	}
	panic(thrown)
}

// Run runs the statements of a block.
func (in *Interpreter) Run(block syntax.Block) {
	if in.blocks[block] == nil {
		in.blocks[block] = in.sequence(in.program.Blocks[block])
	}
	in.blocks[block](in.mainFrame())
}

// mainFrame returns the frame outside functions, with the sites of all that is compiled so far.
func (in *Interpreter) mainFrame() *frame {
	if missing := in.sites - len(in.main.sites); missing > 0 && in.recorder != nil {
		in.main.sites = append(in.main.sites, make([]record.Site, missing)...)
	}
	return &in.main
}

// place is a place in the source that may apply operations.
type place struct {
	at   syntax.Pos
	site int
}

func (in *Interpreter) newPlace(at syntax.Pos) *place {
	in.sites++
	return &place{at, in.sites - 1}
}

// visit says where the operations that follow are.
func (in *Interpreter) visit(f *frame, p *place) {
	in.at = p.at
	if in.recorder != nil {
		in.site = &f.sites[p.site]
		in.recorder.Visit(in.site, p.at)
	}
}

// decided returns the number in a cell, unless it is being recorded.
func (in *Interpreter) decided(c cell) (number float64, ok bool) {
	switch {
	case value.IsKnown(c):
		return c, true
	case in.recorder != nil:
		return 0, false
	}
	return in.machine.Number(c), true
}

// integer returns the number in a cell that must be decided.
func (in *Interpreter) integer(c cell) int {
	if !value.IsKnown(c) {
		c = in.machine.Number(c)
	}
	return int(c)
}

func (in *Interpreter) turn(at *syntax.Pos) {
	if in.turns++; in.turns > MaxTurns {
		panic(at.Errorf("the block's loops and calls are over the limit of %d turns", MaxTurns))
	}
}
