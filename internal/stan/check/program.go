package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

// The limits of a program, beside those of package syntax. They keep the time to check it proportional to its size.
const (
	// MaxOverloads is the most functions of one name that a program defines.
	MaxOverloads = 256
	// MaxTupleFields is the most fields in a tuple, with those of the tuples in it.
	MaxTupleFields = 256
	// MaxArrayDims is the most dimensions of an array.
	MaxArrayDims = 32
)

// Program checks a parsed program, and sets the fields of its tree that are marked "checked".
// The error is the first mistake or unsupported feature, as a [*syntax.Error].
func Program(p *syntax.Program) (err error) {
	defer syntax.Recover(&err)
	c := &checker{
		functions: map[string][]*syntax.Function{},
		variables: map[string]*syntax.Variable{},
		readOnly:  map[*syntax.Variable]string{},
		resolved:  map[string]syntax.Callee{},
		knownData: map[syntax.Expr]bool{},
	}
	c.declareFunctions(p.Functions)
	for _, f := range p.Functions {
		c.functionBody(f)
	}
	c.slots = 0
	for c.block = syntax.Data; c.block <= syntax.GeneratedQuantities; c.block++ {
		body := p.Blocks[c.block]
		if c.block == syntax.Model {
			c.scoped(func() { c.statements(body) })
		} else {
			c.statements(body)
		}
	}
	p.Slots = c.slots
	return nil
}

// checker walks a program once. It stops at a mistake by a panic, which [Program] recovers.
type checker struct {
	// functions has the program's definitions, and resolved the overloads chosen so far, by name and argument types.
	functions map[string][]*syntax.Function
	resolved  map[string]syntax.Callee

	// variables are in scope. Stan has no shadowing, so one table serves. declared has them in order.
	variables map[string]*syntax.Variable
	declared  []*syntax.Variable
	// readOnly says what a variable is, if it is never assigned to.
	readOnly map[*syntax.Variable]string
	// knownData has the expressions that were found to be data.
	knownData map[syntax.Expr]bool
	// lastSized is the type of the last declaration, which the next may share.
	lastSized *syntax.SizedType

	block    syntax.Block
	function *syntax.Function
	// scopes and loops count those around the present statement.
	scopes, loops int
	slots         int
	// sizing is set within the sizes of a block's own variable.
	sizing bool
}

func fail(at syntax.Pos, format string, args ...any) { panic(mistake(at, format, args...)) }

// mistake returns an error in which no name or type is too long to read.
func mistake(at syntax.Pos, format string, args ...any) *syntax.Error {
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			args[i] = syntax.Abridge(arg)
		case types.Type:
			args[i] = syntax.Abridge(arg.String())
		}
	}
	return at.Errorf(format, args...)
}

// prose is text for a message that is not to be abridged.
type prose string

// refuse stops at a part of Stan that is left out.
func refuse(at syntax.Pos, name, reason string) {
	e := mistake(at, "%s is not supported: %s", name, prose(reason))
	e.Unsupported = name
	panic(e)
}

// scoped runs a check, and then forgets the variables that it declared.
func (c *checker) scoped(check func()) {
	outer := len(c.declared)
	c.scopes++
	check()
	c.scopes--
	for _, v := range c.declared[outer:] {
		delete(c.variables, v.Name)
	}
	c.declared = c.declared[:outer]
}

func (c *checker) declare(v *syntax.Variable) {
	if earlier := c.variables[v.Name]; earlier != nil {
		fail(v.At, "%s is already declared, on line %d", v.Name, earlier.At.Line())
	}
	if isUnnormalized(v.Name) {
		fail(v.At, "the name of a variable cannot end in _lupdf or _lupmf")
	}
	v.Block = c.block
	v.Global = c.scopes == 0
	v.Slot = c.slots
	c.slots++
	c.variables[v.Name] = v
	c.declared = append(c.declared, v)
}

// within reports whether the present function has a name with one of some suffixes.
func (c *checker) within(suffixes ...string) bool {
	return c.function != nil && hasSuffix(c.function.Name, suffixes...)
}

func hasSuffix(name string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// counted spells a number of things, as in "1 index" and "2 indexes".
func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
