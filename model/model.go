package model

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/caller"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Expr is an expression of package autodiff.
type Expr = autodiff.Expr

var zero = autodiff.Const(0)

// Model is a probabilistic model together with its data.
type Model struct {
	declarations []declaration
	names        map[string]bool
	bindings     map[string]target.Input // data that replace what was declared
	rebound      autodiff.Substitution   // from what the user holds to this model's values
	dims         map[string][]string
	byName       bool // an Array has been declared, so names decide from here on
	inputs       []target.Input
	sites        []target.Site
	parameters   int                           // elements declared by Param
	resize       func(target.Site) []trace.Dim // set if there are no responses
	err          error

	mu       sync.Mutex
	compiled [target.Recentred + 1]*target.Posterior
}

// declaration is one call that built a model, kept to be replayed on other data.
type declaration struct {
	kind, name string
	build      func(m *Model) (Expr, error)
	handle     Expr // what the call returned
	rebindable bool
}

// New returns an empty model.
func New() *Model { return &Model{} }

// FromFunc returns the model of a bare log density over dim unconstrained
// numbers, which form one vector parameter. f returns the log density at x and
// stores its gradient, under the rules of [autodiff.Func].
func FromFunc(name string, dim int, f func(x, gradient []float64) float64) *Model {
	m := New()
	x := m.Param(name, dist.Flat(), Size(dim))
	m.AddLogLikelihood("log density of "+name, autodiff.Func("FromFunc", f, x))
	return m
}

// Err returns the first mistake made in building the model, or nil.
func (m *Model) Err() error {
	if m == nil {
		return errors.New("the model is nil")
	}
	return m.err
}

func (m *Model) declare(d declaration) Expr {
	if m == nil { // Err reports it
		return Expr{}
	}
	d.handle = m.run(d)
	m.declarations = append(m.declarations, d)
	clear(m.compiled[:])
	return d.handle
}

func (m *Model) run(d declaration) Expr {
	if m.err != nil {
		return Expr{}
	}
	var value Expr
	err := m.claim(d.name)
	if err == nil {
		value, err = d.build(m)
	}
	if err != nil {
		m.err = caller.Errorf("%s %q: %w", d.kind, d.name, err)
		return Expr{}
	}
	return value
}

func (m *Model) claim(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return errors.New("the name is empty")
	case m.names[name]:
		return fmt.Errorf("the name %q is already in use", name)
	case m.names == nil:
		m.names = map[string]bool{}
	}
	m.names[name] = true
	return nil
}
