package lower

import (
	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// userCost is the guess, in nanoseconds per element, at a Go function's time.
const userCost = 10

// function returns that of a Map. Copies of a node share it, so the graph can merge them.
func (l *Lowering) function(n *ir.Node) *graph.Function {
	f := n.Attrs.Go
	if l.functions == nil {
		l.functions = map[*ir.Funcs]*graph.Function{}
	}
	if l.functions[f] == nil {
		l.functions[f] = graph.Custom(n.Attrs.Name, f.F, f.Derivative)
	}
	return l.functions[f]
}

func (l *Lowering) scalarFunc(n *ir.Node, x *graph.Node) *graph.Node {
	f := n.Attrs.Go.Scalar
	value, _ := l.WithGradient(graph.Routine{
		Name: n.Attrs.Name, Cost: userCost * float64(x.Len),
		Bind: func(out []float64, args [][]float64) func() {
			own := graph.Buffer(len(args[0]))
			return func() {
				clear(out)
				copy(own, args[0])
				out[0] = f(own, out[1:])
			}
		},
	}, x)
	return value
}

// routine returns that of a VectorFunc, which copies of the node share too.
func (l *Lowering) routine(n *ir.Node) *graph.Routine {
	f := n.Attrs.Go
	if l.routines == nil {
		l.routines = map[*ir.Funcs]*graph.Routine{}
	}
	if l.routines[f] == nil {
		forward := onCopies(n, func(out []float64, args [][]float64) { f.Vector(out, args[0]) })
		reverse := onCopies(n, func(out []float64, args [][]float64) { f.Pullback(out, args[0], args[1]) })
		forward.Pullback = func(g *graph.Graph, y, adjoint *graph.Node) []*graph.Node {
			return []*graph.Node{g.Call(reverse, y.Args[0].Len, adjoint, y.Args[0])}
		}
		l.routines[f] = forward
	}
	return l.routines[f]
}

// onCopies returns a routine that gives call a zeroed result and copies of the arguments.
func onCopies(n *ir.Node, call func(out []float64, args [][]float64)) *graph.Routine {
	bind := func(out []float64, args [][]float64) func() {
		own := make([][]float64, len(args))
		return func() {
			clear(out)
			for i, arg := range args {
				own[i] = append(own[i][:0], arg...)
			}
			call(out, own)
		}
	}
	return &graph.Routine{Name: n.Attrs.Name, Cost: userCost * float64(n.Axes.Size()), Bind: bind}
}
