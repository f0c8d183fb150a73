package graph

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// reversal runs a loop backwards. Each step is computed again from its state, and swept in reverse.
// Its routine takes an array for each of reads, and returns one for each of results, end to end.
type reversal struct {
	*loop
	own     *Graph
	reads   []port // the inputs of the step's program, but for the adjoint of its result
	results []port // the first is the adjoint of the state
}

// A port is a part of the inputs or the result of a step's program. One that is not for each
// step is read once, or summed over the steps.
type port struct {
	*Node
	eachStep bool
}

// sharedMatrices marks the matrices of the frontier that only
// multiply vectors. The gradient of such a one is one matrix product after the loop, in
// place of an outer product in each step.
func (l *loop) sharedMatrices() map[*Node]bool {
	shared := map[*Node]bool{}
	for _, n := range l.frontier {
		shared[n] = n != l.next
	}
	for _, n := range l.core {
		for i, arg := range n.Args {
			shared[arg] = shared[arg] && i == 0 && (n.Kind == MatVec || n.Kind == MatTVec)
		}
	}
	return shared
}

func (l *loop) pullback(g *Graph, n, adjoint *Node) []*Node {
	r := &reversal{loop: l, own: g.child()}
	own, leaves, shared := r.own, slices.Concat(l.holes, l.frontier), l.sharedMatrices()
	if g.Stable {
		clear(shared)
	}
	// The variable is the moving leaves, and then a zero to add to each product with a shared matrix.
	var moving []int
	for i, leaf := range leaves {
		if i == 0 || !shared[leaf] && !n.Args[i].Fixed() {
			moving = append(moving, i)
		}
	}
	products := slices.DeleteFunc(slices.Clone(l.core), func(n *Node) bool { return !shared[n.Args[0]] })
	parts := slices.Concat(mapped(moving, func(i int) *Node { return leaves[i] }), products)
	variable := own.Input(0, totalLen(parts))
	places, end := own.inputsLike(parts, 0)
	var args []*Node
	read := func(i int, array, place *Node) *Node {
		if place == nil {
			place, end = own.Input(end, leaves[i].Len), end+leaves[i].Len
		}
		r.reads, args = append(r.reads, port{place, i < len(l.holes)}), append(args, array)
		return place
	}
	within := func(whole, place *Node) *Node { return own.Slice(whole, place.Offset, place.Len) }

	values := make([]*Node, len(leaves))
	for i, array := range slices.Concat([]*Node{l.previous(g, n.Args[0], n)}, n.Args[1:]) {
		k := slices.Index(moving, i)
		if k < 0 {
			values[i] = read(i, array, nil)
			continue
		}
		values[i] = within(variable, read(i, array, places[k]))
		if g.Stable { // a pinned element is read as data
			pins := read(i, g.allPins(array), nil)
			values[i] = own.Apply(Select, own.Apply(isNaN, pins), values[i], pins)
		}
	}
	factors := make([]*Node, len(products))
	next := l.on(own, values, func(original, made *Node, operands []*Node) *Node {
		k := slices.Index(products, original)
		if k < 0 {
			return made
		}
		factors[k] = operands[1]
		return own.Add(made, within(variable, places[len(moving)+k]))
	})
	seed := own.Input(end, next.Len)
	weighted := own.Dot(seed, next)
	if g.Stable {
		weighted = own.Sum(own.Apply(MulZero, seed, next))
	}
	gradient := own.Gradient(weighted, variable)
	for k, place := range places {
		r.results = append(r.results, port{within(gradient, place), k > 0 && (k >= len(moving) || moving[k] < len(l.holes))})
	}
	for _, factor := range factors {
		r.results = append(r.results, port{factor, true})
	}

	results := r.call(g, seed, append(args, adjoint))
	adjoints := make([]*Node, len(leaves))
	for k, i := range moving {
		adjoints[i] = results[k]
	}
	for k, product := range products {
		left, right := results[len(moving)+k], results[len(places)+k]
		if product.Kind == MatTVec {
			left, right = right, left
		}
		cols := right.Len / l.steps
		sum := g.MatMul(left, g.Transpose(right, cols), left.Len/l.steps, l.steps, cols)
		i := slices.Index(leaves, product.Args[0])
		if adjoints[i] != nil {
			sum = g.Add(adjoints[i], sum)
		}
		adjoints[i] = sum
	}
	return adjoints
}

// call returns an array for each result. The last argument is the adjoint of all states.
func (r *reversal) call(g *Graph, seed *Node, args []*Node) []*Node {
	root := r.own.Concat(mapped(r.results, func(p port) *Node { return p.Node })...)
	program := r.compile(r.own, r.own.Expand(root), seed.Offset+seed.Len)
	starts := []int{0}
	for k, p := range r.results {
		starts = append(starts, starts[k]+p.Len)
		if p.eachStep {
			starts[k+1] += (r.steps - 1) * p.Len
		}
	}
	all := g.Call(&Routine{
		Name: "loop'", Cost: float64(r.steps) * (stepOverhead + program.Cost + 0.2*float64(root.Len)),
		Bind: func(out []float64, args [][]float64) func() {
			return r.bind(program, seed, tabulate(len(r.results), func(k int) []float64 { return out[starts[k]:starts[k+1]] }), args)
		},
	}, starts[len(r.results)], args...)
	return tabulate(len(r.results), func(k int) *Node { return g.Slice(all, starts[k], starts[k+1]-starts[k]) })
}

func (r *reversal) bind(program Subprogram, seed *Node, outs, args [][]float64) func() {
	inputs, result, run := program.Bind()
	place := func(n *Node) []float64 { return inputs[n.Offset:][:n.Len] }
	results := cut(result, mapped(r.results, func(p port) *Node { return p.Node }))
	carried, adjoint := outs[0], args[len(args)-1]
	return func() {
		for i, p := range r.reads {
			if !p.eachStep {
				copy(place(p.Node), args[i])
			}
		}
		for k, p := range r.results {
			if !p.eachStep {
				clear(outs[k])
			}
		}
		for t := r.steps - 1; t >= 0; t-- {
			for i, p := range r.reads {
				if p.eachStep {
					copy(place(p.Node), args[i][t*p.Len:])
				}
			}
			vec.Add(place(seed), carried, rowAt(adjoint, t, carried))
			run()
			copy(carried, results[0])
			for k := 1; k < len(results); k++ {
				if r.results[k].eachStep {
					copy(rowAt(outs[k], t, results[k]), results[k])
				} else {
					vec.Add(outs[k], outs[k], results[k])
				}
			}
		}
	}
}
