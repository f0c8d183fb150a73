package check

import (
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

func (c *checker) tilde(s *syntax.Tilde) {
	e := s.Density
	c.permitIncrement(s.At, "a statement with ~")
	if isConditional(e.Name) || hasSuffix(e.Name, "_ccdf") {
		fail(e.At, "after ~ a distribution is named without a suffix\nWrite %s.", e.Name[:strings.LastIndexByte(e.Name, '_')])
	}
	e.Callee = c.density(e)
	e.Callee.Unnormalized = true
	e.SetType(realType)
	if s.Truncation != nil {
		c.truncation(s.Truncation, e)
	}
}

// density resolves the distribution after ~. A mass function that fits comes before a density, whatever its promotions.
func (c *checker) density(e *syntax.Call) syntax.Callee {
	mass, density := e.Name+"_lpmf", e.Name+"_lpdf"
	if !c.isFunction(mass) && !c.isFunction(density) {
		fail(e.At, "there is no distribution %s%s", e.Name, suggestion(e.Name, slices.Values(c.distributionNames())))
	}
	if c.functions[mass] == nil && c.functions[density] == nil {
		requireImplemented(e.At, mass)
		requireImplemented(e.At, density)
	}
	if _, fits := c.match(e.At, mass, c.expressions(e.Args)); fits || !c.isFunction(density) {
		return c.resolve(e.At, mass, e.Args)
	}
	return c.resolve(e.At, density, e.Args)
}

func (c *checker) truncation(t *syntax.Truncation, density *syntax.Call) {
	// widest is the bound whose type chooses the overload, which then takes the other too.
	var widest syntax.Expr
	for _, bound := range []syntax.Expr{t.Lower, t.Upper} {
		if bound == nil {
			continue
		}
		typ := c.expression(bound)
		if !typ.IsScalar() {
			fail(bound.Pos(), "the bound of a truncation must be int or real, but is %s", typ)
		}
		if widest == nil || typ.Kind == types.Real {
			widest = bound
		}
	}
	if widest == nil {
		return
	}
	args := append([]syntax.Expr{widest}, density.Args[1:]...)
	if t.Upper != nil {
		t.LCDF = c.tail(t.At, density.Name+"_lcdf", args)
	} else {
		t.LCCDF = c.tail(t.At, density.Name+"_lccdf", args)
	}
	if t.Lower == nil || !hasSuffix(density.Callee.Name, "_lpmf") {
		return
	}
	args[0] = t.Lower
	if mass, ok := c.match(t.At, density.Callee.Name, typesOf(args)); ok {
		t.Mass = &mass
	}
}

// tail resolves the distribution function that a truncation needs.
func (c *checker) tail(at syntax.Pos, name string, args []syntax.Expr) *syntax.Callee {
	callee, ok := c.match(at, name, typesOf(args))
	if !ok {
		requireImplemented(at, name)
		fail(at, "this truncation needs %s, which is not defined", overloadKey(name, typesOf(args)))
	}
	c.requireData(name, callee.Signature.Params, args)
	return &callee
}
