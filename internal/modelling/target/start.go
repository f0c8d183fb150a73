package target

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// startRadii are the half-widths of the boxes in which Start looks, in turn: the
// usual one, smaller ones for densities that overflow, and larger ones for
// supports that lie far out.
var startRadii = []float64{2, 2, 0.5, 0.05, 5, 15, 40, 1e-5, 1e-10, 1e-20}

// At each radius there are so many tries in the box, and so many from the prior.
const (
	boxTries       = 20
	priorTries     = 10
	triesPerRadius = boxTries + priorTries
)

// Start returns a random position where the log density and its gradient are
// finite. It looks in a box around
// the origin, and then as [Posterior.PriorStart] does. Parameters that are named
// in given start at those values. If it finds none, the error names the term that
// fails.
func (p *Posterior) Start(r *rand.Rand, e *Evaluator, given map[string][]float64) ([]float64, error) {
	return p.start(r, e, given, func(try int) bool { return try >= boxTries })
}

// PriorStart is like [Posterior.Start], but looks first where the prior has its
// mass, drawing each parameter given those before it. It is no exact draw: tails
// and vague priors are tempered, and what cannot be drawn starts in the box.
func (p *Posterior) PriorStart(r *rand.Rand, e *Evaluator, given map[string][]float64) ([]float64, error) {
	return p.start(r, e, given, func(try int) bool { return try < priorTries })
}

// start asks fromPrior about each of the tries at a radius.
func (p *Posterior) start(r *rand.Rand, e *Evaluator, given map[string][]float64, fromPrior func(try int) bool) ([]float64, error) {
	position, gradient := make([]float64, p.Dim()), make([]float64, p.Dim())
	var explain func() error
	tries := triesPerRadius * len(startRadii)
	if len(given) == len(p.unknowns) {
		tries = 1
	}
	for try := range tries {
		radius := startRadii[try/triesPerRadius]
		for i := range position {
			position[i] = radius * (2*r.Float64() - 1)
		}
		if tries > 1 && fromPrior(try%triesPerRadius) {
			p.ancestry().draw(r, position, radius, given)
		}
		err := p.Unconstrain(position, given)
		if err == nil && vec.Finite(e.LogDensityGradient(position, gradient)) && vec.AllFinite(gradient) {
			return position, nil
		}
		// Only bounds that depend on other parameters can be met on another try.
		if outside := (outsideError{}); err != nil && (!errors.As(err, &outside) || !outside.movable) {
			return nil, err
		}
		if explain == nil {
			first := slices.Clone(position)
			explain = func() error { return errors.Join(err, p.Explain(first)) }
		}
	}
	cause := explain()
	if cause == nil {
		cause = errors.New("the sum of the terms overflows")
	}
	if tries == 1 {
		return nil, fmt.Errorf("the given starting point is not finite: %w", cause)
	}
	return nil, fmt.Errorf("no finite starting point in %d tries: %w", tries, cause)
}

type outsideError struct {
	name            string
	movable, walled bool
}

func (e outsideError) Error() string {
	allowed := "its prior's support"
	if e.walled {
		allowed = "the range that its prior and the data allow"
	}
	return fmt.Sprintf("the value given for %q is outside %s, or on the edge of it", e.name, allowed)
}

// Unconstrain sets the coordinates of the named parameters from their elements
// in their own scale. It leaves the other coordinates as they are.
func (p *Posterior) Unconstrain(position []float64, values map[string][]float64) error {
	if len(position) != p.Dim() {
		return fmt.Errorf("a position has %d coordinates, not %d", p.Dim(), len(position))
	}
	if len(values) == 0 {
		return nil
	}
	unused := maps.Clone(values)
	known := autodiff.Substitution{}
	for _, u := range slices.SortedStableFunc(slices.Values(p.unknowns), func(a, b unknown) int { return a.turn - b.turn }) {
		if len(unused) == 0 {
			return nil
		}
		transform := p.mode.transformOf(u.declared, u.depth)
		if elements, given := values[u.Name]; given {
			if err := u.set(transform, position, elements, known); err != nil {
				return err
			}
			delete(unused, u.Name)
		}
		value, _ := transform.Constrain(u.at(position), u.Value.Shape())
		known[u.declared.Value] = known.Apply(value)
	}
	if len(unused) > 0 {
		return fmt.Errorf("a value is given for %q, which is not a parameter", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return nil
}

func (u unknown) at(position []float64) Expr {
	shape := u.free.Shape()
	return autodiff.Const(position[u.start:][:shape.Size()]).Reshape(shape...)
}

func (u unknown) set(transform transform, position, elements []float64, known autodiff.Substitution) error {
	shape := u.Value.Shape()
	if len(elements) != shape.Size() {
		return fmt.Errorf("%d values are given for %q, which is %v", len(elements), u.Name, shape)
	}
	value := autodiff.Const(elements).Reshape(shape...)
	inverse := transform.Unconstrain(value)
	free := known.Apply(inverse)
	coordinates, err := free.Eval()
	if err != nil {
		return fmt.Errorf("the value given for %q: %w", u.Name, err)
	}
	// A value off a simplex, say, has coordinates too, but they lead elsewhere.
	back, _ := transform.Constrain(free, shape)
	miss := known.Apply(back).Sub(value).Abs().Div(value.Abs().Shift(1))
	if at, _ := miss.Find(func(v float64) bool { return !(v < 1e-6) }); at >= 0 || !vec.AllFinite(coordinates) {
		return outsideError{u.Name, !inverse.IsConst(), u.walls != nil}
	}
	copy(position[u.start:], coordinates)
	return nil
}
