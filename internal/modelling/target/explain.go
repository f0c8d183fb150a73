package target

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Explain names the first term and row of the log density whose value or gradient
// is not finite at a position. It returns nil if there is none. If a solve has failed
// there, it gives that cause instead.
func (p *Posterior) Explain(position []float64) error {
	if len(position) != p.Dim() {
		return fmt.Errorf("a position has %d coordinates, not %d", p.Dim(), len(position))
	}
	e := p.NewEvaluator()
	e.LogDensityGradient(position, make([]float64, len(position)))
	if err := e.density.Failure(); err != nil {
		return err
	}
	if f := p.failingValue(position); f != nil {
		message := fmt.Sprintf("the value of the log density of %s is not finite (%v%s)", f.label(), f.value, f.place(" in "))
		if err := p.explainArguments(f.term, position); err != nil {
			return fmt.Errorf("%s: %w", message, err)
		}
		return errors.New(message)
	}
	if f := p.failingGradient(position); f != nil {
		return fmt.Errorf("the gradient of the log density of %s is not finite (%v for %s%s), though its value is",
			f.label(), f.value, p.CoordinateName(f.coordinate), f.place(" in "))
	}
	return nil
}

// explainArguments returns what is wrong with the arguments of a term's distribution.
func (p *Posterior) explainArguments(t term, position []float64) error {
	if t.Kind == PriorTerm || t.Kind == LikelihoodTerm {
		return nil
	}
	known := autodiff.Substitution{}
	for _, u := range p.unknowns {
		known[u.free] = u.at(position)
	}
	return errors.Unwrap(t.Dist.Substitute(known).Err())
}

// Blame names the term and row that made a trajectory diverge, such as
// `observation "y", row 3`. from is its last good position and to is the next.
// The term is the one whose value is not
// finite at to; or else whose gradient is not, as in `observation "y", row 3 (its
// gradient for k)`; or else the one that bends most on the way. Blame returns ""
// if it cannot tell. It compiles programs, and so is slow.
func (e *Evaluator) Blame(from, to []float64) string {
	p := e.posterior
	if len(from) != p.Dim() || len(to) != p.Dim() || !vec.AllFinite(from) || !vec.AllFinite(to) {
		return ""
	}
	gradient := make([]float64, len(to))
	value := e.LogDensityGradient(to, gradient)
	switch err := e.density.Failure(); {
	case err != nil:
		return fmt.Sprintf("a solve (%v)", err)
	case !vec.Finite(value):
		return p.failingValue(to).phrase()
	case vec.AllFinite(gradient):
		return p.sharpestBend(from, to).phrase()
	}
	f := p.failingGradient(to)
	if f == nil {
		return ""
	}
	return fmt.Sprintf("%s (its gradient for %s)", f.phrase(), p.CoordinateName(f.coordinate))
}

// blameStranger adds to a compiler's error the first site, if any, that still
// varies once the model's own unknowns are fixed.
func (a *assembly) blameStranger(err error) error {
	known, terms := autodiff.Substitution{Seed: zero}, slices.Clone(a.terms)
	for _, u := range a.unknowns {
		known[u.free] = zero.Expand(u.free)
	}
	for _, site := range a.derived {
		terms = append(terms, term{site, site.Value})
	}
	for _, t := range terms {
		if points := known.Apply(t.points); points.Err() == nil && !points.IsConst() {
			return fmt.Errorf("%s uses a parameter that this model did not declare, such as one of another model: %w", t.label(), err)
		}
	}
	return err
}
