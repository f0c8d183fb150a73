package eager

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// Machine is a [value.Machine] for one goroutine at a time.
type Machine struct {
	kernels map[*value.Op]*kernels
	random  *stream.Stream
	tape    tape

	key     []byte
	numbers []float64
	lane    []value.Value
}

// New returns a machine whose random draws follow from a seed.
func New(seed uint64) *Machine {
	return &Machine{kernels: map[*value.Op]*kernels{}, random: stream.New(seed, 0)}
}

// Reset empties the tape and sets the seed. What is compiled is kept.
func (m *Machine) Reset(seed uint64) {
	m.tape.reset()
	m.random.Restart(seed, 0, 0)
}

// Number returns the number in a cell.
func (m *Machine) Number(c value.Cell) float64 {
	if value.IsKnown(c) {
		return c
	}
	return m.tape.numbers[value.Address(c)]
}

// Apply computes an operation.
func (m *Machine) Apply(op *value.Op, args ...value.Value) value.Value {
	if op.Batching != value.Elementwise {
		return m.applyWhole(op, args)
	}
	result := value.Broadcast(op, args)
	var room [8]value.Cell
	cells := append(room[:0], make([]value.Cell, len(args))...)
	for i := range result.Cells {
		for k, arg := range args {
			cells[k] = arg.Cells[min(i, len(arg.Cells)-1)]
		}
		result.Cells[i] = m.Scalar(op, cells...)
	}
	return result
}

// Scalar computes an elementwise operation on one cell for each argument.
func (m *Machine) Scalar(op *value.Op, cells ...value.Cell) value.Cell {
	tracked := !value.AllKnown(cells)
	m.numbers = m.numbers[:0]
	for _, c := range cells {
		m.numbers = append(m.numbers, m.Number(c))
	}
	if tracked {
		if result, ok := m.tape.arithmetic(op, cells, m.numbers); ok {
			return result
		}
	} else if op.Exact != nil {
		return op.Exact(m.numbers)
	}
	m.lane = m.lane[:0]
	for k := range cells {
		m.lane = append(m.lane, value.Value{Cells: m.numbers[k : k+1]})
	}
	k := m.kernel(op, m.lane, m.allFinite(m.lane))
	m.load(k, m.lane)
	if !tracked || op.Random {
		return defined(op, k.values()[0])
	}
	result := defined(op, k.valueAndPartials())
	at := 0
	for i, c := range cells {
		if !k.op.Knows(i) {
			m.tape.link(c, k.gradient[at])
			at++
		}
	}
	return m.tape.push(result)
}

func (m *Machine) applyWhole(op *value.Op, args []value.Value) value.Value {
	k := m.kernel(op, args, m.allFinite(args))
	m.load(k, args)
	result := value.Value{Shape: k.shape, Cells: append([]value.Cell(nil), k.values()...)}
	defined(op, result.Cells[0])
	if op.Random {
		return result
	}
	for _, arg := range args {
		if !value.AllKnown(arg.Cells) {
			m.tape.pushWhole(k, args, result.Cells)
			break
		}
	}
	return result
}

// load sets the point of a kernel.
func (m *Machine) load(k *kernel, args []value.Value) {
	k.point = k.point[:0]
	for i, arg := range args {
		if k.op.Knows(i) {
			continue
		}
		for _, c := range arg.Cells {
			k.point = append(k.point, m.Number(c))
		}
	}
	if k.op.Random {
		k.point = append(k.point, float64(m.random.Uint64()>>11))
	}
}

// defined rejects the NaN by which a density or a draw says that its arguments are not allowed.
func defined(op *value.Op, result float64) float64 {
	if math.IsNaN(result) && (op.Distribution != nil || op.Random) {
		value.Reject("%s: an argument is outside its domain", op.Name)
	}
	return result
}
