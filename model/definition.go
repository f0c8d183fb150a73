package model

import (
	"cmp"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Definition returns the model as plain data, for the other packages of this module.
func (m *Model) Definition() (target.Definition, error) {
	if m.Err() != nil {
		return target.Definition{}, m.Err()
	}
	unobserved := func(resize func(target.Site) []trace.Dim, inputs []target.Input) ([]target.Site, error) {
		bindings := make([]Binding, len(inputs))
		for i, in := range inputs {
			bindings[i] = Binding(target.Bind(in, nil))
		}
		next := m.replay(resize, bindings)
		return next.sites, next.err
	}
	return target.Definition{Sites: slices.Clone(m.sites), Inputs: slices.Clone(m.inputs), Unobserved: unobserved, Compiled: m.compile}, nil
}

// AsProgram is for package stan, which calls it last. It makes the model that of a program with
// these variables, which traces list in this order. Elements then count from 1, derived values may be
// random or NaN, and there need be no parameters. Stores keep only the responses that are named.
func (m *Model) AsProgram(variables []string) {
	variables = slices.Clone(variables)
	m.declare(declaration{kind: "listing", name: "the program's variables", build: func(m *Model) (Expr, error) {
		target.AsProgram(m.sites, variables)
		return Expr{}, nil
	}})
}

// unobserved adds an observation whose place is held by copies of a real
// response, so that whatever uses them finds a value in its domain.
func (m *Model) unobserved(site target.Site, dims []trace.Dim, rebound, declared Expr) (Expr, error) {
	if rebound.Err() != nil {
		rebound = declared
	}
	if site.Dims = dims; len(dims) == 0 {
		site.Dims = unlabelled(rebound.Shape())
	}
	if err := site.Dist.Err(); err != nil {
		return Expr{}, err
	}
	own := site.Dist
	if expanded := m.expand(own, site.Dims); expanded.Err() == nil { // or else its arguments have other lengths
		site.Dist = expanded
	}
	site.Dims = m.resize(site)
	site.Dist = m.expand(own, site.Dims)
	_, typical := rebound.Find(vec.Finite)
	site.Value, site.Weights = autodiff.Const(typical).Broadcast(shapeOf(site.Dims)...), autodiff.Const(1)
	m.sites = append(m.sites, site)
	return site.Value.Expand(site.Value), cmp.Or(site.Value.Err(), site.Dist.Fits(site.Value.Shape()))
}
