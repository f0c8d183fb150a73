package formula

import "strings"

// Limits on a formula or prior. Past them, it is an error.
const (
	maxLength  = 20_000 // characters
	maxNesting = 32     // brackets, calls, signs and powers inside one another
	maxTerms   = 1000   // terms after expansion, and coefficients after coding categories
)

// node is an expression in R's syntax, which formulas, their arithmetic and
// priors share. Brackets are the operator "(" with one argument.
type node struct {
	token
	args []*node
}

// precedence is that of R. Operators group from the left, except for ^.
var precedence = map[string]int{
	";": 1, "=": 2, "~": 3, "|": 4, "||": 4, "&": 5, "&&": 5,
	"<": 6, "<=": 6, ">": 6, ">=": 6, "==": 6, "!=": 6,
	"+": 7, "-": 7, "*": 8, "/": 8, "%in%": 9, ":": 10, "^": 11,
}

type parser struct {
	tokens []token
	depth  int
}

// parse reads source, from the given character on, as one expression.
func parse(source string, from int) (*node, error) {
	tokens, err := tokenise(source, from)
	if err != nil {
		return nil, err
	}
	p := parser{tokens: tokens}
	n, err := p.expression(1)
	if err != nil {
		return nil, err
	}
	if t := p.tokens[0]; t.kind != end {
		return nil, unexpected(t)
	}
	return n, nil
}

func unexpected(t token) error {
	if t.kind == name || t.kind == number {
		return t.errorf("expected an operator before %s; a name with spaces needs `backquotes`", t.describe())
	}
	return t.errorf("unexpected %s", t.describe())
}

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != end {
		p.tokens = p.tokens[1:]
	}
	return t
}

// expression reads operands joined by operators of at least the given precedence.
func (p *parser) expression(least int) (*node, error) {
	left, err := p.operand()
	for err == nil && p.tokens[0].kind == operator && precedence[p.tokens[0].text] >= least {
		op := p.next()
		if op.is(";") && p.tokens[0].kind == end {
			break
		}
		var right *node
		if op.is("^") {
			right, err = p.nested(op, precedence["^"])
		} else {
			right, err = p.expression(precedence[op.text] + 1)
		}
		left = &node{op, []*node{left, right}}
	}
	return left, err
}

func (p *parser) nested(opener token, least int) (*node, error) {
	if p.depth == maxNesting {
		return nil, opener.errorf("this is nested more than %d deep", maxNesting)
	}
	p.depth++
	defer func() { p.depth-- }()
	return p.expression(least)
}

func (p *parser) operand() (*node, error) {
	switch t := p.next(); {
	case t.kind == name && p.tokens[0].is("("):
		t.kind = call
		args, err := p.bracketed(p.next())
		return &node{t, args}, err
	case t.kind == name, t.kind == number, t.kind == quoted, t.is("."):
		return &node{token: t}, nil
	case t.is("+", "-"):
		arg, err := p.nested(t, precedence["^"])
		return &node{t, []*node{arg}}, err
	case t.is("!"):
		arg, err := p.nested(t, precedence["=="])
		return &node{t, []*node{arg}}, err
	case t.is("("):
		args, err := p.bracketed(t)
		if err == nil && len(args) != 1 {
			err = t.errorf("these brackets must hold one expression, not %d", len(args))
		}
		return &node{t, args}, err
	default:
		return nil, t.errorf("expected a name or a number, but found %s", t.describe())
	}
}

// bracketed reads a list up to the bracket that closes opener.
func (p *parser) bracketed(opener token) ([]*node, error) {
	if p.tokens[0].is(")") {
		p.next()
		return nil, nil
	}
	var args []*node
	for {
		arg, err := p.nested(opener, 1)
		if err != nil {
			return nil, err
		}
		args = append(args, arg)
		switch t := p.next(); {
		case t.is(")"):
			return args, nil
		case t.kind == end:
			return nil, opener.errorf("this bracket is never closed")
		case !t.is(","):
			return nil, unexpected(t)
		}
	}
}

func (n *node) calls(function string) bool { return n.kind == call && n.text == function }

// String writes the expression with R's spacing, so that equal expressions have equal text.
func (n *node) String() string {
	var b strings.Builder
	n.write(&b)
	return b.String()
}

func (n *node) write(b *strings.Builder) {
	switch {
	case n.kind == name:
		b.WriteString(spell(n.text))
	case n.kind == quoted:
		b.WriteString(quote(n.text, `"`))
	case n.kind == call, n.is("("):
		if n.kind == call {
			b.WriteString(spell(n.text))
		}
		b.WriteString("(")
		for i, arg := range n.args {
			if i > 0 {
				b.WriteString(", ")
			}
			arg.write(b)
		}
		b.WriteString(")")
	case len(n.args) == 2:
		n.args[0].write(b)
		if n.is(":", "^", "/") {
			b.WriteString(n.text)
		} else {
			b.WriteString(" " + n.text + " ")
		}
		n.args[1].write(b)
	default:
		b.WriteString(n.text)
		for _, arg := range n.args {
			arg.write(b)
		}
	}
}
