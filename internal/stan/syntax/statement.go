package syntax

import "strings"

// item appends a statement, or the declarations of one type.
func (p *parser) item(list []Stmt, constrained bool) []Stmt {
	if p.atType() {
		return p.declarations(list, constrained)
	}
	return append(list, p.statement())
}

// body reads the body of a loop or a branch, where a declaration has a scope of its own.
func (p *parser) body() Stmt {
	if p.atType() {
		return &Scope{Node: Node{p.token.at}, Body: p.declarations(nil, false)}
	}
	return p.statement()
}

func (p *parser) statement() Stmt {
	p.descend()
	defer p.ascend()
	node := Node{p.token.at}
	switch p.token.text {
	case ";":
		p.advance()
		return &Scope{Node: node}
	case "{":
		if !p.atArrayVariate() {
			return p.scope(node)
		}
	case "profile":
		p.advance()
		p.expect("(", `after "profile"`)
		if p.token.kind != stringToken {
			p.expected("the name of the profile, in quotes")
		}
		p.advance()
		p.expect(")", "after the name of the profile")
		return p.scope(node)
	case "if":
		s := &If{Node: node, Condition: p.condition(), Then: p.body()}
		if p.accept("else") {
			s.Else = p.body()
		}
		return s
	case "while":
		return &While{Node: node, Condition: p.condition(), Body: p.body()}
	case "for":
		return p.loop(node)
	case "functions", "data", "parameters", "model", "transformed", "generated":
		fail(node.At, "expected a statement, found %s\nIf a block starts here, a \"}\" is missing before it.", p.token)
	}
	s := p.simpleStatement(node)
	p.semicolon("after the statement")
	return s
}

// atArrayVariate reports whether the brace in hand starts an array, as in `{a, b} ~ normal(0, 1)`, and not a scope.
func (p *parser) atArrayVariate() bool {
	if p.token.opensScope {
		return false
	}
	// A scope shows itself by a semicolon or by empty braces. Braces on the way are marked, to keep the search linear.
	var open []int
	for i, last := 1, p.token; ; i++ {
		t := p.peek(i)
		switch {
		case t.text == ";", t.kind == endToken, t.text == "}" && last.text == "{", len(open) > MaxDepth:
			for _, place := range open {
				p.ahead[place-1].opensScope = true
			}
			return false
		case t.text == "{":
			open = append(open, i)
		case t.text == "}":
			after := p.peek(i + 1).text
			variate := after == "~" || after == "["
			if len(open) == 0 {
				return variate
			}
			p.ahead[open[len(open)-1]-1].opensScope = !variate
			open = open[:len(open)-1]
		}
		last = t
	}
}

func (p *parser) scope(node Node) *Scope {
	s := &Scope{Node: node}
	p.braces("before the statements", func() { s.Body = p.item(s.Body, false) })
	return s
}

// condition reads a keyword and the expression in parentheses after it.
func (p *parser) condition() Expr {
	p.advance()
	p.expect("(", "before the condition")
	e := p.expression()
	if p.at("=") {
		fail(p.token.at, "expected \")\" after the condition, found \"=\"\nTo compare, write ==.")
	}
	p.expect(")", "after the condition")
	return e
}

func (p *parser) loop(node Node) Stmt {
	p.advance()
	p.expect("(", `after "for"`)
	v := &Variable{}
	v.At, v.Name = p.newName("loop's variable")
	p.expect("in", "after the loop's variable")
	first := p.expression()
	if p.accept(":") {
		last := p.expression()
		p.expect(")", "after the range")
		return &For{Node: node, Variable: v, From: first, To: last, Body: p.body()}
	}
	if !p.accept(")") {
		p.expected(`":" or ")"`)
	}
	return &ForEach{Node: node, Variable: v, Container: first, Body: p.body()}
}

