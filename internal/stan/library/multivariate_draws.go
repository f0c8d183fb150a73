package library

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// laneDrawsOp is [randomOp] for distributions whose lanes differ in a matrix, which package dist has one of.
// of gives the distribution and shape of one lane. Its arguments must be the first of the operation's.
func laneDrawsOp(name string, of func(p []value.Expr) (dist.Distribution, autodiff.Shape)) *value.Op {
	lower := func(args []value.Arg) value.Expr {
		p, seed := exprsOf(args[:len(args)-1]), args[len(args)-1].Expr
		if !args[0].Stacked {
			d, shape := of(p)
			return drawn(name, d, shape, seed)
		}
		lanes := p[0].Shape()[0]
		for i := range p {
			p[i] = p[i].At(0)
		}
		d, shape := of(p)
		plan, err := planDraws(d, shape)
		if err != nil {
			return drawn(name, d, shape, seed) // which holds the mistake
		}
		var flat []value.Expr
		var sizes []int
		for i := range d.Args() {
			flat = append(flat, args[i].Reshape(-1))
			sizes = append(sizes, p[i].Shape().Size())
		}
		draw := func(result, inputs []float64) { drawLanes(plan, lanes, sizes, result, inputs) }
		return withoutGradient(name, draw, append(flat, seed), slices.Concat([]int{lanes}, shape)...)
	}
	return &value.Op{Name: name, Batching: value.Rows, Lower: lower, Random: true}
}

// drawLanes gives each lane its share of every argument, and a seed of its own.
func drawLanes(plan *drawPlan, lanes int, sizes []int, result, inputs []float64) {
	seeds := seededBy(inputs[len(inputs)-1])
	var own []float64
	for lane := range lanes {
		own = own[:0]
		start := 0
		for _, size := range sizes {
			own = append(own, inputs[start+lane*size:][:size]...)
			start += lanes * size
		}
		own = append(own, float64(seeds.Uint64()>>11))
		plan.draw(result[lane*len(result)/lanes:][:len(result)/lanes], own)
	}
}

func seededBy(seed float64) *stream.Stream {
	s := new(stream.Stream)
	s.Restart(math.Float64bits(seed), 0, 0)
	return s
}

// withoutGradient applies a Go function to the elements of its arguments, end to end.
func withoutGradient(name string, f func(result, inputs []float64), args []value.Expr, shape ...int) value.Expr {
	return autodiff.VectorFunc(name, autodiff.Shape(shape).Size(), f, func(_, _, _ []float64) {}, autodiff.Concat(args...)).Reshape(shape...)
}
