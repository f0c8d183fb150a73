package graph

import (
	"cmp"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/scalar"
)

// NewHole returns a placeholder that equals no other node.
func (g *Graph) NewHole(length int) *Node {
	return g.intern(Node{Kind: Hole, Len: length, Offset: len(g.nodes)})
}

// recurrence is a scan over scalar states. Its step is written as elementwise
// nodes of one element per step, in which holes stand for the previous states.
// So the part that needs no state is ordinary vector work, outside the loop.
type recurrence struct {
	steps    int
	backward bool
	holes    []*Node   // the previous value of each state
	next     []*Node   // the new value of each state
	core     []*Node   // the nodes that depend on a hole, arguments first
	frontier []*Node   // the nodes that the core reads; scalars or one element per step
	shortcut *shortcut // nil for none
}

// recur returns the values of all states over all steps, state by state.
func (g *Graph) recur(steps int, backward bool, initial, holes, next []*Node) *Node {
	r := newRecurrence(steps, backward, holes, next)
	if len(holes) == 1 {
		line := r.affine(g, false, math.MaxInt)
		if line == nil && initial[0].nonNegative() {
			line = r.affineFromZero(g)
		}
		if line != nil {
			return g.LinearRecurrence(steps, backward, initial[0], line[0], line[1])
		}
	}
	args := slices.Concat(initial, r.frontier)
	if r.shortcut = r.logLinear(g); r.shortcut == nil {
		r.shortcut = r.affineIfQuicker(g)
	}
	cost := r.stepCost()
	if r.shortcut != nil {
		args, cost = append(args, r.shortcut.args...), r.shortcut.stepCost
	}
	return g.Call(&Routine{
		Name: "scan", Cost: float64(steps) * cost,
		Bind: r.bind, Pullback: r.pullback, masked: r.maskedPullback, pins: r.pins, unroll: r.unroll,
	}, steps*len(holes), args...)
}

// instructionCost is the nanoseconds of a scalar instruction, or of moving a number in or out of a step.
const instructionCost = 1.5

func (r *recurrence) stepCost() float64 {
	instructions := len(r.core) + len(r.holes)
	for _, n := range r.frontier {
		if n.Len > 1 {
			instructions++
		}
	}
	return instructionCost * float64(instructions)
}

// A shortcut is a quicker way to the states of a recurrence of some form.
type shortcut struct {
	// args restate the frontier, so they have no derivatives of their own.
	args     []*Node
	stepCost float64
	// bind returns a function that reports false if the steps must be run as they are written.
	bind func(out []float64, initial, args [][]float64) func() bool
}

// affineFromZero is affine for a step that keeps its state from going below 0, as that of a variance does.
func (r *recurrence) affineFromZero(g *Graph) []*Node {
	state := g.NewHole(r.holes[0].Len)
	state.bounds.lo = 0
	next := r.instantiate(g, slices.Concat([]*Node{state}, r.frontier))[r.next[0]]
	if !next.nonNegative() {
		return nil
	}
	return newRecurrence(r.steps, r.backward, []*Node{state}, []*Node{next}).affine(g, false, math.MaxInt)
}

func newRecurrence(steps int, backward bool, holes, next []*Node) *recurrence {
	r := &recurrence{steps: steps, backward: backward, holes: holes, next: next}
	inCore := dependence(holes)
	seen := map[*Node]bool{}
	var visit func(*Node)
	visit = func(n *Node) {
		if seen[n] || n.Kind == Hole && inCore(n) {
			return
		}
		seen[n] = true
		if !inCore(n) {
			r.frontier = append(r.frontier, n)
			return
		}
		for _, arg := range n.Args {
			visit(arg)
		}
		r.core = append(r.core, n)
	}
	for i := range next {
		next[i] = unbroadcast(next[i])
		visit(next[i])
	}
	return r
}

// dependence returns a test of whether a node is computed from one of the holes.
func dependence(holes []*Node) func(*Node) bool {
	known := map[*Node]bool{}
	for _, hole := range holes {
		known[hole] = true
	}
	oldest := slices.MinFunc(holes, func(a, b *Node) int { return cmp.Compare(a.ID, b.ID) }).ID
	var depends func(*Node) bool
	depends = func(n *Node) bool {
		result, ok := known[n]
		if !ok && n.ID > oldest {
			result = slices.ContainsFunc(n.Args, depends)
			known[n] = result
		}
		return result
	}
	return depends
}

// assemble compiles the step. The registers are the states, then the frontier,
// then the core. It returns the register of each new state.
func (r *recurrence) assemble() (code []scalar.Instruction, results []uint32, registers int) {
	register := map[*Node]uint32{}
	for i, n := range slices.Concat(r.holes, r.frontier) {
		register[n] = uint32(i)
	}
	inCore := dependence(r.holes)
	var emit func(*Node) uint32
	emit = func(n *Node) uint32 {
		if at, ok := register[n]; ok {
			return at
		}
		opcode, args := n.ScalarForm(inCore)
		var operands [3]uint32
		copy(operands[:], mapped(args, emit))
		register[n] = uint32(len(register))
		code = append(code, scalar.Instruction{
			Op: opcode, Func: n.Fn.Eval, Dst: register[n], A: operands[0], B: operands[1], C: operands[2],
		})
		return register[n]
	}
	results = mapped(r.next, emit)
	return code, results, len(register)
}

