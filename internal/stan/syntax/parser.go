package syntax

import (
	"fmt"
	"maps"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

// The limits of a program.
const (
	// MaxSize is the most bytes of source, with all that it includes.
	MaxSize = 4 << 20
	// MaxDepth is the greatest depth of the tree. Each enclosing statement, type or bracket
	// counts, and so does each operator in a chain and each `else if`.
	MaxDepth = 1000
	// MaxIncludes is the most #include directives that are followed.
	MaxIncludes = 1000
	// MaxIncludeDepth is the longest chain of files that include one another.
	MaxIncludeDepth = 16
)

// Parse reads a program. The name is for messages. An #include looks in the given folders,
// in order, and nowhere else. A mistake is an [*Error].
func Parse(name, text string, includeDirs []string) (*Program, error) {
	return parse(name, text, includeDirs, nil)
}

// ParseAgain is like [Parse], but takes includes from an earlier program's [Program.Included], and reads no file.
func ParseAgain(name, text string, included map[string]File) (*Program, error) {
	return parse(name, text, nil, included)
}

func parse(name, text string, dirs []string, included map[string]File) (program *Program, err error) {
	if len(text) > MaxSize {
		return nil, &Error{File: name, Message: fmt.Sprintf("%s is over the limit of %d bytes for a program", name, MaxSize)}
	}
	defer Recover(&err)
	var p parser
	p.here = Pos{source: &source{name: name, text: strings.TrimPrefix(text, byteOrderMark)}}
	p.dirs = dirs
	p.files = map[string]File{}
	maps.Copy(p.files, included)
	p.size = len(text)
	p.advance()
	program = p.program()
	program.Included = p.files
	return program, nil
}

// Recover turns a panic with an [*Error] into that error. Defer it.
func Recover(err *error) {
	switch stop := recover().(type) { //nolint:revive // its callers defer it
	case nil:
	case *Error:
		*err = stop
	default:
		panic(stop)
	}
}

// parser descends recursively, with one token in hand.
type parser struct {
	lexer
	previous, token token
	// ahead has the tokens after the one in hand that have been looked at.
	ahead []token
	depth int
	// arrow is the first `<-` of the present statement, which was once an assignment.
	arrow Pos
}

// advance returns the token in hand, and takes the next.
func (p *parser) advance() token {
	p.previous = p.token
	if len(p.ahead) == 0 {
		p.token = p.scan()
	} else {
		p.token, p.ahead = p.ahead[0], p.ahead[1:]
	}
	return p.previous
}

// peek returns the token so many places after the one in hand.
func (p *parser) peek(places int) token {
	for len(p.ahead) < places {
		p.ahead = append(p.ahead, p.scan())
	}
	return p.ahead[places-1]
}

// at reports whether the token in hand is a given symbol or word.
func (p *parser) at(text string) bool { return p.token.text == text }

func (p *parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.advance()
	}
	return found
}

// expect passes a symbol or word. The context, such as "after the condition", is for the message.
func (p *parser) expect(text, context string) {
	if !p.accept(text) {
		p.expected(fmt.Sprintf("%q %s", text, context))
	}
}

func (p *parser) expected(what string) {
	at := p.token.at
	if p.token.kind == endToken && p.previous.at.source != nil {
		at = p.previous.end()
	}
	fail(at, "expected %s, found %s", what, p.token)
}

// semicolon ends a statement. One that is missing is shown where it belongs, and not on the next line.
func (p *parser) semicolon(context string) {
	if !p.accept(";") {
		fail(p.previous.end(), "expected \";\" %s, found %s", context, p.token)
	}
}

// closing passes the bracket that ends a list.
func (p *parser) closing(bracket, context string) {
	if !p.accept(bracket) {
		p.expected(fmt.Sprintf("\",\" or %q %s", bracket, context))
	}
}

// braces reads items up to the brace that matches the one in hand.
func (p *parser) braces(context string, item func()) {
	open := p.token.at
	p.expect("{", context)
	for !p.accept("}") {
		if p.token.kind == endToken {
			fail(open, "this \"{\" is not closed")
		}
		item()
	}
}

