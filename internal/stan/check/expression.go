package check

import (
	"maps"

	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

// expression checks one that has a value, and sets and returns its type.
func (c *checker) expression(e syntax.Expr) types.Type {
	t := realType
	switch e := e.(type) {
	case *syntax.Number:
		t = e.Type()
		requireSupported(e.At, t)
	case *syntax.Name:
		t = c.variable(e)
	case *syntax.Call:
		t = c.call(e)
		if t.Kind == types.Void {
			fail(e.At, "%s is void, so it has no value to use", e.Name)
		}
	case *syntax.Logical:
		c.condition(e.Left, "an operand of && or ||")
		c.condition(e.Right, "an operand of && or ||")
		t = intType
	case *syntax.Conditional:
		t = c.conditional(e)
	case *syntax.Target:
		c.permitTarget(e.At, "target()")
	case *syntax.Index:
		t = c.index(e)
	case *syntax.Field:
		t = c.field(e)
	case *syntax.Array:
		t = arrayOf(c.commonType(e.Elements))
		requireSupported(e.At, t)
	case *syntax.Row:
		t = c.row(e)
	case *syntax.Tuple:
		t = types.Type{Kind: types.Tuple, Fields: c.expressions(e.Elements)}
		requireSupported(e.At, t)
	}
	e.SetType(t)
	return t
}

func (c *checker) expressions(list []syntax.Expr) []types.Type {
	found := make([]types.Type, len(list))
	for i, e := range list {
		found[i] = c.expression(e)
	}
	return found
}

func typesOf(list []syntax.Expr) []types.Type {
	found := make([]types.Type, len(list))
	for i, e := range list {
		found[i] = e.Type()
	}
	return found
}

func (c *checker) integer(e syntax.Expr, what string) {
	if t := c.expression(e); !t.Equal(intType) {
		fail(e.Pos(), "%s must be int, but is %s", what, t)
	}
}

func (c *checker) condition(e syntax.Expr, what string) {
	if t := c.expression(e); !t.Equal(intType) {
		fail(e.Pos(), "%s must be int, but is %s\nA comparison of scalars, such as x != 0, gives an int.", what, t)
	}
}

func (c *checker) variable(e *syntax.Name) types.Type {
	v := c.variables[e.Name]
	if v == nil {
		if c.isFunction(e.Name) {
			fail(e.At, "%s is a function, and no variable of that name is in scope\nTo call it, write %[1]s(...).", e.Name)
		}
		fail(e.At, "%s is not declared%s", e.Name, suggestion(e.Name, maps.Keys(c.variables)))
	}
	if c.sizing && v.Block > syntax.TransformedData {
		fail(e.At, "the size of a block's variable must come from data or transformed data, but %s is of the %s block", v.Name, v.Block)
	}
	e.Variable = v
	return v.Type
}

func (c *checker) conditional(e *syntax.Conditional) types.Type {
	c.condition(e.Condition, "a condition")
	then, otherwise := c.expression(e.Then), c.expression(e.Else)
	t, ok := common(then, otherwise)
	if !ok {
		fail(e.At, "the choices of \"?\" must be of one type, but are %s and %s", then, otherwise)
	}
	return t
}

func (c *checker) commonType(elements []syntax.Expr) types.Type {
	t := c.expression(elements[0])
	for _, element := range elements[1:] {
		next := c.expression(element)
		both, ok := common(t, next)
		if !ok {
			fail(element.Pos(), "the elements must be of one type, but this is %s after %s", next, t)
		}
		t = both
	}
	return t
}

func (c *checker) row(e *syntax.Row) types.Type {
	if len(e.Elements) == 0 {
		return rowVectorType
	}
	t := c.commonType(e.Elements)
	if t.IsScalar() {
		return rowVectorType
	}
	if !t.Equal(rowVectorType) {
		fail(e.Elements[0].Pos(), "square brackets hold scalars or row vectors, but this is %s", t)
	}
	return matrixType
}

func (c *checker) field(e *syntax.Field) types.Type {
	t := c.expression(e.Base)
	if t.Kind != types.Tuple || t.Dims > 0 {
		fail(e.At, "only a tuple has fields, and this is %s", t)
	}
	if e.Number >= len(t.Fields) {
		fail(e.At, "%s has no field %d", t, e.Number+1)
	}
	return t.Fields[e.Number]
}

// isMultiple reports whether a checked subscript keeps its axis.
func isMultiple(s syntax.Subscript) bool { return s.Index == nil || s.Index.Type().Dims > 0 }

func (c *checker) index(e *syntax.Index) types.Type {
	base := c.expression(e.Base)
	if len(e.Subscripts) > base.Rank() {
		fail(e.At, "%s takes %s, but is given %d", base, counted(base.Rank(), "index", "indexes"), len(e.Subscripts))
	}
	t := base
	for axis, s := range e.Subscripts {
		c.subscript(s)
		switch {
		case isMultiple(s):
		case axis < base.Dims:
			t.Dims--
		case t.Kind != types.Matrix:
			t.Kind = types.Real
		case axis == base.Dims:
			t.Kind = types.RowVector
		default:
			t.Kind = types.Vector
		}
	}
	return t
}

func (c *checker) subscript(s syntax.Subscript) {
	if s.From != nil {
		c.integer(s.From, "the start of a range")
	}
	if s.To != nil {
		c.integer(s.To, "the end of a range")
	}
	if s.Index == nil {
		return
	}
	if t := c.expression(s.Index); t.Kind != types.Int || t.Dims > 1 {
		fail(s.Index.Pos(), "an index must be int, array[] int or a range, but is %s", t)
	}
}
