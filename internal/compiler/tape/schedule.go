package tape

import (
	"cmp"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/scalar"
)

// Program is a compiled graph. It is read-only, so goroutines can share it.
type Program struct {
	blocks  []block
	presets []*value
	inputs  int
	result  *value
	memory  int // float64s that an evaluator needs for values
	scratch int // and for the tiles of any one loop
	cost    float64
}

// block is a run of scalar code, a single routine, or a loop.
type block struct {
	tasks []*task
	code  []scalar.Instruction

	tile   int // rows at a time
	chunks int // parts of the loop that keep totals of their own
}

// Compile lays out the nodes that root needs, for the given number of inputs.
func Compile(g *graph.Graph, root *graph.Node, inputs int) (*Program, error) {
	g.Check("the last pass", root, root.Len)
	plan, result, err := plan(g, root, inputs)
	if err != nil {
		return nil, err
	}
	postpone(plan.tasks)
	slices.SortStableFunc(plan.tasks, func(a, b *task) int {
		return cmp.Or(cmp.Compare(a.stage, b.stage), cmp.Compare(a.rows, b.rows))
	})
	p := &Program{presets: plan.presets, inputs: inputs, result: result}
	p.place(plan)
	for rest := plan.tasks; len(rest) > 0; {
		count := 1
		for count < len(rest) && together(rest[0], rest[count]) {
			count++
		}
		p.addBlock(rest[:count])
		rest = rest[count:]
	}
	if graph.Checking {
		p.check()
	}
	return p, nil
}

// Cost estimates the nanoseconds of one run from the program alone.
func (p *Program) Cost() float64 { return p.cost }

func together(a, b *task) bool {
	return a.rows == b.rows && a.routine == nil && b.routine == nil && (a.rows == 0 || a.stage == b.stage)
}

// postpone moves row-by-row work to the stage that first reads it, and keeps
// in memory only what more than one stage reads.
func postpone(tasks []*task) {
	type span struct{ first, last int }
	readers := map[*value]span{}
	for _, t := range slices.Backward(tasks) {
		if read, ok := readers[t.out]; ok {
			if t.out.storage == inTile && t.total == nil {
				t.stage = read.first
			}
			if read.last > t.stage {
				t.out.keep()
			}
		}
		for i, arg := range t.args {
			if t.streams(i) {
				read, ok := readers[arg]
				if !ok {
					read.first = t.stage
				}
				readers[arg] = span{min(read.first, t.stage), max(read.last, t.stage)}
			}
		}
	}
}

// lineLength is the number of float64s in a cache line.
const lineLength = 8

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// place gives a slot to each value in memory. The inputs come first.
func (p *Program) place(plan *planner) {
	var locate func(v *value)
	locate = func(v *value) {
		if v == nil || v.storage != inMemory || v.placed {
			return
		}
		v.placed = true
		switch {
		case v.within != nil:
			locate(v.within)
			v.slot = v.within.slot + v.offset
		case v.length == 1:
			v.slot, p.memory = p.memory, p.memory+1
		default:
			v.slot = roundUp(p.memory, lineLength)
			p.memory = roundUp(v.slot+v.length, lineLength)
		}
	}
	locate(plan.inputs)
	for _, v := range plan.presets {
		locate(v)
	}
	for _, t := range plan.tasks {
		for _, arg := range t.args {
			locate(arg)
		}
		locate(t.out)
		locate(t.total)
	}
	locate(p.result)
}

func (p *Program) addBlock(tasks []*task) {
	b := block{tasks: tasks}
	switch first := tasks[0]; {
	case first.routine != nil:
		p.cost += first.routine.Cost
	case first.rows > 0:
		p.layOutLoop(&b)
	default:
		b.code = make([]scalar.Instruction, 0, len(tasks))
		for _, t := range tasks {
			var slots [3]uint32
			for i, arg := range t.args {
				slots[i] = uint32(arg.slot)
			}
			in := scalar.Instruction{Op: t.opcode, Dst: uint32(t.out.slot), A: slots[0], B: slots[1], C: slots[2]}
			if in.Op == scalar.Call {
				in.Func, p.cost = t.fn.Eval, p.cost+5+t.fn.Cost
			}
			b.code, p.cost = append(b.code, in), p.cost+1
		}
	}
	p.blocks = append(p.blocks, b)
}
