package integrate

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A program computes elementwise formulas in a few lanes. A tape would call a kernel for each
// of hundreds of operations. Nearly all are sums and products, so here each run of those is one call.
//
// Its memory is a file of registers, each with an element for every lane: the inputs, the
// results, and then constants and temporaries.
type program struct {
	lanes, inputs, results, registers int
	constants                         map[int]float64 // by register
	phases                            []phase
	cost                              float64 // in nanoseconds, roughly
}

// A phase is a run of sums of products, and then the other functions that have become ready.
type phase struct {
	sums  vec.Sums
	calls []call
}

type call struct {
	fn *graph.Function
	at [4]int // the offsets of the result and the arguments
}

// compile gives each value a register, which is used again once the value is dead.
func (s *system) compile(results vector) *program {
	p := &program{lanes: s.lanes, inputs: s.inputs, results: len(results), constants: map[int]float64{}}
	p.registers = p.inputs + p.results
	results = s.Expanded(results)
	list := s.schedule(results)
	register := map[*graph.Node]int{}
	for i, n := range results {
		if _, taken := register[n]; taken || n.Kind != graph.Elementwise { // it is copied
			list = append(list, &operation{result: new(graph.Node), args: vector{s.Scalar(0), s.Scalar(1), n}})
			n = list[len(list)-1].result
		}
		register[n] = p.inputs + i
	}
	lastReader := map[*graph.Node]*operation{}
	for _, op := range list {
		for _, arg := range op.args {
			if _, placed := register[arg]; arg.Kind == graph.Input {
				register[arg] = arg.Offset / p.lanes
			} else if arg.Kind == graph.Const && !placed {
				register[arg] = p.newRegister()
				p.constants[register[arg]] = arg.Data[0]
			} else if !placed {
				lastReader[arg] = op
			}
		}
	}
	var free []int
	for _, op := range list {
		at := make([]int, 1+len(op.args))
		for i, arg := range op.args {
			at[1+i] = register[arg] * p.lanes
			if lastReader[arg] == op {
				free = append(free, register[arg])
				delete(lastReader, arg)
			}
		}
		if _, placed := register[op.result]; !placed && len(free) == 0 {
			register[op.result] = p.newRegister()
		} else if !placed {
			register[op.result], free = free[len(free)-1], free[:len(free)-1]
		}
		at[0] = register[op.result] * p.lanes
		p.emit(op.fn, at)
	}
	return p
}

func (p *program) newRegister() int {
	p.registers++
	return p.registers - 1
}

func (p *program) emit(fn *graph.Function, at []int) {
	if len(p.phases) == 0 || fn == nil && len(p.phases[len(p.phases)-1].calls) > 0 {
		p.phases = append(p.phases, phase{})
	}
	last := &p.phases[len(p.phases)-1]
	if fn != nil {
		c := call{fn, [4]int{at[0], at[1], at[1], at[1]}} // unused arguments repeat the first
		copy(c.at[:], at)
		last.calls = append(last.calls, c)
		p.cost += 5 + fn.Cost*float64(p.lanes)
		return
	}
	for range p.lanes / vec.Line {
		last.sums.Append(at[0], at[1], at[2:]...)
		p.cost += 0.2 * float64(len(at))
		for i := range at {
			at[i] += vec.Line
		}
	}
}

// A machine is the memory for running a program, for one goroutine at a time.
type machine struct {
	*program
	memory, results []float64
}

func (p *program) newMachine() machine {
	m := machine{program: p, memory: vec.Aligned(p.registers * p.lanes)}
	m.results = m.memory[p.inputs*p.lanes:][:p.results*p.lanes]
	for register, value := range p.constants {
		vec.Fill(m.memory[register*p.lanes:][:p.lanes], value)
	}
	return m
}

// run computes the results from the inputs, which are at the start of memory.
func (m *machine) run() {
	memory := m.memory
	for i := range m.phases {
		m.phases[i].sums.Run(memory)
		for _, c := range m.phases[i].calls {
			dst, x, y, z := memory[c.at[0]:][:m.lanes], memory[c.at[1]:], memory[c.at[2]:], memory[c.at[3]:]
			if c.fn.HasKernel() {
				c.fn.Run(dst, x, y, z)
			} else {
				runDistinct(c.fn, dst, x, y, z)
			}
		}
	}
}

// runDistinct calls a function once for each run of lanes with the same arguments, as those of a slot have.
func runDistinct(fn *graph.Function, dst, x, y, z []float64) {
	var last [3]uint64
	var value float64
	for i := range dst {
		if args := [3]uint64{math.Float64bits(x[i]), math.Float64bits(y[i]), math.Float64bits(z[i])}; i == 0 || args != last {
			last, value = args, fn.Eval(x[i], y[i], z[i])
		}
		dst[i] = value
	}
}
