package tape

import (
	"errors"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/scalar"
)

// maxTile is the most rows that a loop takes at a time.
const maxTile = 512

// storage says where a value lives.
type storage uint8

const (
	inTile   storage = iota // a tile at a time, in the loop's scratch space
	inMemory                // in the evaluator's memory
	inData                  // in the program's constants, shared by all evaluators
	repeated                // the same, but one tile serves for all rows
)

// value is an array that tasks read or write.
type value struct {
	length  int
	storage storage
	placed  bool // it has its slot in memory
	data    []float64
	slot    int // its start in memory or scratch space

	// A value within another is a view of it, or was made in place as its part.
	within *value
	offset int

	rowsBy *task // the task that writes it row by row, if any
	ready  int   // the first stage that can read all of it
}

// task is one instruction: a kernel of a loop, a routine, or scalar arithmetic.
type task struct {
	kernel  kernel
	opcode  scalar.Opcode
	fn      *graph.Function
	routine *graph.Routine
	index   *graph.Index
	runs    [][]run // the index as runs, by tile, where that is faster
	band    *band   // the matrix without its margins of zeros, where that is faster

	args  []*value
	out   *value
	total *value // what a reducing kernel accumulates
	rows  int    // zero outside loops
	stage int
}

// streams reports whether t can read argument i tile by tile as it is made.
func (t *task) streams(i int) bool {
	return t.rows > 0 && t.args[i].rowsBy != nil && !t.kernel.readsWhole(i)
}

// planner turns nodes into tasks, each at the earliest stage it can run in.
type planner struct {
	inputs   *value
	values   []*value // by node ID
	tasks    []*task
	presets  []*value // constants that live in memory
	sigmoids map[*graph.Node]*task
	fills    map[fillKey]*value
}

type fillKey struct {
	scalar *value
	rows   int
}

// choice is how a node is computed: by a kernel, or else by a scalar instruction.
type choice struct {
	kernel kernel
	opcode scalar.Opcode
	args   []*graph.Node
}

func plan(g *graph.Graph, root *graph.Node, inputs int) (*planner, *value, error) {
	g.Scalar(1) // the selector may need it
	live := g.Live(root)
	s := selector{g, g.Users(root)}
	choices := make([]choice, len(live))
	needed := make([]bool, g.Size())
	p := &planner{
		inputs: &value{length: inputs, storage: inMemory}, values: make([]*value, g.Size()),
		tasks:    make([]*task, 0, len(live)),
		sigmoids: map[*graph.Node]*task{}, fills: map[fillKey]*value{},
	}
	needed[root.ID] = true
	for i, n := range slices.Backward(live) {
		if !needed[n.ID] {
			continue
		}
		if n.Kind == graph.Hole {
			return nil, nil, errors.New("the state or an input of a scan's step is used outside that step")
		}
		c := &choices[i]
		if n.Kind == graph.Elementwise && n.Len == 1 {
			c.opcode, c.args = n.ScalarForm(anyNode)
		} else {
			c.kernel, c.args = s.choose(n)
		}
		for _, arg := range c.args {
			needed[arg.ID] = true
		}
		if c.kernel == softplusSum {
			p.sigmoids[c.args[0]] = nil
		}
	}
	for i, n := range live {
		if needed[n.ID] && !n.Fixed() {
			p.values[n.ID] = p.compute(n, choices[i])
		}
	}
	result := p.valueOf(root)
	result.keep()
	return p, result, nil
}

// valueOf returns the value of a node that is constant or already planned.
func (p *planner) valueOf(n *graph.Node) *value {
	if p.values[n.ID] == nil {
		v := &value{length: n.Len, storage: inData, data: n.Values()}
		if n.Len == 1 {
			v.storage, p.presets = inMemory, append(p.presets, v)
		}
		p.values[n.ID] = v
	}
	return p.values[n.ID]
}

