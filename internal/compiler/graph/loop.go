package graph

import "slices"

// loop is a scan whose step is a program of its own, which stays vector and matrix code.
// Its arguments are the initial state, the inputs and the frontier. The inputs and the
// result lie step by step.
type loop struct {
	*step
	steps   int
	compile Compiler
	forward Subprogram
}

// stepOverhead is the nanoseconds of entering a step's program.
const stepOverhead = 25

func (g *Graph) newLoop(steps int, s *step, compile Compiler) *loop {
	own := g.child()
	leaves, count := own.inputsLike(slices.Concat(s.holes, s.frontier), 0)
	return &loop{s, steps, compile, compile(own, own.Expand(s.on(own, leaves, nil)), count)}
}

// child returns an empty graph with the settings of g.
func (g *Graph) child() *Graph {
	own := New()
	own.Literal, own.Stable, own.inStep = g.Literal, g.Stable, true
	return own
}

// inputsLike returns inputs of the lengths of some nodes, end to end from an offset, and where they end.
func (g *Graph) inputsLike(nodes []*Node, offset int) (inputs []*Node, end int) {
	inputs = mapped(nodes, func(n *Node) *Node {
		offset += n.Len
		return g.Input(offset-n.Len, n.Len)
	})
	return inputs, offset
}

// stepCost includes starting each short operation, and moving the state and the rows, which are
// transposed on their way.
func (l *loop) stepCost() float64 {
	return stepOverhead + l.forward.Cost + 10*float64(len(l.core)) + 0.7*float64(totalLen(l.holes))
}

func totalLen(nodes []*Node) (total int) {
	for _, n := range nodes {
		total += n.Len
	}
	return total
}

// call takes the initial state and the inputs.
func (l *loop) call(g *Graph, args []*Node) *Node {
	return g.Call(&Routine{
		Name: "loop", Cost: float64(l.steps) * l.stepCost(), Bind: l.bind, Pullback: l.pullback, pins: l.pins,
		discards: slices.ContainsFunc(l.core, func(n *Node) bool { return discards(n.Fn) }),
	}, l.steps*l.next.Len, slices.Concat(args, l.frontier)...)
}

// isShortAndLight reports whether the loop would spend much of its time on entering steps, which
// are few enough to write out.
func (l *loop) isShortAndLight() bool {
	const mostNodes = 2048
	return l.steps*len(l.core) <= mostNodes && !slices.ContainsFunc(l.core, func(n *Node) bool { return n.Kind != Elementwise && !n.rearranges() })
}

// repeated is call with the steps written out one after another, as a Go loop would.
func (l *loop) repeated(g *Graph, args []*Node) *Node {
	leaves := slices.Concat(args, l.frontier)
	return g.Concat(tabulate(l.steps, func(t int) *Node {
		for i := 1; i < len(args); i++ {
			leaves[i] = g.Slice(args[i], t*l.holes[i].Len, l.holes[i].Len)
		}
		leaves[0] = l.on(g, leaves, nil)
		return leaves[0]
	})...)
}

// rowAt returns row t of an array whose rows are as long as like.
func rowAt(array []float64, t int, like []float64) []float64 { return array[t*len(like):][:len(like)] }

// cut returns consecutive parts of an array, one for each node.
func cut(array []float64, nodes []*Node) [][]float64 {
	return mapped(nodes, func(n *Node) []float64 {
		part := array[:n.Len]
		array = array[n.Len:]
		return part
	})
}

func (l *loop) bind(out []float64, args [][]float64) func() {
	inputs, result, run := l.forward.Bind()
	leaves := cut(inputs, slices.Concat(l.holes, l.frontier))
	return func() {
		for i := len(l.holes); i < len(leaves); i++ {
			copy(leaves[i], args[i])
		}
		state := args[0]
		for t := range l.steps {
			copy(leaves[0], state)
			for i := 1; i < len(l.holes); i++ {
				copy(leaves[i], rowAt(args[i], t, leaves[i]))
			}
			run()
			state = rowAt(out, t, state)
			copy(state, result)
		}
	}
}

// previous returns the state before each step, given the initial one and those after.
func (l *loop) previous(g *Graph, initial, after *Node) *Node {
	return g.Concat(initial, g.Slice(after, 0, after.Len-initial.Len))
}

// pins runs the step on pins in place of values. The stable fallback needs the values too.
func (l *loop) pins(g *Graph, n *Node) *Node {
	count := len(l.holes)
	if !g.Stable && !slices.ContainsFunc(n.Args, g.hasPins) {
		return g.free()
	}
	fresh := func(hole *Node) *Node { return g.NewHole(hole.Len) }
	holes, values := mapped(l.holes, fresh), mapped(l.holes, fresh)
	for i, value := range values {
		g.pinned[value] = holes[i]
	}
	next := g.allPins(l.on(g, slices.Concat(values, n.Args[count:]), nil))
	args := mapped(n.Args[:count], g.allPins)
	if g.Stable {
		holes = slices.Concat(holes, values)
		args = slices.Concat(args, []*Node{l.previous(g, n.Args[0], n)}, n.Args[1:count])
	}
	pins := g.newLoop(l.steps, newStep(next, holes), l.compile).call(g, args)
	if !g.Stable && !pins.Fixed() {
		return g.free()
	}
	return pins
}
