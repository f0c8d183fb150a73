package tape

import (
	"github.com/kurumi-mcmc/kurumi/internal/numeric/scalar"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Evaluator is the memory for running a program, for one goroutine at a time.
type Evaluator struct {
	// Run reads Inputs and sets Result. Callers write to Inputs only.
	Inputs, Result []float64

	memory   []float64
	blocks   []boundBlock
	pool     *workerPool
	failures []func() error // of the routines that can fail
}

type boundBlock struct {
	code    []scalar.Instruction
	routine func()
	steps   []step // of a loop of one tile
	chunks  []chunk
}

// chunk is a range of a loop's tiles, with scratch space and totals of its own.
type chunk struct {
	steps          []step
	tile, from, to int
}

// NewEvaluator allocates all the memory that running the program needs.
func (p *Program) NewEvaluator() *Evaluator {
	e := &Evaluator{memory: vec.Aligned(p.memory), blocks: make([]boundBlock, len(p.blocks))}
	e.Inputs, e.Result = e.memory[:p.inputs], e.array(p.result)
	for _, v := range p.presets {
		copy(e.array(v), v.data)
	}
	scratch := vec.Aligned(p.scratch)
	for i, b := range p.blocks {
		switch first := b.tasks[0]; {
		case b.code != nil:
			e.blocks[i].code = b.code
		case first.routine != nil:
			args := make([][]float64, len(first.args))
			for j, arg := range first.args {
				args[j] = e.array(arg)
			}
			e.blocks[i].routine = first.routine.Bind(e.array(first.out), args)
			if failure := first.routine.Failure; failure != nil {
				e.failures = append(e.failures, func() error { return failure(e.array(first.out)) })
			}
		case b.tile == first.rows:
			e.blocks[i].steps = e.bind(b.tasks, scratch)
		default:
			e.blocks[i].chunks = e.bindChunks(b, scratch)
		}
	}
	return e
}

func (e *Evaluator) array(v *value) []float64 {
	if v.storage != inMemory {
		return v.data
	}
	return e.memory[v.slot : v.slot+v.length : v.slot+v.length]
}

func (e *Evaluator) bind(tasks []*task, scratch []float64) []step {
	locate := func(v *value) operand {
		switch {
		case v == nil:
			return operand{}
		case v.storage == inTile:
			return operand{data: scratch[v.slot:]}
		case v.storage == repeated:
			return operand{data: v.data}
		}
		return operand{data: e.array(v), mask: -1}
	}
	steps := make([]step, len(tasks))
	for i, t := range tasks {
		var args [4]operand
		for j, arg := range t.args {
			args[j] = locate(arg)
		}
		steps[i] = step{t.kernel, locate(t.out), args[0], args[1], args[2], args[3], locate(t.total).data, t}
	}
	return steps
}

// bindChunks lets the first chunk accumulate in place and the others apart.
func (e *Evaluator) bindChunks(b block, scratch []float64) []chunk {
	tiles := (b.tasks[0].rows + b.tile - 1) / b.tile
	chunks := make([]chunk, b.chunks)
	for i := range chunks {
		if i > 0 {
			scratch = vec.Aligned(len(scratch))
		}
		chunks[i] = chunk{e.bind(b.tasks, scratch), b.tile, i * tiles / b.chunks, (i + 1) * tiles / b.chunks}
		for j := range chunks[i].steps {
			if s := &chunks[i].steps[j]; i > 0 && s.total != nil {
				s.total = vec.Aligned(len(s.total))
			}
		}
	}
	return chunks
}

// Run computes Result from Inputs. It allocates nothing.
func (e *Evaluator) Run() {
	for i := range e.blocks {
		switch b := &e.blocks[i]; {
		case b.code != nil:
			scalar.Run(b.code, e.memory)
		case b.steps != nil:
			runTile(b.steps, 0, 0, b.steps[0].rows, true)
		case b.routine != nil:
			b.routine()
		default:
			e.runChunks(b.chunks)
		}
	}
}

// Failure returns why a routine failed in the last run, or nil.
func (e *Evaluator) Failure() error {
	for _, failure := range e.failures {
		if err := failure(); err != nil {
			return err
		}
	}
	return nil
}

func (e *Evaluator) runChunks(chunks []chunk) {
	if e.pool != nil && len(chunks) > 1 {
		e.pool.run(chunks)
	} else {
		for i := range chunks {
			chunks[i].run()
		}
	}
	for _, later := range chunks[1:] {
		for i := range later.steps {
			if total := chunks[0].steps[i].total; total != nil {
				vec.Add(total, total, later.steps[i].total)
			}
		}
	}
}

func (c *chunk) run() {
	rows := c.steps[0].rows
	for tile := c.from; tile < c.to; tile++ {
		row := tile * c.tile
		runTile(c.steps, tile, row, min(c.tile, rows-row), tile == c.from)
	}
}
