package lower

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/tape"
)

// subprogram compiles the step of a scan. A stray placeholder, the one mistake that a tape
// reports, is an argument of the loop and never part of its step. Any other gives NaN.
func subprogram(g *graph.Graph, root *graph.Node, inputs int) graph.Subprogram {
	program, err := tape.Compile(g, root, inputs)
	if err != nil {
		return graph.Subprogram{Bind: func() ([]float64, []float64, func()) {
			return make([]float64, inputs), slices.Repeat([]float64{math.NaN()}, root.Len), func() {}
		}}
	}
	return graph.Subprogram{Cost: program.Cost(), Bind: func() ([]float64, []float64, func()) {
		e := program.NewEvaluator()
		return e.Inputs, e.Result, e.Run
	}}
}
