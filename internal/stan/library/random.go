package library

import (
	"math"
	"slices"
	"sync"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/family"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

var distMethods = family.Of[dist.Distribution, dist.Support, dist.LocationScale]()

// randomOp returns the operation that draws from a distribution, in the shape that its arguments call for.
// It takes the builder of [value.Density].
func randomOp(name string, batching value.Batching, distribution func(params []value.Arg) (dist.Distribution, bool)) *value.Op {
	lower := func(args []value.Arg) value.Expr {
		last := len(args) - 1
		d, ok := distribution(args[:last])
		if !ok {
			return value.Expr{}
		}
		d = distMethods.AnyCounts(d)
		return drawn(name, d, d.Shape(), args[last].Expr)
	}
	return &value.Op{Name: name, Batching: batching, Lower: lower, Random: true}
}

// drawn returns independent draws from d that fill a shape, as a pure function of its arguments and
// a seed. An observation is NaN if its own arguments are outside their domains. Counts need not be data.
func drawn(name string, d dist.Distribution, shape autodiff.Shape, seed value.Expr) value.Expr {
	d = distMethods.AnyCounts(d)
	plan, err := planDraws(d, shape)
	if err != nil {
		return autodiff.Compose(name, func(...value.Expr) (value.Expr, error) { return value.Expr{}, err })
	}
	var flat []value.Expr
	for _, arg := range d.Args() {
		flat = append(flat, arg.Reshape(-1))
	}
	return withoutGradient(name, plan.draw, append(flat, seed), shape...)
}

// drawPlan draws from the arguments end to end and then the seed. If one is outside
// its domain it takes the observations one by one, so that only its own is lost.
type drawPlan struct {
	event   int // elements in one observation
	shares  []argumentShare
	drawers sync.Pool
}

// argumentShare locates an argument's elements for one observation. The stride is 0 if all share them.
type argumentShare struct{ start, size, stride int }

// observationDrawer is the memory of one goroutine.
type observationDrawer struct {
	all, one *dist.Sampler
	random   *stream.Stream
	args     []float64
}

func planDraws(d dist.Distribution, shape autodiff.Shape) (*drawPlan, error) {
	if err := d.Fits(shape); err != nil {
		return nil, err
	}
	event := shape[len(shape)-d.Rank():]
	plan := &drawPlan{event: event.Size()}
	args := d.Args()
	start := 0
	for i, arg := range args {
		batch := max(0, len(arg.Shape())-distMethods.ArgRank(d, i))
		share := argumentShare{start: start, size: arg.Shape()[batch:].Size()}
		if batch > 0 {
			share.stride = share.size
			args[i] = arg.At(slices.Repeat([]int{0}, batch)...)
		}
		plan.shares = append(plan.shares, share)
		start += arg.Shape().Size()
	}
	single := distMethods.WithArgs(d, args...)
	plan.drawers.New = func() any {
		all, _ := d.NewSampler(shape)
		one, _ := single.NewSampler(event) // as below
		return &observationDrawer{all: all, one: one, random: stream.New(0, 0)}
	}
	_, err := single.NewSampler(event)
	return plan, err
}

func (p *drawPlan) draw(result, inputs []float64) {
	d := p.drawers.Get().(*observationDrawer)
	defer p.drawers.Put(d)
	last := len(inputs) - 1
	d.random.Restart(math.Float64bits(inputs[last]), 0, 0)
	if d.all.Draw(d.random.Rand, result, inputs[:last]) == nil {
		return
	}
	for i := range len(result) / p.event {
		d.args = d.args[:0]
		for _, share := range p.shares {
			d.args = append(d.args, inputs[share.start+i*share.stride:][:share.size]...)
		}
		observation := result[i*p.event:][:p.event]
		if d.one.Draw(d.random.Rand, observation, d.args) != nil {
			for j := range observation {
				observation[j] = math.NaN()
			}
		}
	}
}
