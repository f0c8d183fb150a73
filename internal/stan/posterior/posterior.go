package posterior

import (
	"errors"
	"io"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/eager"
	"github.com/kurumi-mcmc/kurumi/internal/stan/interpret"
	"github.com/kurumi-mcmc/kurumi/internal/stan/record"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
	"github.com/kurumi-mcmc/kurumi/model"
)

type (
	cell = value.Cell
	expr = autodiff.Expr
)

// Options are those of [New].
type Options struct {
	// Seed is that of the draws in transformed data.
	Seed uint64
	// Print gets what the program prints, unless it is nil. It must be safe for concurrent use.
	Print io.Writer
	// Interpret leaves every block to the interpreter, against which the recorder is tested.
	Interpret bool
}

// Posterior is a program with its data.
type Posterior struct {
	Model *model.Model
	// Interpreted lists the blocks that run in the interpreter at each point.
	Interpreted []syntax.Block

	parameters []*parameter
	outputs    []output
	// declared has the sizes of each variable of the parameters block.
	declared map[*syntax.Variable]value.Value
}

// output is a part of a variable that a draw has.
type output struct {
	interpret.Part
	variable *syntax.Variable
	expr     expr
}

// recording is what running a program leaves.
type recording struct {
	*Posterior
	options  Options
	program  *syntax.Program
	in       *interpret.Interpreter
	recorder *record.Recorder
	effects  [syntax.GeneratedQuantities + 1]interpret.Effects
	// skipsModel builds a scalar that is not 0 at the points that do not get to the model block.
	skipsModel func() expr
}

// New runs a checked program on its data.
func New(program *syntax.Program, data map[string]any, options Options) (*Posterior, error) {
	machine := eager.New(options.Seed)
	r := &recording{
		Posterior:  &Posterior{Model: model.New()},
		options:    options,
		program:    program,
		in:         interpret.New(program, options.Print),
		recorder:   record.New(machine),
		skipsModel: func() expr { return zero }, // for the shape of a result, before there is a builder
	}
	if err := r.prepareData(machine, data); err != nil {
		return nil, err
	}
	if err := r.with(syntax.Parameters, r.recordParameters); err != nil {
		return nil, err
	}
	for block := syntax.TransformedParameters; block <= syntax.GeneratedQuantities; block++ {
		if err := r.record(block); err != nil {
			return nil, err
		}
	}
	if err := r.build(); err != nil {
		return nil, err
	}
	return r.Posterior, r.Model.Err()
}

// record runs a block on the recorder or, failing that, records a call of the interpreter.
func (r *recording) record(block syntax.Block) (err error) {
	if len(r.program.Blocks[block]) == 0 {
		return nil
	}
	r.recorder.Draws = block == syntax.GeneratedQuantities
	err = interpret.ErrUndecided
	if !r.options.Interpret {
		r.effects[block], err = r.in.With(r.recorder, func() { r.in.Run(block) })
	}
	if errors.Is(err, interpret.ErrUndecided) {
		r.Interpreted = append(r.Interpreted, block)
		err = r.with(block, func() { r.effects[block] = r.recordInterpreter(block) })
	}
	if err != nil || block == syntax.Model {
		return err
	}
	err = r.with(block, func() {
		for _, d := range r.program.Declarations(block) {
			r.addOutputs(d)
		}
	})
	return err
}

// with records the sizes and bounds of a block's variables, which no interpreter can stand in for.
func (r *recording) with(block syntax.Block, f func()) error {
	effects, err := r.in.With(r.recorder, f)
	if errors.Is(err, interpret.ErrUndecided) || len(effects.Rejections) > 0 {
		refusal := r.program.Blocks[block][0].Pos().Errorf("a constraint in the %v block has a loop, a size or a rejection that depends on parameters", block)
		refusal.Unsupported = "a constraint whose course varies"
		return refusal
	}
	return err
}

func (r *recording) addOutputs(d *syntax.Declaration) {
	for _, part := range r.in.Parts(d) {
		if len(part.Value.Cells) > 0 {
			r.outputs = append(r.outputs, output{Part: part, variable: d.Variable})
		}
	}
}