// simpleStatement reads a statement that a semicolon ends.
func (p *parser) simpleStatement(node Node) Stmt {
	switch p.token.text {
	case "break":
		p.advance()
		return &Break{node}
	case "continue":
		p.advance()
		return &Continue{node}
	case "return":
		p.advance()
		if p.at(";") {
			return &Return{Node: node}
		}
		return &Return{Node: node, Value: p.expression()}
	case "print", "reject", "fatal_error":
		return p.message(node)
	case "target", "jacobian":
		if p.peek(1).text != "(" {
			word := p.advance().text
			p.expect("+=", "after "+word)
			return &Increment{Node: node, Jacobian: word == "jacobian", Value: p.expression()}
		}
	}
	if !p.atExpression() {
		p.expected("a statement")
	}
	return p.expressionStatement(node)
}

func (p *parser) message(node Node) Stmt {
	s := &Message{Node: node, Verb: p.advance().text}
	p.expect("(", "after "+s.Verb)
	for more := true; more; more = p.accept(",") {
		if p.token.kind == stringToken {
			t := p.advance()
			s.Args = append(s.Args, &String{Typed: p.above(t.at), Value: t.text[1 : len(t.text)-1]})
		} else {
			s.Args = append(s.Args, p.expression())
		}
	}
	p.closing(")", "after an argument")
	return s
}

// expressionStatement reads a statement that starts with an expression.
func (p *parser) expressionStatement(node Node) Stmt {
	p.arrow = Pos{}
	left := p.expression()
	switch symbol := p.token; symbol.text {
	case "~":
		return p.tilde(node, left)
	case "=", "+=", "-=", "*=", "/=", ".*=", "./=":
		requirePlace(left, symbol.text == "=")
		p.advance()
		s := &Assignment{Node: node, Left: left, Value: p.expression()}
		if symbol.text != "=" {
			op, _ := infixOperator(strings.TrimSuffix(symbol.text, "="))
			s.Operation = p.operation(symbol, op, left, s.Value)
		}
		return s
	}
	if call, ok := left.(*Call); ok && call.Operator == "" {
		return &CallStmt{Node: node, Call: call}
	}
	if p.arrow.source != nil {
		refuseArrow(p.arrow)
	}
	if name, ok := left.(*Name); ok && p.token.kind == wordToken && !isReserved(p.token.text) {
		fail(name.At, "%q is not a type\nThe types include int, real, vector[N], matrix[M, N] and array[N] real.", Abridge(name.Name))
	}
	p.expected(`an assignment or "~" after the expression`)
	return nil
}

func (p *parser) atArrow() bool {
	return p.at("<") && strings.HasPrefix(p.token.at.source.text[p.token.at.offset:], "<-")
}

func refuseArrow(at Pos) {
	fail(at, "assignment with <- was removed in Stan 2.33\nWrite = instead.\n%s", updateAdvice)
}

// requirePlace fails unless an expression can be on the left of an assignment.
func requirePlace(e Expr, unpacks bool) {
	switch e := e.(type) {
	case *Name:
		return
	case *Index:
		requirePlace(e.Base, false)
		return
	case *Field:
		requirePlace(e.Base, false)
		return
	case *Tuple:
		if unpacks {
			for _, element := range e.Elements {
				requirePlace(element, true)
			}
			return
		}
	}
	fail(e.Pos(), "this cannot be assigned to\nThe left side is a variable or a part of one or, with =, a tuple of those.")
}

func (p *parser) tilde(node Node, variate Expr) Stmt {
	p.advance()
	if p.token.kind != wordToken || isReserved(p.token.text) {
		p.expected(`the name of a distribution after "~"`)
	}
	name := p.advance()
	p.expect("(", "after the name of the distribution")
	args := append([]Expr{variate}, p.expressionsBefore(")")...)
	p.closing(")", "after an argument")
	s := &Tilde{Node: node, Density: &Call{Typed: p.above(name.at, args...), Name: name.text, Args: args}}
	if p.at("T") && p.peek(1).text == "[" {
		s.Truncation = p.truncation()
	}
	return s
}

func (p *parser) truncation() *Truncation {
	t := &Truncation{Node: Node{p.advance().at}}
	p.advance()
	if !p.at(",") {
		t.Lower = p.expression()
	}
	p.expect(",", "between the bounds of a truncation")
	if !p.at("]") {
		t.Upper = p.expression()
	}
	p.expect("]", "after the bounds of a truncation")
	return t
}
