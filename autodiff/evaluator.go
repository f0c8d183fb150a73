package autodiff

import (
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/tape"
)

// Evaluator runs a program. It is for one goroutine at a time.
type Evaluator struct {
	program *Program
	tape    *tape.Evaluator
	stable  *tape.Evaluator // made when first needed
}

// NewEvaluator returns an evaluator with all the memory that ordinary points need.
func (p *Program) NewEvaluator() *Evaluator {
	e := &Evaluator{program: p, tape: p.tape.NewEvaluator()}
	for n, start := range p.tunables {
		copy(e.tape.Inputs[start:], n.Attrs.Data)
	}
	return e
}

// Gradient returns the value at a point and stores the gradient there. It
// returns NaN unless the program came from [Compile] and both slices have
// length [Program.Dim].
func (e *Evaluator) Gradient(point, gradient []float64) float64 {
	if !e.program.gradient || len(point) != e.program.dim || len(gradient) != len(point) {
		return math.NaN()
	}
	result := e.run(point)
	return result[copy(gradient, result)]
}

func (e *Evaluator) run(point []float64) []float64 {
	for _, r := range e.program.reads {
		copy(e.tape.Inputs[r[0]:], point[r[0]:r[1]])
	}
	e.tape.Run()
	if e.program.stable != nil {
		return e.refine()
	}
	return e.tape.Result
}

// Values returns the elements of the outputs at a point, end to end, or nil if
// the point's length is not [Program.Dim]. The slice is the evaluator's own:
// read it before the next call, and do not change it.
func (e *Evaluator) Values(point []float64) []float64 {
	if len(point) != e.program.dim {
		return nil
	}
	if e.program.gradient {
		return e.run(point)[len(point):]
	}
	return e.run(point)
}

// Failure returns why a differential equation could not be solved in the last evaluation, or nil.
func (e *Evaluator) Failure() error { return e.tape.Failure() }

// Tune sets a [Tunable] for this evaluator alone. One that the program does not
// use is ignored.
func (e *Evaluator) Tune(tunable Expr, values []float64) error {
	if tunable.Err() != nil || tunable.node().Op != ir.Tunable || len(values) != tunable.axes().Size() {
		return fmt.Errorf("needs a Tunable of %d elements to set", len(values))
	}
	if start, used := e.program.tunables[tunable.node()]; used {
		copy(e.tape.Inputs[start:], values)
	}
	return nil
}

// SetWorkers lets each evaluation spread long loops over up to n goroutines,
// until stop is called. The results are the same for any n.
func (e *Evaluator) SetWorkers(n int) (stop func()) { return e.tape.SetWorkers(n) }
