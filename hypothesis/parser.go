package hypothesis

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const (
	maxLength  = 20_000
	maxNesting = 64
)

// A parser turns text into a value by precedence climbing. It has no tokens, since only the
// variables can say where a name such as sd(x|store) or I(x > 0)[TRUE] ends.
type parser struct {
	text      string
	at        int // in bytes
	depth     int
	draws     trace.Draws
	variables []trace.Variable
}

func (p *parser) errorAt(at int, err error) error {
	return fmt.Errorf("character %d of %q: %w", utf8.RuneCountInString(p.text[:at])+1, p.text, err)
}

// rest passes over spaces, and returns what is still to be read.
func (p *parser) rest() string {
	rest := strings.TrimLeftFunc(p.text[p.at:], unicode.IsSpace)
	p.at = len(p.text) - len(rest)
	return rest
}

func (p *parser) accept(symbol string) bool {
	found := strings.HasPrefix(p.rest(), symbol)
	if found {
		p.at += len(symbol)
	}
	return found
}

func (p *parser) expected(what string) error {
	found := "the end"
	if rest := p.rest(); rest != "" {
		found = strconv.Quote(rest)
	}
	return p.errorAt(p.at, fmt.Errorf("expected %s, but found %s", what, found))
}

// hypothesis reads the whole text.
func (p *parser) hypothesis() (value, error) {
	v, err := p.expression(either)
	if at := p.at; err == nil && p.accept("=") {
		var right value
		right, err = p.expression(adding)
		if err == nil {
			v, err = p.combine(at, operator{"=", adding, subtract}, v, right)
		}
	}
	if err == nil && p.rest() != "" {
		err = p.expected("an operator")
	}
	return v, err
}

// expression reads operands joined by operators of at least the given precedence.
func (p *parser) expression(least int) (value, error) {
	if p.depth == maxNesting {
		return value{}, p.errorAt(p.at, fmt.Errorf("this is nested more than %d deep", maxNesting))
	}
	p.depth++
	defer func() { p.depth-- }()
	left, err := p.operand()
	var middle *value // the b of a < b, for a < b < c
	for err == nil {
		k := slices.IndexFunc(operators, func(op operator) bool { return strings.HasPrefix(p.rest(), op.symbol) })
		if k < 0 || operators[k].precedence < least {
			break
		}
		op, at := operators[k], p.at
		p.at += len(op.symbol)
		right, errRight := p.expression(min(op.precedence+1, raising))
		switch {
		case errRight != nil:
			return right, errRight
		case op.precedence == comparing && middle != nil:
			var next value
			next, err = p.combine(at, op, *middle, right)
			if err == nil {
				left, err = p.combine(at, operator{"&", both, math.Min}, left, next)
			}
		default:
			left, err = p.combine(at, op, left, right)
		}
		middle = nil
		if op.precedence == comparing {
			middle = &right
		}
	}
	return left, err
}

func (p *parser) combine(at int, op operator, left, right value) (value, error) {
	if err := checkPaired(left, right); err != nil {
		return value{}, p.errorAt(at, err)
	}
	if op.precedence < comparing && (!left.isTruth || !right.isTruth) {
		return value{}, p.errorAt(at, fmt.Errorf("%s joins comparisons, as in a > 0 %[1]s b > 0; if it is part of a name, there is no such variable%s",
			op.symbol, display.Suggest(p.text, p.names())))
	}
	v := pairwise(op.apply, left, right)
	v.isTruth = op.precedence <= comparing
	if op.precedence == comparing {
		v.difference = new(pairwise(subtract, left, right))
	}
	return v, nil
}

var (
	number = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)
	word   = regexp.MustCompile(`^[\pL_][\pL\pM\pN_.]*`)
)

func (p *parser) operand() (value, error) {
	rest, at := p.rest(), p.at
	digits := number.FindString(rest)
	if v, length, err := p.variable(rest); length > len(digits) && !strings.HasPrefix(rest[length:], "(") {
		p.at += length
		return v, p.wrap(at, err)
	}
	switch {
	case digits != "":
		p.at += len(digits)
		n, err := strconv.ParseFloat(digits, 64)
		return constant(n, p.draws.Len()), p.wrap(at, err)
	case p.accept("-"):
		v, err := p.expression(raising)
		return apply(func(x float64) float64 { return -x }, v), err
	case p.accept("+"):
		return p.expression(raising)
	case p.accept("!"):
		return p.negation(at)
	case p.accept("`"):
		return p.backquoted(at)
	case p.accept("("):
		v, err := p.expression(either)
		if err == nil && !p.accept(")") {
			err = p.expected("a closing bracket")
		}
		return v, err
	case word.MatchString(rest):
		return p.call(word.FindString(rest))
	}
	return value{}, p.expected("a name or a number")
}

func (p *parser) wrap(at int, err error) error {
	if err == nil {
		return nil
	}
	return p.errorAt(at, err)
}

func (p *parser) negation(at int) (value, error) {
	v, err := p.expression(comparing)
	if err == nil && !v.isTruth {
		err = p.errorAt(at, errors.New("! negates a comparison, as in !(a > 0)"))
	}
	v = apply(func(truth float64) float64 { return 1 - truth }, v)
	v.isTruth = true
	return v, err
}

func (p *parser) backquoted(at int) (value, error) {
	name, _, closed := strings.Cut(p.text[p.at:], "`")
	if !closed {
		return value{}, p.errorAt(at, errors.New("this ` is never closed"))
	}
	p.at += len(name) + 1
	v, length, err := p.variable(name)
	if err == nil && (length == 0 || length < len(name)) {
		err = p.unknown(name)
	}
	return v, p.wrap(at, err)
}

func (p *parser) call(name string) (value, error) {
	at := p.at
	p.at += len(name)
	function, reduction := functions[name], reductions[name]
	if !p.accept("(") {
		return value{}, p.errorAt(at, p.unknown(intendedName(p.text[at:])))
	}
	if function == nil && reduction == nil {
		known := slices.Concat(slices.Sorted(maps.Keys(functions)), slices.Sorted(maps.Keys(reductions)))
		return value{}, p.errorAt(at, fmt.Errorf("%w; the functions are %s", p.unknown(intendedName(p.text[at:])), strings.Join(known, ", ")))
	}
	var args []value
	for more := true; more; more = reduction != nil && p.accept(",") {
		arg, err := p.expression(either)
		if err != nil {
			return arg, err
		}
		args = append(args, arg)
	}
	switch {
	case !p.accept(")"):
		return value{}, p.expected("a closing bracket")
	case function != nil:
		return apply(function, args[0]), nil
	case len(args) == 1 && len(args[0].dims) == 0:
		return value{}, p.errorAt(at, fmt.Errorf("%s is taken at each draw, so it needs an array or several arguments", name))
	}
	return reduce(reduction, args, p.draws.Len()), nil
}
