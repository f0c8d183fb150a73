package posterior

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/eager"
	"github.com/kurumi-mcmc/kurumi/internal/stan/interpret"
	"github.com/kurumi-mcmc/kurumi/internal/stan/record"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// interpreted is a block as a Go function. It takes the parameters, any transformed ones, and a
// last number that seeds its draws or, if it is not 0, skips the model block. It gives its variables, and
// what it adds to the target and the Jacobian.
type interpreted struct {
	block           syntax.Block
	inputs, outputs []*syntax.Declaration
	size            int // of the result
	workers         sync.Pool
}

// worker is the memory of one goroutine.
type worker struct {
	in      *interpret.Interpreter
	machine *eager.Machine
	inputs  [][]cell
	// results has the block's variables, then its terms of the target from targetAt, then those of the Jacobian from jacobianAt.
	results              []cell
	targetAt, jacobianAt int
	weights              []float64
}

// recordInterpreter records a block as one operation.
func (r *recording) recordInterpreter(block syntax.Block) interpret.Effects {
	f := &interpreted{block: block, size: 2}
	for earlier := syntax.Parameters; earlier < min(block, syntax.Model); earlier++ {
		f.inputs = append(f.inputs, r.program.Declarations(earlier)...)
	}
	var inputs, outputs [][]cell
	for _, d := range f.inputs {
		inputs = r.in.Cells(inputs, d)
	}
	if block != syntax.Model {
		f.outputs = r.program.Declarations(block)
	}
	for _, d := range f.outputs {
		r.in.Allocate(d)
		outputs = r.in.Cells(outputs, d)
	}
	f.size += len(slices.Concat(outputs...))
	data := r.in.Fork()
	f.workers.New = func() any { return f.newWorker(data.Fork()) }

	lower := func(args []value.Arg) expr { return f.lower(args, r.skipsModel) }
	op := &value.Op{Name: "the " + block.String() + " block", Lower: lower, Random: block == syntax.GeneratedQuantities}
	r.recorder.Visit(&record.Site{}, r.program.Blocks[block][0].Pos())
	result := r.recorder.Apply(op, value.Vector(append(slices.Concat(inputs...), 0))).Cells
	result = scatter(outputs, result)
	if block == syntax.TransformedParameters {
		return interpret.Effects{Target: result[:1], Jacobian: result[1:]}
	}
	return interpret.Effects{Target: result[:1]}
}

// scatter fills slices from the start of some cells, and returns the rest.
func scatter(to [][]cell, cells []cell) []cell {
	for _, part := range to {
		cells = cells[copy(part, cells):]
	}
	return cells
}

func (f *interpreted) lower(args []value.Arg, skipsModel func() expr) expr {
	name, x := f.block.String(), args[0].Expr
	if f.block == syntax.Model {
		return autodiff.Concat(autodiff.Func(name, f.logDensity, autodiff.Concat(x, skipsModel())), zero)
	}
	if len(args) > 1 {
		x = autodiff.Concat(x, args[1].Expr)
	}
	return autodiff.VectorFunc(name, f.size, f.values, f.pullback, x)
}

func (f *interpreted) newWorker(in *interpret.Interpreter) *worker {
	w := &worker{in: in, machine: eager.New(0)}
	_, err := in.With(w.machine, func() {
		for _, d := range f.inputs {
			in.Allocate(d)
			w.inputs = in.Cells(w.inputs, d)
		}
	})
	if err != nil {
		raise(err)
	}
	return w
}

// run reports whether the block accepts a point. A mistake in the program is a panic, which a sampler returns as an error.
func (f *interpreted) run(w *worker, x []float64, tracked bool) bool {
	w.machine.Reset(math.Float64bits(x[len(x)-1]))
	if tracked {
		x = w.machine.Track(x)
	}
	scatter(w.inputs, x)
	effects, err := w.in.With(w.machine, func() { w.in.Run(f.block) })
	if _, rejected := errors.AsType[interpret.Rejected](err); rejected {
		return false
	}
	if err != nil {
		raise(err)
	}
	w.results = w.results[:0]
	for _, d := range f.outputs {
		for _, part := range w.in.Cells(nil, d) {
			w.results = append(w.results, part...)
		}
	}
	w.targetAt, w.jacobianAt = len(w.results), len(w.results)+len(effects.Target)
	w.results = append(append(w.results, effects.Target...), effects.Jacobian...)
	return true
}

// place returns where a result of the worker goes in the function's.
func (w *worker) place(i int) int {
	if i >= w.jacobianAt {
		return w.targetAt + 1
	}
	return min(i, w.targetAt)
}

func (w *worker) collect(y []float64) {
	for i, c := range w.results {
		y[w.place(i)] += w.machine.Number(c)
	}
}

func (w *worker) pull(byX, byY []float64) {
	w.weights = w.weights[:0]
	for i := range w.results {
		w.weights = append(w.weights, byY[w.place(i)])
	}
	w.machine.Pullback(byX, w.results, w.weights)
}

func (f *interpreted) values(y, x []float64) {
	w := f.workers.Get().(*worker)
	defer f.workers.Put(w)
	if f.run(w, x, false) {
		w.collect(y)
		return
	}
	for i := range y {
		y[i] = math.NaN()
	}
}

func (f *interpreted) pullback(byX, byY, x []float64) {
	w := f.workers.Get().(*worker)
	defer f.workers.Put(w)
	if f.run(w, x, true) {
		w.pull(byX, byY)
	}
}

func (f *interpreted) logDensity(x, gradient []float64) float64 {
	w := f.workers.Get().(*worker)
	defer f.workers.Put(w)
	if x[len(x)-1] != 0 || !f.run(w, x, true) {
		return math.Inf(-1)
	}
	var sums [2]float64
	w.collect(sums[:])
	w.pull(gradient, []float64{1, 0})
	return sums[0]
}
