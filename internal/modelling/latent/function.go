package latent

import (
	"github.com/kurumi-mcmc/kurumi/internal/compiler/graph"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/tape"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A function computes a vector from a few of a point's coordinates, and pulls adjoints back to them.
type function struct {
	values, pullback *tape.Program
	reads            []span
	dim              int
}

// compileValues prepares a node of the point and of so many inputs after it.
func (p *problem) compileValues(n *graph.Node, more int) (*tape.Program, error) {
	return tape.Compile(p.graph, p.graph.Expand(n), len(p.all)+more)
}

// compileFunction returns nil for a node of no elements.
func (p *problem) compileFunction(n *graph.Node) (f *function, err error) {
	if n.Len == 0 {
		return nil, nil
	}
	g, read := p.graph, make([]bool, len(p.all))
	p.touchedBy(n, read)
	f = &function{reads: spansOf(read), dim: len(p.all)}
	if f.values, err = p.compileValues(n, 0); err != nil {
		return nil, err
	}
	gradient := g.Gradient(g.Total(g.Mul(g.Input(f.dim, n.Len), n)), p.point)
	parts := make([]*graph.Node, len(f.reads))
	for k, s := range f.reads {
		parts[k] = g.Slice(gradient, s.from, s.length)
	}
	f.pullback, err = p.compileValues(g.Concat(parts...), n.Len)
	return f, err
}

// spansOf returns the runs of marked places.
func spansOf(marked []bool) (spans []span) {
	for i, mark := range marked {
		switch {
		case !mark:
		case i > 0 && marked[i-1]:
			spans[len(spans)-1].length++
		default:
			spans = append(spans, span{i, 1})
		}
	}
	return spans
}

func (f *function) cost() float64 {
	if f == nil {
		return 0
	}
	return f.values.Cost() + f.pullback.Cost()
}

// A call is the memory for running a function.
type call struct {
	*function
	forward, reverse *tape.Evaluator
}

func (f *function) newCall() call {
	if f == nil {
		return call{}
	}
	return call{f, f.values.NewEvaluator(), f.pullback.NewEvaluator()}
}

// run returns the values at a point, until it is next called.
func (c call) run(point []float64) []float64 {
	if c.function == nil {
		return nil
	}
	for _, s := range c.reads {
		copy(c.forward.Inputs[s.from:], s.of(point))
	}
	c.forward.Run()
	return c.forward.Result
}

// pullBack adds factor times the gradient of adjoints·values, at the point of the last run.
// It leaves out what is not finite, as where a scale has underflowed: a sampler stays exact
// under any force that the position decides.
func (c call) pullBack(gradient []float64, factor float64, adjoints []float64) {
	if c.function == nil {
		return
	}
	for _, s := range c.reads {
		copy(c.reverse.Inputs[s.from:], s.of(c.forward.Inputs))
	}
	copy(c.reverse.Inputs[c.dim:], adjoints)
	c.reverse.Run()
	result := c.reverse.Result
	for _, s := range c.reads {
		to := s.of(gradient)
		for i, v := range result[:len(to)] {
			if vec.Finite(v) {
				to[i] += factor * v
			}
		}
		result = result[len(to):]
	}
}
