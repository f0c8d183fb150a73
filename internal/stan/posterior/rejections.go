package posterior

import (
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/stan/interpret"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// happens returns a scalar that is not 0 at the points that a block's rejection i refuses.
// A fatal one ends the run there, unless the program has rejected the point before it gets that far.
func (b *building) happens(block syntax.Block, i int) expr {
	rejections := b.effects[block].Rejections
	r := rejections[i]
	if r.Fatal == nil {
		return b.Expr(value.Vector(r.When)).Sum()
	}
	stopped := b.anyOf(rejections[:i])
	if block == syntax.Model {
		stopped = stopped.Add(b.stopsBeforeModel())
	}
	cells := slices.Clone(r.When)
	for _, message := range r.Fatal {
		for _, gap := range message.Gaps {
			cells = append(cells, gap.Cell)
		}
	}
	alarm := func(x, _ []float64) float64 {
		if x[len(cells)] != 0 {
			return 0
		}
		shown := x[len(r.When):]
		for i, message := range r.Fatal {
			if math.Abs(x[i]) > 0 {
				raise(r.At.Errorf("%s", message.With(shown)))
			}
			shown = shown[len(message.Gaps):]
		}
		return 0
	}
	return autodiff.Func("fatal_error", alarm, autodiff.Concat(b.Expr(value.Vector(cells)), stopped))
}

// anyOf returns a scalar that is not 0 where one of some rejections happens. It leaves out the fatal ones.
func (b *building) anyOf(rejections []*interpret.Rejection) expr {
	cells := []cell{0}
	for _, r := range rejections {
		if r.Fatal == nil {
			cells = append(cells, r.When...)
		}
	}
	return b.Expr(value.Vector(cells)).Sum()
}

// stopsBeforeModel returns a scalar that is not 0 where the transformed parameters are rejected or break a constraint.
func (b *building) stopsBeforeModel() expr {
	effects := b.effects[syntax.TransformedParameters]
	stops := b.anyOf(effects.Rejections)
	if slices.Contains(b.Interpreted, syntax.TransformedParameters) { // whose target is then NaN
		added := b.Expr(value.Scalar(effects.Target[0]))
		stops = stops.Add(added.Eq(added).OneMinus())
	}
	for i := range b.outputs {
		if o := &b.outputs[i]; o.variable.Block == syntax.TransformedParameters {
			stops = stops.Add(b.holds(o).Eq(zero))
		}
	}
	return stops
}

// raise ends whatever is evaluating the model, which returns the error.
func raise(err error) { panic(failure.Raised{Err: failure.In("stan", err)}) }
