package formula

import (
	"maps"
	"math"
	"slices"
	"strconv"
)

// functions apply to each row. The functions scale and center see the whole column.
var functions = map[string]func(float64) float64{
	"log": math.Log, "log2": math.Log2, "log10": math.Log10, "log1p": math.Log1p,
	"exp": math.Exp, "sqrt": math.Sqrt, "abs": math.Abs, "sin": math.Sin, "cos": math.Cos,
	"I": nil, "scale": nil, "center": nil,
}

var arithmetic = map[string]func(a, b float64) float64{
	"+":  func(a, b float64) float64 { return a + b },
	"-":  func(a, b float64) float64 { return a - b },
	"*":  func(a, b float64) float64 { return a * b },
	"/":  func(a, b float64) float64 { return a / b },
	"^":  math.Pow,
	"<":  func(a, b float64) float64 { return indicator(a < b) },
	"<=": func(a, b float64) float64 { return indicator(a <= b) },
	">":  func(a, b float64) float64 { return indicator(a > b) },
	">=": func(a, b float64) float64 { return indicator(a >= b) },
	"==": func(a, b float64) float64 { return indicator(a == b) },
	"!=": func(a, b float64) float64 { return indicator(a != b) },
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func (n *node) isFactor() bool { return n.calls("factor") || n.calls("as.factor") || n.calls("C") }

// labelOf names a variable in results: by its text, without what only the parser needs.
func labelOf(n *node) string {
	if n.isFactor() && len(n.args) > 0 {
		n = n.args[0]
	}
	if n.kind == name {
		return n.text
	}
	return n.String()
}

func checkVariable(n *node) error {
	if !n.isFactor() {
		return checkArithmetic(n)
	}
	if len(n.args) == 0 || len(n.args) > 2 || n.args[0].kind != name {
		return n.errorf(`%s takes a column and perhaps its levels, as in factor(size, levels = c("small", "large"))`, n.text)
	}
	_, err := declaredLevels(n)
	return err
}

// declaredLevels returns the levels that a call of factor lists, or nil.
func declaredLevels(n *node) (levels []string, err error) {
	if !n.isFactor() || len(n.args) < 2 {
		return nil, nil
	}
	list := n.args[1]
	if list.is("=") && list.args[0].String() == "levels" {
		list = list.args[1]
	}
	if !list.calls("c") || len(list.args) == 0 {
		return nil, n.args[1].errorf(`expected the levels in order, as in levels = c("small", "large")`)
	}
	for _, arg := range list.args {
		level := arg.text
		if value, ok := constant(arg); ok {
			level = strconv.FormatFloat(value, 'f', -1, 64)
		} else if arg.kind != quoted {
			return nil, arg.errorf("a level must be a number or in quotes")
		}
		if slices.Contains(levels, level) {
			return nil, arg.errorf("the level %q is listed twice", level)
		}
		levels = append(levels, level)
	}
	return levels, nil
}

// constant returns the value of a number that may have a sign.
func constant(n *node) (value float64, ok bool) {
	if n.is("+", "-") && len(n.args) == 1 {
		value, ok = constant(n.args[0])
		return arithmetic[n.text](0, value), ok
	}
	if n.kind == name && n.text == "Inf" {
		return math.Inf(1), true
	}
	return n.value, n.kind == number
}

func checkArithmetic(nodes ...*node) error {
	for _, n := range nodes {
		_, known := functions[n.text]
		switch {
		case n.isFactor(), n.calls("offset"):
			return n.errorf("%s cannot be used inside arithmetic or another function", n.text)
		case n.kind == call && !known:
			return n.errorf("there is no function %q; there are %s, factor and offset", n.text, listed(slices.Sorted(maps.Keys(functions))))
		case n.kind == call && len(n.args) != 1:
			return n.errorf("%s takes one argument, not %d", n.text, len(n.args))
		case n.kind == quoted, n.kind == operator && !n.is("(") && arithmetic[n.text] == nil:
			return n.errorf("%s cannot be used in arithmetic", n.describe())
		}
		if err := checkArithmetic(n.args...); err != nil {
			return err
		}
	}
	return nil
}

// columnsIn returns the names of columns in the expressions.
func columnsIn(nodes ...*node) (names []*node) {
	for _, n := range nodes {
		switch {
		case n.kind == name:
			names = append(names, n)
		case n.isFactor():
			names = append(names, columnsIn(n.args[:min(1, len(n.args))]...)...)
		default:
			names = append(names, columnsIn(n.args...)...)
		}
	}
	return names
}
