package eager

import (
	"encoding/binary"
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// maxKernels bounds the memory of an operation whose known arguments keep changing.
const maxKernels = 1024

// kernels are those of one operation, by the shapes and known values of its arguments.
type kernels struct {
	byKey map[string]*kernel
	last  *kernel
}

// kernel is an operation's expression of some inputs. Its programs are compiled when first needed.
type kernel struct {
	op     *value.Op
	key    string
	inputs []value.Expr
	result value.Expr
	shape  []int

	forward, partials, reverse *autodiff.Evaluator
	point, gradient            []float64
}

// Shape returns that of an operation's result. Of the cells it reads only those that the operation must know.
func (m *Machine) Shape(op *value.Op, args []value.Value) []int {
	return m.kernel(op, args, true).shape
}

// allFinite reports whether the arguments have no infinity or NaN. Those that do need a more careful kernel.
func (m *Machine) allFinite(args []value.Value) bool {
	for _, arg := range args {
		for _, c := range arg.Cells {
			if !vec.Finite(m.Number(c)) {
				return false
			}
		}
	}
	return true
}

func (m *Machine) kernel(op *value.Op, args []value.Value, finite bool) *kernel {
	key := append(m.key[:0], 0)
	if finite {
		key[0] = 1
	}
	for i, arg := range args {
		key = append(key, byte(len(arg.Shape)))
		for _, n := range arg.Shape {
			key = binary.AppendUvarint(key, uint64(n))
		}
		if op.Knows(i) {
			for _, c := range arg.Cells {
				key = binary.LittleEndian.AppendUint64(key, math.Float64bits(m.Number(c)))
			}
		}
	}
	m.key = key
	all := m.kernels[op]
	if all == nil {
		all = &kernels{byKey: map[string]*kernel{}}
		m.kernels[op] = all
	}
	if all.last != nil && all.last.key == string(key) {
		return all.last
	}
	k := all.byKey[string(key)]
	if k == nil {
		if len(all.byKey) == maxKernels {
			clear(all.byKey)
		}
		k = &kernel{op: op, key: string(key)}
		k.lower(m, args, finite)
		all.byKey[k.key] = k
	}
	all.last = k
	return k
}

func (k *kernel) lower(m *Machine, args []value.Value, finite bool) {
	var lowered []value.Arg
	input := func(shape []int) {
		x := autodiff.Input(k.op.Name, shape...)
		k.inputs = append(k.inputs, x)
		if !finite {
			x = value.PerhapsNotFinite(x)
		}
		lowered = append(lowered, value.Arg{Expr: x})
	}
	for i, arg := range args {
		if !k.op.Knows(i) {
			input(arg.Shape)
			continue
		}
		numbers := make([]float64, len(arg.Cells))
		for j, c := range arg.Cells {
			numbers[j] = m.Number(c)
		}
		lowered = append(lowered, value.Arg{Expr: autodiff.ConstArray(numbers, arg.Shape...)})
	}
	if k.op.Random {
		input(nil)
	}
	k.result = k.op.Lower(lowered)
	k.op.Check(k.result.Err())
	k.shape = k.result.Shape()
}

func (k *kernel) evaluator(program *autodiff.Program, err error) *autodiff.Evaluator {
	k.op.Check(err)
	return program.NewEvaluator()
}

// values returns the result at the point, in a slice that the next call overwrites.
func (k *kernel) values() []float64 {
	if k.forward == nil {
		k.forward = k.evaluator(autodiff.CompileValues([]value.Expr{k.result}, k.inputs...))
	}
	values := k.forward.Values(k.point)
	if err := k.forward.Failure(); err != nil {
		value.Reject("%s: %v", k.op.Name, err)
	}
	return values
}

// valueAndPartials returns a scalar result at the point, and stores its gradient.
func (k *kernel) valueAndPartials() float64 {
	if k.partials == nil {
		k.partials = k.evaluator(autodiff.Compile(k.result, k.inputs...))
		k.gradient = make([]float64, len(k.point))
	}
	return k.partials.Gradient(k.point, k.gradient)
}

// pullback stores the gradient of adjoint·result. The adjoint is at the end of the point.
func (k *kernel) pullback() {
	if k.reverse == nil {
		adjoint := autodiff.Input("adjoint", k.shape...)
		k.reverse = k.evaluator(autodiff.Compile(adjoint.Mul(k.result).Sum(), append(k.inputs, adjoint)...))
		k.gradient = make([]float64, len(k.point))
	}
	k.reverse.Gradient(k.point, k.gradient)
}
