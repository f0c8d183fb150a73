package target

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// formula computes expressions from the present contents of their inputs' slots.
type formula struct {
	evaluator *autodiff.Evaluator // nil if the result is constant
	slots     [][]float64
	point     []float64
	constant  []float64
}

// formulaMemory says where the elements of each input lie.
type formulaMemory struct {
	slots map[Expr][]float64
	work  int // of all the formulas so far
}

// workOf is the cost of an operation, in elements.
func workOf(x Expr) int { return 64 + x.Shape().Size() }

func (m *formulaMemory) compile(outputs []Expr) (*formula, error) {
	f := &formula{}
	inputs := m.inputsOf(outputs)
	if len(inputs) == 0 {
		for _, output := range outputs {
			values, err := output.Eval()
			if err != nil {
				return nil, err
			}
			f.constant = append(f.constant, values...)
		}
		return f, nil
	}
	program, err := autodiff.CompileValues(outputs, inputs...)
	if err != nil {
		return nil, err
	}
	f.evaluator = program.NewEvaluator()
	for _, input := range inputs {
		f.slots = append(f.slots, m.slots[input])
	}
	return f, nil
}

func (m *formulaMemory) inputsOf(outputs []Expr) (inputs []Expr) {
	seen := map[Expr]bool{}
	for queue := slices.Clone(outputs); len(queue) > 0; queue = queue[1:] {
		x := queue[0]
		if x.IsConst() || x.Err() != nil || seen[x] {
			continue
		}
		seen[x] = true
		m.work += workOf(x)
		if _, isInput := m.slots[x]; isInput {
			inputs = append(inputs, x)
		}
		for _, arg := range ir.Of(x).Args {
			queue = append(queue, ir.As[Expr](arg))
		}
	}
	return inputs
}

// run returns the outputs' elements, end to end, until it is next called.
func (f *formula) run() []float64 {
	if f.evaluator == nil {
		return f.constant
	}
	f.point = f.point[:0]
	for _, slot := range f.slots {
		f.point = append(f.point, slot...)
	}
	return f.evaluator.Values(f.point)
}
