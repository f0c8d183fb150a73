package integrate

import (
	"cmp"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/scalar"
)

// An operation is fn of its arguments or, if fn is nil, args[0] + args[1]·args[2] + args[3]·args[4] + ….
type operation struct {
	result       *graph.Node
	fn           *graph.Function
	args         []*graph.Node
	phase, depth int
}

// calls is 1 for a function, and 0 for a sum.
func (op *operation) calls() int {
	if op.fn == nil {
		return 0
	}
	return 1
}

// operationFor takes a product into the sum that reads it.
func (s *system) operationFor(n *graph.Node) *operation {
	op := &operation{result: n}
	switch opcode, args := n.ScalarForm(func(*graph.Node) bool { return true }); opcode {
	case scalar.MulAdd:
		op.args = vector{args[2], args[0], args[1]}
	case scalar.Add:
		op.args = vector{args[0], s.Scalar(1), args[1]}
	case scalar.Sub:
		op.args = vector{args[0], s.Scalar(-1), args[1]}
	case scalar.Mul:
		op.args = vector{s.Scalar(0), args[0], args[1]}
	default:
		op.fn, op.args = n.Fn, args
		return op
	}
	// In c·(a·b), the constant joins the older factor: the step size or a parameter, which is
	// known early, and whose multiple many operations share.
	if c, product := op.args[1], op.args[2]; c.Fixed() && !c.Equals(1) && product.Is(graph.Mul) && !product.Args[0].Fixed() {
		op.args = vector{op.args[0], s.Mul(c, product.Args[0]), product.Args[1]}
	}
	return op
}

// schedule lists the operations that the results need, each as early as it can run, which
// puts independent ones side by side.
func (s *system) schedule(results vector) []*operation {
	var list []*operation
	made, readers := map[*graph.Node]*operation{}, map[*graph.Node]int{}
	var read func(*graph.Node)
	read = func(n *graph.Node) {
		readers[n]++
		if n.Kind != graph.Elementwise || readers[n] > 1 {
			return
		}
		made[n] = s.operationFor(n)
		for _, arg := range made[n].args {
			read(arg)
		}
		list = append(list, made[n])
	}
	for _, n := range results {
		read(n)
	}
	for _, op := range list {
		if addend := made[op.args[0]]; op.fn == nil && addend != nil && addend.fn == nil && readers[addend.result] == 1 {
			op.args = append(addend.args, op.args[1:]...) // one longer sum
			delete(made, addend.result)
		}
		for _, arg := range op.args {
			if before := made[arg]; before != nil {
				op.phase = max(op.phase, before.phase+before.calls())
				op.depth = max(op.depth, before.depth+1)
			}
		}
	}
	list = slices.DeleteFunc(list, func(op *operation) bool { return made[op.result] == nil })
	slices.SortStableFunc(list, func(a, b *operation) int {
		return cmp.Or(a.phase-b.phase, a.calls()-b.calls(), a.depth-b.depth)
	})
	return list
}
