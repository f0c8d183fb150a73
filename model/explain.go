package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/vec"
)

// Explain names the first term of the log density whose value or gradient is
// not finite at a position. It returns nil if there is none.
func (p *Posterior) Explain(position []float64) error {
	if len(position) != p.Dim() {
		return fmt.Errorf("a position has %d coordinates, not %d", p.Dim(), len(position))
	}
	known := p.uncentred()
	for _, u := range p.unknowns {
		known[u.free] = u.at(position)
	}
	for _, t := range p.terms {
		if err := t.explainValue(known); err != nil {
			return err
		}
	}
	return p.explainGradient(p.terms, position)
}

// blameStranger adds to a compiler's error the first site, if any, that still
// varies once the model's own unknowns are fixed.
func (a *assembly) blameStranger(err error) error {
	known, terms := a.uncentred(), slices.Clone(a.terms)
	for _, u := range a.unknowns {
		known[u.free] = zero.Expand(u.free)
	}
	for i, value := range a.derived {
		terms = append(terms, term{Site{Kind: DerivedValue, Name: a.derivedVariables[i].Name}, value})
	}
	for _, t := range terms {
		if points := known.Apply(t.points); points.Err() == nil && !points.IsConst() {
			return fmt.Errorf("%s uses a parameter that this model did not declare, such as one of another model: %w", t.label(), err)
		}
	}
	return err
}

func (t term) explainValue(known autodiff.Substitution) error {
	points := known.Apply(t.points)
	at, value := points.Find(vec.NotFinite)
	if at < 0 && points.Err() == nil {
		return nil
	}
	message := fmt.Sprintf("the value of the log density of %s is not finite", t.label())
	if at >= 0 && len(points.Shape()) > 0 {
		message = fmt.Sprintf("%s (%v in %s)", message, value, points.Shape().Place(at))
	} else if at >= 0 {
		message = fmt.Sprintf("%s (%v)", message, value)
	}
	if t.Dist.Err() == nil {
		if err := t.Dist.Substitute(known).Err(); err != nil {
			return fmt.Errorf("%s: %w", message, errors.Unwrap(err))
		}
	}
	return errors.New(message)
}

// explainGradient halves the terms until one is left, so that it compiles each
// only a few times.
func (p *Posterior) explainGradient(terms []term, position []float64) error {
	sums := make([]Expr, len(terms))
	for i, t := range terms {
		sums[i] = t.points.Sum()
	}
	program, err := autodiff.Compile(autodiff.Concat(sums...).Sum(), p.inputs()...)
	if err != nil {
		return err
	}
	gradient := make([]float64, len(position))
	program.NewEvaluator().Gradient(position, gradient)
	at := slices.IndexFunc(gradient, vec.NotFinite)
	switch half := len(terms) / 2; {
	case at < 0:
		return nil
	case half == 0:
		return fmt.Errorf("the gradient of the log density of %s is not finite (%v for %s), though its value is",
			terms[0].label(), gradient[at], p.CoordinateName(at))
	default:
		if err := p.explainGradient(terms[:half], position); err != nil {
			return err
		}
		return p.explainGradient(terms[half:], position)
	}
}
