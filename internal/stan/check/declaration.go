package check

import (
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

func (c *checker) declaration(d *syntax.Declaration) {
	v := d.Variable
	if d.Sized != c.lastSized {
		c.lastSized = d.Sized
		requireSupported(d.Sized.At, v.Type)
		c.sizedType(d.Sized)
	}
	if c.scopes == 0 && (c.block == syntax.Parameters || c.block == syntax.TransformedParameters) && holds(v.Type, types.Int) {
		fail(d.Sized.At, "%s cannot be integers, and %s is %s", c.block, v.Name, v.Type)
	}
	// As in Stan, a variable is in scope in its own initial value.
	c.declare(v)
	if d.Value == nil {
		return
	}
	if t := c.expression(d.Value); !promotes(t, v.Type) {
		failAssignment(d.Value.Pos(), t, v.Name, v.Type)
	}
}

func (c *checker) sizedType(s *syntax.SizedType) {
	c.sizing = c.scopes == 0
	for _, sizes := range [][]syntax.Expr{s.Dims, s.Sizes} {
		for _, size := range sizes {
			c.integer(size, "a size")
		}
	}
	c.sizing = false
	c.bound(s, s.Lower, "the lower bound")
	c.bound(s, s.Upper, "the upper bound")
	c.bound(s, s.Offset, "the offset")
	c.bound(s, s.Multiplier, "the multiplier")
	for _, field := range s.Fields {
		c.sizedType(field)
	}
}

func (c *checker) bound(s *syntax.SizedType, e syntax.Expr, what string) {
	if e == nil {
		return
	}
	scalar, whole := realType, s.Type()
	if s.Kind == types.Int {
		scalar = intType
	}
	switch t := c.expression(e); {
	case promotes(t, scalar), promotes(t, whole):
	case whole.IsScalar():
		fail(e.Pos(), "%s must be %s, but is %s", what, scalar, t)
	default:
		fail(e.Pos(), "%s must be %s or %s, but is %s", what, scalar, whole, t)
	}
}