func (p *parser) descend() {
	p.depth++
	p.limitDepth(p.token.at, 0)
}

func (p *parser) ascend() { p.depth-- }

func (p *parser) limitDepth(at Pos, below int) {
	if p.depth+below > MaxDepth {
		fail(at, "the program is nested more than %d deep, which is the limit\n"+
			"Each operator in a chain counts as a level. Split the expression or statement into several.", MaxDepth)
	}
}

// spelling returns the source from a place to the end of the last token, on one line, for advice.
func (p *parser) spelling(from Pos) string {
	to := p.previous.end()
	if from.source != to.source || from.offset > to.offset {
		return "..."
	}
	printable := func(r rune) rune {
		if r < ' ' || r > '~' {
			return ' '
		}
		return r
	}
	return Abridge(strings.Join(strings.Fields(strings.Map(printable, from.source.text[from.offset:to.offset])), " "))
}

func (p *parser) program() *Program {
	program := &Program{}
	for next := Functions; p.token.kind != endToken; {
		at := p.token.at
		block := p.blockName()
		if block == next-1 {
			fail(at, "the program has a second %s block", block)
		}
		if block < next {
			fail(at, "the %s block must come before the %s block\nThe order is: %s.", block, next-1, strings.Join(blockNames[:], ", "))
		}
		next = block + 1
		body := &program.Blocks[block]
		p.braces("after the name of the block", func() {
			switch block {
			case Functions:
				program.Functions = append(program.Functions, p.function())
			case Data, Parameters:
				*body = p.bareDeclarations(*body, block)
			default:
				*body = p.item(*body, block != Model)
			}
		})
	}
	program.Text = p.wholeText()
	return program
}

func (p *parser) blockName() Block {
	switch {
	case p.accept("functions"):
		return Functions
	case p.accept("data"):
		return Data
	case p.accept("parameters"):
		return Parameters
	case p.accept("model"):
		return Model
	case p.accept("generated"):
		p.expect("quantities", `after "generated"`)
		return GeneratedQuantities
	case p.accept("transformed"):
		if p.accept("data") {
			return TransformedData
		}
		if !p.accept("parameters") {
			p.expected(`"data" or "parameters" after "transformed"`)
		}
		return TransformedParameters
	}
	fail(p.token.at, "expected a block, found %s\nThe blocks are: %s.", p.token, strings.Join(blockNames[:], ", "))
	return 0
}

func (p *parser) function() *Function {
	f := &Function{}
	if !p.accept("void") {
		f.Result = p.unsizedType("the type that a function returns")
	}
	f.At, f.Name = p.newName("function")
	p.expect("(", "after the name of a function")
	for more := !p.at(")"); more; more = p.accept(",") {
		param := &Variable{DataOnly: p.accept("data")}
		param.Type = p.unsizedType("the type of an argument")
		param.At, param.Name = p.newName("argument")
		f.Params = append(f.Params, param)
	}
	p.closing(")", "after an argument")
	if !p.accept(";") {
		if !p.at("{") {
			p.expected(`"{" or ";" after the arguments`)
		}
		f.Body = p.scope(Node{p.token.at})
	}
	return f
}

// newName reads the name that a declaration gives to a variable, function or argument.
func (p *parser) newName(what string) (Pos, string) {
	if p.token.kind != wordToken {
		p.expected("the name of the " + what)
	}
	if isReserved(p.token.text) {
		fail(p.token.at, "%s is a reserved word, and cannot name the %s", p.token, what)
	}
	if strings.HasSuffix(p.token.text, "__") {
		fail(p.token.at, "a name cannot end in two underscores")
	}
	t := p.advance()
	return t.at, t.text
}

func isReserved(word string) bool {
	switch word {
	case "functions", "data", "parameters", "model", "transformed", "generated", "quantities",
		"if", "else", "while", "for", "in", "break", "continue", "return", "profile", "print", "reject", "fatal_error",
		"target", "jacobian", "void", "array", "tuple", "lower", "upper", "offset", "multiplier",
		"repeat", "until", "then", "true", "false", "struct", "typedef", "export", "auto", "extern", "var", "static":
		return true
	}
	return typeWords[word].kind != types.Void
}
