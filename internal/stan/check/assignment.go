package check

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

func (c *checker) assignment(s *syntax.Assignment) {
	left, right := c.expression(s.Left), c.expression(s.Value)
	places := c.places(nil, s.Left)
	what := "the left side"
	if name, ok := s.Left.(*syntax.Name); ok {
		what = name.Name
	}
	if s.Operation != nil {
		if symbol := s.Operation.Operator; symbol[0] == '.' && left.IsScalar() {
			fail(s.Operation.At, "%q applies to vectors and matrices, but %s is %s\nWrite %s.", symbol, what, left, symbol[1:])
		}
		right = c.operator(s.Operation)
		s.Operation.SetType(right)
	}
	if !promotes(right, left) {
		failAssignment(s.Value.Pos(), right, what, left)
	}
	requireIndependent(places)
}

func failAssignment(at syntax.Pos, value types.Type, what string, place types.Type) {
	fail(at, "cannot assign %s to %s, which is %s%s", value, what, place, conversionAdvice(value, place))
}

// place is a variable, or a part of one, on the left of an assignment.
type place struct {
	name *syntax.Name
	// fields has the numbers of the tuples' fields on the way from the variable, and indexes all that brackets hold.
	fields  []int
	indexes []syntax.Expr
}

// places appends those of a left side, which must be writable.
func (c *checker) places(list []place, left syntax.Expr) []place {
	if tuple, ok := left.(*syntax.Tuple); ok {
		for _, element := range tuple.Elements {
			list = c.places(list, element)
		}
		return list
	}
	var p place
	for last := true; p.name == nil; last = false {
		switch e := left.(type) {
		case *syntax.Index:
			if !last && slices.ContainsFunc(e.Subscripts, isMultiple) {
				fail(e.At, "on the left of an assignment, only the last brackets may hold a range or an array\nPut the indexes in one list, as in x[1:2, 3].")
			}
			p.indexes = append(p.indexes, syntax.Operands(e)[1:]...)
			left = e.Base
		case *syntax.Field:
			p.fields = append(p.fields, e.Number)
			left = e.Base
		default:
			p.name = e.(*syntax.Name)
		}
	}
	slices.Reverse(p.fields)
	c.requireWritable(p.name)
	return append(list, p)
}

func (c *checker) requireWritable(name *syntax.Name) {
	v := name.Variable
	if what, ok := c.readOnly[v]; ok {
		fail(name.At, "cannot assign to %s, which is %s\nCopy it to a local variable.", v.Name, what)
	}
	if v.Block != c.block {
		fail(name.At, "cannot assign to %s, which belongs to the %s block", v.Name, v.Block)
	}
}

// requireIndependent stops if the result of an assignment could depend on the order in which its parts are written.
func requireIndependent(places []place) {
	written := map[*syntax.Variable]bool{}
	for i, p := range places {
		written[p.name.Variable] = true
		if slices.ContainsFunc(places[:i], p.overlaps) {
			fail(p.name.At, "%s is assigned to twice in one statement", p.name.Name)
		}
	}
	var requireUnwritten func(e syntax.Expr)
	requireUnwritten = func(e syntax.Expr) {
		if name, ok := e.(*syntax.Name); ok && written[name.Variable] {
			fail(name.At, "%s is both assigned to and read on the left of one statement\nCompute the index first, into a variable.", name.Name)
		}
		for _, operand := range syntax.Operands(e) {
			requireUnwritten(operand)
		}
	}
	for _, p := range places {
		for _, index := range p.indexes {
			requireUnwritten(index)
		}
	}
}

// overlaps reports whether two places may share an element. As in Stan, only a tuple's fields set them apart.
func (p place) overlaps(q place) bool {
	if p.name.Variable != q.name.Variable {
		return false
	}
	shared := min(len(p.fields), len(q.fields))
	return slices.Equal(p.fields[:shared], q.fields[:shared])
}
