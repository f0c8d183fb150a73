package check

import (
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

// ending is how a statement ends, by the manual's rules for the last statement of a function.
type ending uint8

const (
	goesOn  ending = iota
	breaks         // on some path, it leaves the loop around it
	returns        // on every path, it returns or rejects
)

func (c *checker) statements(list []syntax.Stmt) ending {
	end := goesOn
	for _, s := range list {
		if next := c.statement(s); end == goesOn {
			end = next
		}
	}
	return end
}

func (c *checker) statement(s syntax.Stmt) (end ending) {
	switch s := s.(type) {
	case *syntax.Declaration:
		c.declaration(s)
	case *syntax.Assignment:
		c.assignment(s)
	case *syntax.Increment:
		c.increment(s)
	case *syntax.Tilde:
		c.tilde(s)
	case *syntax.CallStmt:
		if t := c.call(s.Call); t.Kind != types.Void {
			fail(s.At, "%s returns %s, which is not used\nOnly a void function is called as a statement.", s.Call.Name, t)
		}
	case *syntax.Message:
		return c.message(s)
	case *syntax.If:
		return c.branch(s)
	case *syntax.While:
		return c.while(s)
	case *syntax.For:
		c.integer(s.From, "the start of a loop's range")
		c.integer(s.To, "the end of a loop's range")
		return c.loopOver(s.Variable, intType, s.Body)
	case *syntax.ForEach:
		return c.loopOver(s.Variable, c.elementOf(s.Container), s.Body)
	case *syntax.Scope:
		c.scoped(func() { end = c.statements(s.Body) })
	case *syntax.Break:
		c.requireLoop(s.At, "break")
		return breaks
	case *syntax.Continue:
		c.requireLoop(s.At, "continue")
	case *syntax.Return:
		c.result(s)
		return returns
	}
	return end
}

func (c *checker) increment(s *syntax.Increment) {
	what := "target +="
	if s.Jacobian {
		what = "jacobian +="
		c.permitJacobian(s.At, what)
	} else {
		c.permitIncrement(s.At, what)
	}
	if t := c.expression(s.Value); t.Kind == types.Tuple {
		fail(s.Value.Pos(), "%s takes a number or a container of numbers, but this is %s", what, t)
	}
}

func (c *checker) message(s *syntax.Message) ending {
	for _, arg := range s.Args {
		if _, isText := arg.(*syntax.String); !isText {
			c.expression(arg)
		}
	}
	if s.Verb == "print" {
		return goesOn
	}
	return returns
}

func (c *checker) branch(s *syntax.If) ending {
	c.condition(s.Condition, "a condition")
	then, otherwise := c.statement(s.Then), goesOn
	if s.Else != nil {
		otherwise = c.statement(s.Else)
	}
	if then == breaks || otherwise == breaks {
		return breaks
	}
	return min(then, otherwise)
}

func (c *checker) while(s *syntax.While) ending {
	c.condition(s.Condition, "a condition")
	end := c.loopBody(s.Body)
	literal, ok := s.Condition.(*syntax.Number)
	if endless := ok && literal.Value != 0 && end != breaks; endless || end == returns {
		return returns
	}
	return goesOn
}

func (c *checker) loopOver(v *syntax.Variable, t types.Type, body syntax.Stmt) (end ending) {
	v.Type = t
	c.scoped(func() {
		c.declare(v)
		c.readOnly[v] = "the variable of a loop"
		if c.loopBody(body) == returns {
			end = returns
		}
	})
	return end
}

func (c *checker) loopBody(body syntax.Stmt) ending {
	c.loops++
	end := c.statement(body)
	c.loops--
	return end
}

func (c *checker) elementOf(container syntax.Expr) types.Type {
	t := c.expression(container)
	if t.Rank() == 0 {
		fail(container.Pos(), "a loop goes through an array, a vector, a matrix or a range such as 1:N, but this is %s", t)
	}
	if t.Dims == 0 {
		return realType
	}
	t.Dims--
	return t
}

func (c *checker) requireLoop(at syntax.Pos, word string) {
	if c.loops == 0 {
		fail(at, "%s is allowed only in a loop", word)
	}
}

func (c *checker) result(s *syntax.Return) {
	f := c.function
	switch {
	case f == nil:
		fail(s.At, "return is allowed only in a function")
	case f.Result.Kind == types.Void:
		if s.Value != nil {
			fail(s.Value.Pos(), "%s is void, so it returns no value", f.Name)
		}
	case s.Value == nil:
		fail(s.At, "%s must return %s", f.Name, f.Result)
	default:
		if t := c.expression(s.Value); !promotes(t, f.Result) {
			fail(s.Value.Pos(), "%s must return %s, but this is %s", f.Name, f.Result, t)
		}
	}
}
