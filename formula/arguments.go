package formula

import (
	"math"
	"slices"
	"strings"
)

// arguments puts those of a call, given by position or by name, in the order of params, which
// are separated by ", ". One that ends in ? may be left out, and is then nil.
func arguments(n *node, params string) ([]*node, error) {
	declared := strings.Fields(strings.ReplaceAll(params, ",", ""))
	params = strings.ReplaceAll(params, "?", "")
	names := strings.Fields(strings.ReplaceAll(params, ",", ""))
	miscounted := n.errorf("expected %s(%s), but the number of arguments is %d", n.text, params, len(n.args))
	if len(n.args) > len(names) {
		return nil, miscounted
	}
	args := make([]*node, len(names))
	for i, arg := range n.args {
		value := arg
		if arg.is("=") {
			i, arg, value = slices.Index(names, arg.args[0].String()), arg.args[0], arg.args[1]
		}
		if i < 0 || args[i] != nil {
			return nil, arg.errorf("expected each argument of %s(%s) once, and no other", n.text, params)
		}
		args[i] = value
	}
	for i, arg := range args {
		if arg == nil && !strings.HasSuffix(declared[i], "?") {
			return nil, miscounted
		}
	}
	return args, nil
}

// constant returns the value of a number, or of arithmetic on numbers.
func constant(n *node) (value float64, ok bool) {
	if n.is("(") {
		return constant(n.args[0])
	}
	if !n.is("+", "-", "*", "/", "^") {
		return n.value, n.kind == number
	}
	left, ok := 0.0, true
	if len(n.args) == 2 {
		left, ok = constant(n.args[0])
	}
	right, isRightConstant := constant(n.args[len(n.args)-1])
	return arithmetic[n.text](left, right), ok && isRightConstant
}

// flag reads TRUE or FALSE, which is the default.
func flag(n *node) (bool, error) {
	switch {
	case n == nil, n.kind == number && n.value == 0, n.kind == name && n.text == "F":
		return false, nil
	case n.kind == number && n.value == 1, n.kind == name && n.text == "T":
		return true, nil
	}
	return false, n.errorf("expected TRUE or FALSE")
}

// wholeNumber reads one within a range, or returns the default if n is nil.
func wholeNumber(n *node, what string, otherwise, least, most int) (int, error) {
	if n == nil {
		return otherwise, nil
	}
	value, ok := constant(n)
	if !ok || value != math.Floor(value) || value < float64(least) || value > float64(most) {
		return 0, n.errorf("%s must be a whole number from %d to %d", what, least, most)
	}
	return int(value), nil
}

// elements returns those of c(…) or of a range such as 1:3, and otherwise n alone.
func elements(n *node) []*node {
	if n.calls("c") {
		return n.args
	}
	if !n.is(":") {
		return []*node{n}
	}
	from, isFromConstant := constant(n.args[0])
	to, isToConstant := constant(n.args[1])
	if !isFromConstant || !isToConstant || !(0 <= to-from && to-from < maxLength) {
		return []*node{n}
	}
	steps := make([]*node, int(to-from)+1)
	for i := range steps {
		steps[i] = &node{token: token{place: n.place, kind: number, value: from + float64(i)}}
	}
	return steps
}

// unlessInfinite returns nil for a bound that leaves its side open.
func unlessInfinite(bound *node, side int) *node {
	if bound == nil {
		return nil
	}
	if value, ok := constant(bound); ok && math.IsInf(value, side) {
		return nil
	}
	return bound
}
