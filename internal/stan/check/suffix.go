package check

import (
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
)

func isUnnormalized(name string) bool { return hasSuffix(name, "_lupdf", "_lupmf") }

func isDensity(name string) bool { return hasSuffix(name, "_lpdf", "_lpmf") || isUnnormalized(name) }

// isConditional reports whether a bar follows the first argument of a function.
func isConditional(name string) bool {
	return isDensity(name) || hasSuffix(name, "_cdf", "_lcdf", "_lccdf")
}

// normalized turns _lupdf into _lpdf, and _lupmf into _lpmf.
func normalized(name string) string {
	if !isUnnormalized(name) {
		return name
	}
	u := strings.LastIndexByte(name, 'u')
	return name[:u] + name[u+1:]
}

// permit stops if the suffix of a function forbids its use here.
func (c *checker) permit(at syntax.Pos, name string) {
	switch {
	case hasSuffix(name, "_rng"):
		if c.sizing {
			fail(at, "the size of a block's variable cannot be random\nDraw it first, into a variable of the transformed data block.")
		}
		if c.block != syntax.TransformedData && c.block != syntax.GeneratedQuantities && !c.within("_rng") {
			fail(at, "%s is allowed only in transformed data, generated quantities and functions that end in _rng", name)
		}
	case hasSuffix(name, "_lp"):
		c.permitTarget(at, name)
	case hasSuffix(name, "_jacobian"):
		c.permitJacobian(at, name)
	case isUnnormalized(name):
		if c.block != syntax.Model && !c.within("_lpdf", "_lpmf") {
			fail(at, "%s is allowed only in the model block and functions that end in _lpdf or _lpmf\nUse %s here.", name, normalized(name))
		}
	}
}

func (c *checker) permitTarget(at syntax.Pos, what string) {
	if c.block != syntax.Model && c.block != syntax.TransformedParameters && !c.within("_lp") {
		fail(at, "%s is allowed only in transformed parameters, the model block and functions that end in _lp", what)
	}
}

func (c *checker) permitIncrement(at syntax.Pos, what string) {
	if c.block != syntax.Model && !c.within("_lp") {
		fail(at, "%s is allowed only in the model block and functions that end in _lp", what)
	}
}

func (c *checker) permitJacobian(at syntax.Pos, what string) {
	if c.block != syntax.TransformedParameters && !c.within("_jacobian") {
		fail(at, "%s is allowed only in transformed parameters and functions that end in _jacobian", what)
	}
}

func checkBar(e *syntax.Call) {
	switch conditional := isConditional(e.Name); {
	case conditional && !e.Bar && len(e.Args) > 1:
		fail(e.At, "%s needs \"|\" after its first argument, in place of the comma", e.Name)
	case !conditional && e.Bar:
		fail(e.At, "%s takes no \"|\"\nOnly functions that end in _lpdf, _lupdf, _lpmf, _lupmf, _cdf, _lcdf or _lccdf do.", e.Name)
	}
}
