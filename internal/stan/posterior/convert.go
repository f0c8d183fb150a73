package posterior

import (
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
)

// A Conversion is a function of a point, for one goroutine at a time. Its result is good until
// the next call. It panics where the program has a fatal error.
type Conversion func(point []float64) []float64

// conversion compiles a function of so many numbers. Its expression gives size results, and may give more.
func conversion(inputs, size int, random *stream.Stream, of func(point expr) expr) (Conversion, error) {
	point := autodiff.Input("point", inputs+1) // No input can be empty.
	program, err := autodiff.CompileValues([]expr{of(point)}, point, target.Seed)
	if err != nil {
		return nil, err
	}
	evaluator, all := program.NewEvaluator(), make([]float64, inputs+2)
	return func(point []float64) []float64 {
		copy(all, point[:inputs])
		if random != nil {
			all[inputs+1] = target.NewSeed(random)
		}
		return evaluator.Values(all)[:size]
	}, nil
}

// given returns the parameters as the columns of a row.
func (p *Posterior) given(c *Columns, row expr) autodiff.Substitution {
	values := autodiff.Substitution{}
	for _, parameter := range p.parameters {
		elements := row.Gather(autodiff.Const(c.positions[parameter.output]))
		values[p.outputs[parameter.output].expr] = elements.Reshape(parameter.constraint.Shape...)
	}
	return values
}

// Unconstrainer returns the map from the parameters' columns to CmdStan's coordinates. It checks nothing.
func (p *Posterior) Unconstrainer(c *Columns) (Conversion, error) {
	return conversion(c.Parameters, p.Dim(), nil, func(row expr) expr {
		values, positions := p.given(c, row), layout(p.freeElements())
		pieces, order := []expr{zero}, make([]int, p.Dim()+1)
		for _, parameter := range p.parameters {
			pieces = append(pieces, boundedBy(parameter.constraint, values).Unconstrain(values[p.outputs[parameter.output].expr]))
		}
		for source, position := range slices.Concat(positions...) {
			order[position] = source + 1
		}
		return autodiff.Concat(pieces...).Gather(autodiff.Const(order))
	})
}

// Completer returns the map from the parameters' columns to a whole row, with new random draws at each call.
func (p *Posterior) Completer(c *Columns, random *stream.Stream) (Conversion, error) {
	return conversion(c.Parameters, len(c.Names), random, func(row expr) expr { return c.row(p.given(c, row), len(c.Names)) })
}

// Violation says how the parameters' columns of a row break their constraints, or returns nil.
func (p *Posterior) Violation(c *Columns, row []float64) error {
	if i := slices.IndexFunc(row[:c.Parameters], math.IsNaN); i >= 0 {
		return fmt.Errorf("%s is not a number", c.Names[i])
	}
	values, named := p.given(c, autodiff.Const(append(slices.Clone(row), 0))), c.Named(row)
	for _, parameter := range p.parameters {
		name := p.outputs[parameter.output].Name
		if err := boundedBy(parameter.constraint, values).Violation(name, named[name]); err != nil {
			return err
		}
	}
	return nil
}