// bind takes the initial states, the frontier, and the arguments of any shortcut.
func (r *recurrence) bind(out []float64, args [][]float64) func() {
	leaves := len(r.holes) + len(r.frontier)
	byStep := r.bindSteps(out, args[:leaves])
	if r.shortcut == nil {
		return byStep
	}
	quick := r.shortcut.bind(out, args[:len(r.holes)], args[leaves:])
	return func() {
		if !quick() {
			byStep()
		}
	}
}

func (r *recurrence) bindSteps(out []float64, args [][]float64) func() {
	code, results, count := r.assemble()
	registers := Buffer(count + 32)
	type feed struct {
		register int
		values   []float64
	}
	var feeds []feed
	for i, arg := range args {
		if len(arg) > 1 {
			feeds = append(feeds, feed{i, arg})
		}
	}
	return func() {
		for i, arg := range args {
			registers[i] = arg[0]
		}
		for step := range r.steps {
			t := stepTime(step, r.steps, r.backward)
			for _, f := range feeds {
				registers[f.register] = f.values[t]
			}
			scalar.Run(code, registers)
			for state, result := range results {
				out[state*r.steps+t] = registers[result]
			}
			for state := range results {
				registers[state] = out[state*r.steps+t]
			}
		}
	}
}

// leaves maps the holes and then the frontier to their replacements.
func (r *recurrence) leaves(replacements []*Node) map[*Node]*Node {
	values := map[*Node]*Node{}
	for i, n := range slices.Concat(r.holes, r.frontier) {
		values[n] = replacements[i]
	}
	return values
}

// values returns the step's nodes at every step of the forward scan n.
func (r *recurrence) values(g *Graph, n *Node) map[*Node]*Node {
	states := len(r.holes)
	previous := tabulate(states, func(i int) *Node { return g.Concat(n.Args[i], g.Slice(n, i*r.steps, r.steps-1)) })
	return r.instantiate(g, slices.Concat(previous, n.Args[states:]))
}

// instantiate returns the step's nodes with the holes and frontier replaced.
func (r *recurrence) instantiate(g *Graph, replacements []*Node) map[*Node]*Node {
	values := r.leaves(replacements)
	for _, n := range r.core {
		values[n] = g.Apply(n.Fn, mapped(n.Args, func(arg *Node) *Node { return values[arg] })...)
	}
	return values
}

func (r *recurrence) pullback(g *Graph, n, adjoint *Node) []*Node {
	return r.pull(g, n, adjoint, slices.ContainsFunc(r.core, func(n *Node) bool { return discards(n.Fn) }))
}

func (r *recurrence) maskedPullback(g *Graph, n, adjoint *Node) []*Node {
	return r.pull(g, n, adjoint, true)
}

// pull differentiates a forward scan. With all states known, the step's
// partial derivatives are vector work; only a linear recurrence runs backwards:
// carried[t] = J[t]'·(adjoint[t] + carried[t+1]).
func (r *recurrence) pull(g *Graph, n, adjoint *Node, masked bool) []*Node {
	states, steps := len(r.holes), r.steps
	values := r.values(g, n)
	pull := func(later []*Node) map[*Node]*Node {
		return r.pullStep(g, values, masked, tabulate(states, func(i int) *Node {
			return g.Add(g.Slice(adjoint, i*steps, steps), later[i])
		}))
	}

	holes := tabulate(states, func(int) *Node { return g.NewHole(steps) })
	through := pull(holes)
	carried := g.recur(steps, true, tabulate(states, func(int) *Node { return g.Scalar(0) }), holes,
		mapped(r.holes, func(hole *Node) *Node { return through[hole] }))

	through = pull(tabulate(states, func(i int) *Node { return g.Concat(g.Slice(carried, i*steps+1, steps-1), g.Scalar(0)) }))
	adjoints := slices.Concat(
		tabulate(states, func(i int) *Node { return g.Slice(carried, i*steps, 1) }),
		mapped(r.frontier, func(n *Node) *Node { return through[n] }))
	return append(adjoints, make([]*Node, len(n.Args)-len(adjoints))...) // A shortcut's arguments have none.
}

// pullStep sweeps one step in reverse, for all steps at once.
func (r *recurrence) pullStep(g *Graph, values map[*Node]*Node, masked bool, ofNext []*Node) map[*Node]*Node {
	adjoints := map[*Node]*Node{}
	for n := range values {
		adjoints[n] = g.Zeros(r.steps)
	}
	for i, n := range r.next {
		adjoints[n] = g.Add(adjoints[n], ofNext[i])
	}
	for _, n := range slices.Backward(r.core) {
		args := mapped(n.Args, func(arg *Node) *Node { return values[arg] })
		for i, arg := range n.Args {
			contribution := g.through(n.Fn, args, values[n], i, adjoints[n], masked)
			if g.Stable {
				contribution = g.withoutPinned(values[n], contribution)
			}
			adjoints[arg] = g.Add(adjoints[arg], contribution)
		}
	}
	return adjoints
}

func (r *recurrence) unroll(g *Graph, args [][]*Node) []*Node {
	states := len(r.holes)
	out := make([]*Node, states*r.steps)
	current := mapped(args, func(arg []*Node) *Node { return arg[0] })
	for t := range r.steps {
		for i, arg := range args[states:] {
			current[states+i] = arg[min(t, len(arg)-1)]
		}
		values := r.instantiate(g, current)
		for i, n := range r.next {
			current[i], out[i*r.steps+t] = values[n], values[n]
		}
	}
	return out
}
