package syntax

import (
	"math"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

// precedence grows with how tightly an operator binds.
type precedence uint8

const (
	notInfix precedence = iota
	disjunctive
	conjunctive
	equality
	ordering
	additive
	multiplicative
	leftDivisive
	prefix
	exponential
)

// infixOperator returns the function that a symbol stands for, and its precedence.
func infixOperator(symbol string) (string, precedence) {
	op := infixOperators[symbol]
	return op.function, op.precedence
}

var infixOperators = map[string]struct {
	function string
	precedence
}{
	"||":  {"", disjunctive},
	"&&":  {"", conjunctive},
	"==":  {"logical_eq", equality},
	"!=":  {"logical_neq", equality},
	"<":   {"logical_lt", ordering},
	"<=":  {"logical_lte", ordering},
	">":   {"logical_gt", ordering},
	">=":  {"logical_gte", ordering},
	"+":   {"add", additive},
	"-":   {"subtract", additive},
	"*":   {"multiply", multiplicative},
	"/":   {"divide", multiplicative},
	"%":   {"modulus", multiplicative},
	".*":  {"elt_multiply", multiplicative},
	"./":  {"elt_divide", multiplicative},
	`\`:   {"mdivide_left", leftDivisive},
	"%/%": {"int_divide", leftDivisive},
	"^":   {"pow", exponential},
	".^":  {"elt_pow", exponential},
}

var prefixOperators = map[string]string{"!": "logical_negation", "-": "minus", "+": "plus"}

// above starts the node of an expression. Chains grow upwards without recursion, so their depth is limited here.
func (p *parser) above(at Pos, children ...Expr) Typed {
	height := 0
	for _, child := range children {
		if child != nil {
			height = max(height, child.typed().height+1)
		}
	}
	p.limitDepth(at, height)
	return Typed{Node: Node{at}, height: height}
}

func (p *parser) operation(symbol token, function string, args ...Expr) *Call {
	return &Call{Typed: p.above(symbol.at, args...), Name: function, Operator: symbol.text, Args: args}
}

func (p *parser) atExpression() bool {
	switch p.token.kind {
	case endToken, stringToken:
		return false
	case wordToken:
		return p.at("target") || !isReserved(p.token.text)
	case symbolToken:
		return len(p.token.text) == 1 && isAny(p.token.text, 0, "([{!-+")
	default:
		return true
	}
}

func (p *parser) expression() Expr {
	condition := p.binary(disjunctive)
	if !p.at("?") {
		return condition
	}
	p.descend()
	defer p.ascend()
	at := p.advance().at
	then := p.expression()
	p.expect(":", `after the first choice of "?"`)
	otherwise := p.expression()
	return &Conditional{Typed: p.above(at, condition, then, otherwise), Condition: condition, Then: then, Else: otherwise}
}

// expressions reads one or more, which commas part.
func (p *parser) expressions() []Expr {
	list := []Expr{p.expression()}
	for p.accept(",") {
		list = append(list, p.expression())
	}
	return list
}

// expressionsBefore is [parser.expressions] for a list that may be empty.
func (p *parser) expressionsBefore(bracket string) []Expr {
	if p.at(bracket) {
		return nil
	}
	return p.expressions()
}

// binary reads an expression whose operators bind at least so tightly.
func (p *parser) binary(loosest precedence) Expr {
	p.descend()
	defer p.ascend()
	left := p.unary()
	for {
		function, level := infixOperator(p.token.text)
		if level < loosest {
			return left
		}
		if p.arrow.source == nil && p.atArrow() {
			p.arrow = p.token.at
		}
		symbol := p.advance()
		// Only powers group from the right.
		right := p.binary(min(level+1, exponential))
		if level <= conjunctive {
			left = &Logical{Typed: p.above(symbol.at, left, right), And: level == conjunctive, Left: left, Right: right}
		} else {
			left = p.operation(symbol, function, left, right)
		}
	}
}

func (p *parser) unary() Expr {
	if function, ok := prefixOperators[p.token.text]; ok {
		symbol := p.advance()
		return p.operation(symbol, function, p.binary(prefix))
	}
	e := p.selections(p.primary())
	for p.at("'") {
		e = p.operation(p.advance(), "transpose", e)
		if p.at("[") {
			fail(p.token.at, "a transpose is indexed in parentheses, as in (x')[1]")
		}
	}
	return e
}

// selections reads the indexes and tuple fields that follow an expression.
func (p *parser) selections(e Expr) Expr {
	for {
		switch {
		case p.at("["):
			e = p.index(e)
		case p.token.kind == dotToken:
			t := p.advance()
			number, err := strconv.ParseInt(strings.ReplaceAll(t.text[1:], "_", ""), 10, 32)
			if err != nil || number == 0 {
				fail(t.at, "a tuple has no field %s\nFields are numbered from 1.", Abridge(t.text[1:]))
			}
			e = &Field{Typed: p.above(e.Pos(), e), Base: e, Number: int(number) - 1}
		default:
			return e
		}
	}
}

func (p *parser) index(base Expr) Expr {
	p.advance()
	e := &Index{Base: base}
	children := []Expr{base}
	for more := true; more; more = p.accept(",") {
		var s Subscript
		if !p.at(":") {
			s.Index = p.optionalIndex()
		}
		if p.accept(":") {
			s = Subscript{From: s.Index, To: p.optionalIndex()}
		}
		e.Subscripts = append(e.Subscripts, s)
		children = append(children, s.Index, s.From, s.To)
	}
	p.closing("]", "after an index")
	e.Typed = p.above(base.Pos(), children...)
	return e
}

func (p *parser) optionalIndex() Expr {
	if p.at(",") || p.at("]") {
		return nil
	}
	return p.expression()
}

func (p *parser) primary() Expr {
	if !p.atExpression() {
		p.refuseExpression()
	}
	t := p.advance()
	switch {
	case t.text == "(":
		return p.parenthesized(t.at)
	case t.text == "{":
		if p.at("}") {
			fail(t.at, "an array expression needs an element\nAn empty array is written as rep_array(0, 0).")
		}
		elements := p.expressions()
		p.closing("}", "after an element")
		return &Array{Typed: p.above(t.at, elements...), Elements: elements}
	case t.text == "[":
		elements := p.expressionsBefore("]")
		p.closing("]", "after an element")
		return &Row{Typed: p.above(t.at, elements...), Elements: elements}
	case t.text == "target":
		if !p.accept("(") || !p.accept(")") {
			fail(t.at, "target is not a variable\nRead it with target(), and add to it with target +=.")
		}
		return &Target{p.above(t.at)}
	case t.kind != wordToken:
		return p.number(t)
	case p.accept("("):
		return p.call(t)
	default:
		return &Name{Typed: p.above(t.at), Name: t.text}
	}
}

func (p *parser) refuseExpression() {
	switch {
	case p.at("true"), p.at("false"):
		fail(p.token.at, "Stan has no %s\nWrite 1 for true and 0 for false.", p.token)
	case p.token.kind == wordToken:
		fail(p.token.at, "expected an expression, found the reserved word %s", p.token)
	default:
		p.expected("an expression")
	}
}

func (p *parser) parenthesized(at Pos) Expr {
	first := p.expression()
	if !p.accept(",") {
		p.expect(")", "after the expression")
		return first
	}
	elements := append([]Expr{first}, p.expressionsBefore(")")...)
	p.closing(")", "after an element")
	return &Tuple{Typed: p.above(at, elements...), Elements: elements}
}

func (p *parser) call(name token) Expr {
	e := &Call{Name: name.text, Args: p.expressionsBefore(")")}
	if len(e.Args) == 1 && p.accept("|") {
		e.Bar = true
		e.Args = append(e.Args, p.expressionsBefore(")")...)
	}
	p.closing(")", "after an argument")
	e.Typed = p.above(name.at, e.Args...)
	return e
}

func (p *parser) number(t token) Expr {
	digits := strings.ReplaceAll(strings.TrimSuffix(t.text, "i"), "_", "")
	// The lexer has seen to the form, and a real that is out of range is infinite.
	value, _ := strconv.ParseFloat(digits, 64)
	e := &Number{Typed: p.above(t.at), Value: value}
	switch t.kind {
	case intToken:
		e.typ.Kind = types.Int
		if value > math.MaxInt32 {
			fail(t.at, "an integer cannot be over %d\nFor a real, write %s.0.", math.MaxInt32, Abridge(t.text))
		}
	case imaginaryToken:
		e.typ.Kind = types.Complex
	default:
		e.typ.Kind = types.Real
	}
	return e
}