func (p *planner) compute(n *graph.Node, c choice) *value {
	k, operands := c.kernel, c.args
	switch n.Kind {
	case graph.Input:
		return p.inputs.view(n.Offset, n.Len)
	case graph.Slice:
		return p.valueOf(n.Args[0]).view(n.Offset, n.Len)
	case graph.Concat:
		return p.concat(n)
	}
	if _, paired := p.sigmoids[operands[0]]; paired && (k == softplusSum || n.Is(graph.Sigmoid)) {
		return p.softplusAndSigmoid(operands[0], k == softplusSum)
	}
	made := &struct { // in one allocation, as scalar code has very many
		task   task
		result value
		args   [3]*value
	}{task: task{kernel: k, opcode: c.opcode, fn: n.Fn, routine: n.Routine, index: n.Index}, result: value{length: n.Len}}
	t, result := &made.task, &made.result
	switch {
	case k.reduces():
		t.rows, t.total = operands[len(operands)-1].Len, result
	case k != noKernel:
		t.rows, t.out = n.Len, result
	default:
		t.out = result
	}
	t.args = made.args[:0]
	for _, operand := range operands {
		if k == apply && operand.Len == 1 {
			t.args = append(t.args, p.repeat(p.valueOf(operand), n.Len))
		} else {
			t.args = append(t.args, p.valueOf(operand))
		}
	}
	p.add(t)
	return result
}

// softplusAndSigmoid returns one of the two results of a shared task.
func (p *planner) softplusAndSigmoid(x *graph.Node, wantSum bool) *value {
	if p.sigmoids[x] == nil {
		p.sigmoids[x] = p.add(&task{
			kernel: softplusSum, rows: x.Len, args: []*value{p.valueOf(x)}, out: &value{length: x.Len}, total: &value{length: 1},
		})
	}
	if wantSum {
		return p.sigmoids[x].total
	}
	return p.sigmoids[x].out
}

// repeat returns a scalar as a vector, for kernels that take no scalars.
func (p *planner) repeat(s *value, rows int) *value {
	key := fillKey{s, rows}
	if p.fills[key] == nil {
		p.fills[key] = &value{length: rows}
		if s.data != nil {
			p.fills[key].storage, p.fills[key].data = repeated, slices.Repeat(s.data, min(rows, maxTile))
		} else {
			p.add(&task{kernel: fill, rows: rows, args: []*value{s}, out: p.fills[key]})
		}
	}
	return p.fills[key]
}

// concat has its parts made in place, and copies only those that live elsewhere.
func (p *planner) concat(n *graph.Node) *value {
	whole := &value{length: n.Len, storage: inMemory}
	offset := 0
	for _, arg := range n.Args {
		part := &value{length: arg.Len}
		switch source := p.values[arg.ID]; {
		case arg.Fixed():
			part.data, p.presets = arg.Values(), append(p.presets, part)
		case source.within == nil:
			part = source
		case arg.Len == 1:
			p.add(&task{opcode: scalar.Move, args: []*value{source}, out: part})
		default:
			p.add(&task{kernel: duplicate, rows: arg.Len, args: []*value{source}, out: part})
		}
		part.storage = inMemory
		part.within, part.offset = whole, offset
		whole.ready = max(whole.ready, part.ready)
		offset += arg.Len
	}
	return whole
}

func (v *value) view(offset, length int) *value {
	v.keep()
	return &value{length: length, storage: inMemory, within: v, offset: offset, ready: v.ready}
}

// keep makes all of v outlive the loop that computes it.
func (v *value) keep() {
	if v.storage == inTile {
		v.storage = inMemory
	}
}

func (p *planner) add(t *task) *task {
	for i, arg := range t.args {
		if t.streams(i) {
			t.stage = max(t.stage, arg.rowsBy.stage)
		} else {
			arg.keep()
			t.stage = max(t.stage, arg.ready)
		}
	}
	switch {
	case t.rows == 0:
		t.out.storage, t.out.ready = inMemory, t.stage
	case t.out != nil:
		t.out.rowsBy, t.out.ready = t, t.stage+1
	}
	if t.total != nil {
		t.total.storage, t.total.ready = inMemory, t.stage+1
	}
	p.tasks = append(p.tasks, t)
	return t
}
