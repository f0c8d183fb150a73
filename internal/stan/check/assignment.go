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
		right = c.operator(s.Operation)
		s.Operation.SetType(right)
	}
	if !promotes(right, left) {
		failAssignment(s.Value.Pos(), right, what, left)
	}
	if _, unpacks := s.Left.(*syntax.Tuple); unpacks {
		requireIndependent(places)
	}
}

func failAssignment(at syntax.Pos, value types.Type, what string, place types.Type) {
	fail(at, "cannot assign %s to %s, which is %s%s", value, what, place, conversionAdvice(value, place))
}

// place is a variable, or a part of one, on the left of an assignment.
type place struct {
	name *syntax.Name
	// path has an [*syntax.Index] or a [*syntax.Field] for each selection, from the variable outwards.
	path []syntax.Expr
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
	for p.name == nil {
		switch e := left.(type) {
		case *syntax.Index:
			if len(p.path) > 0 && slices.ContainsFunc(e.Subscripts, isMultiple) {
				fail(e.At, "on the left of an assignment, only the last brackets may hold a range or an array\nPut the indexes in one list, as in x[1:2, 3].")
			}
			p.path = append(p.path, e)
			left = e.Base
		case *syntax.Field:
			p.path = append(p.path, e)
			left = e.Base
		default:
			p.name = e.(*syntax.Name)
		}
	}
	slices.Reverse(p.path)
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

// requireIndependent stops if the result of unpacking a tuple could depend on the order of its assignments.
func requireIndependent(places []place) {
	written := map[*syntax.Variable]bool{}
	for i, p := range places {
		written[p.name.Variable] = true
		if slices.ContainsFunc(places[:i], p.overlaps) {
			fail(p.name.At, "%s, or the same part of it, is assigned to twice in one statement", p.name.Name)
		}
	}
	var requireUnwritten func(e syntax.Expr)
	requireUnwritten = func(e syntax.Expr) {
		if name, ok := e.(*syntax.Name); ok && written[name.Variable] {
			fail(name.At, "%s is both assigned to and read on the left of one statement", name.Name)
		}
		for _, operand := range syntax.Operands(e) {
			requireUnwritten(operand)
		}
	}
	for _, p := range places {
		for _, selection := range p.path {
			for _, index := range syntax.Operands(selection)[1:] {
				requireUnwritten(index)
			}
		}
	}
}

// overlaps reports whether one place is certain to hold the other.
func (p place) overlaps(q place) bool {
	if p.name.Variable != q.name.Variable {
		return false
	}
	for i := range min(len(p.path), len(q.path)) {
		if !sameSelection(p.path[i], q.path[i]) {
			return false
		}
	}
	return true
}

func sameSelection(a, b syntax.Expr) bool {
	if field, ok := a.(*syntax.Field); ok {
		other, ok := b.(*syntax.Field)
		return ok && field.Number == other.Number
	}
	other, ok := b.(*syntax.Index)
	return ok && slices.EqualFunc(a.(*syntax.Index).Subscripts, other.Subscripts, func(s, t syntax.Subscript) bool {
		return sameAtom(s.Index, t.Index) && sameAtom(s.From, t.From) && sameAtom(s.To, t.To)
	})
}

// sameAtom reports whether two expressions are one literal or one variable, or both absent.
func sameAtom(a, b syntax.Expr) bool {
	switch a := a.(type) {
	case *syntax.Number:
		b, ok := b.(*syntax.Number)
		return ok && a.Value == b.Value
	case *syntax.Name:
		b, ok := b.(*syntax.Name)
		return ok && a.Variable == b.Variable
	default:
		return a == nil && b == nil
	}
}
