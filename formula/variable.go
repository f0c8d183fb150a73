package formula

import (
	"cmp"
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
	"+": func(a, b float64) float64 { return a + b },
	"-": func(a, b float64) float64 { return a - b },
	"*": func(a, b float64) float64 { return a * b },
	"/": func(a, b float64) float64 { return a / b },
	"^": math.Pow,
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func (n *node) isFactor() bool {
	return n.calls("factor") || n.calls("as.factor") || n.calls("C") || n.calls("relevel")
}

// isTransparent reports whether n has the value of its one argument.
func (n *node) isTransparent() bool { return (n.is("(") || n.calls("I")) && len(n.args) == 1 }

// isText reports whether n gives words, whatever its columns hold.
func (n *node) isText() bool {
	switch {
	case n.isTransparent():
		return n.args[0].isText()
	case n.calls("ifelse"):
		return len(n.args) == 3 && slices.ContainsFunc(n.args[1:], (*node).isText)
	}
	return n.kind == quoted
}

// unfactored returns what factor and relevel are applied to.
func (n *node) unfactored() *node {
	for n.isFactor() && len(n.args) > 0 {
		n = n.args[0]
	}
	return n
}

// labelOf names a variable in results: by its text, without what only the parser needs.
func labelOf(n *node) string {
	if n = n.unfactored(); n.kind == name {
		return n.text
	}
	return n.String()
}

func checkVariable(n *node) error {
	switch {
	case n.isBasis():
		_, err := readBasis(n)
		return err
	case !n.isFactor():
		return checkValues(n)
	case n.calls("relevel"):
		_, err := reference(n)
		if err != nil {
			return err
		}
	case len(n.args) == 0 || len(n.args) > 2:
		return n.errorf(`%s takes a column and perhaps its levels, as in factor(size, levels = c("small", "large"))`, n.text)
	}
	if _, err := declaredLevels(n); err != nil {
		return err
	} else if n.args[0].isFactor() {
		return checkVariable(n.args[0])
	}
	return checkValues(n.args[0])
}

// reference returns the level that a call of relevel makes the baseline.
func reference(n *node) (string, error) {
	args, err := arguments(n, "x, ref")
	if err != nil {
		return "", err
	} else if args[0] != n.args[0] {
		return "", n.errorf(`relevel takes a column first, as in relevel(size, ref = "small")`)
	}
	return literal(args[1])
}

// literal returns a number or quoted text as a column's label would be.
func literal(n *node) (string, error) {
	value, ok := constant(n)
	switch {
	case n.kind == quoted, n.isTruthValue():
		return n.text, nil
	case ok:
		return strconv.FormatFloat(value, 'f', -1, 64), nil
	}
	return "", n.errorf("a level must be a number or in quotes")
}

// declaredLevels returns the levels that a call of factor lists, or nil.
func declaredLevels(n *node) (levels []string, err error) {
	if !n.declaresOrder() {
		return nil, nil
	}
	list := n.args[1]
	if list.is("=") && list.args[0].String() == "levels" {
		list = list.args[1]
	}
	if !list.calls("c") && !list.is(":") || len(list.args) == 0 {
		return nil, n.args[1].errorf(`expected the levels in order, as in levels = c("small", "large")`)
	}
	for _, arg := range elements(list) {
		level, err := literal(arg)
		if err != nil {
			return nil, err
		}
		if slices.Contains(levels, level) {
			return nil, arg.errorf("the level %q is listed twice", level)
		}
		levels = append(levels, level)
	}
	return levels, nil
}

func (n *node) declaresOrder() bool { return n.isFactor() && !n.calls("relevel") && len(n.args) > 1 }

// checkValues accepts expressions that give numbers or words.
func checkValues(nodes ...*node) error {
	for _, n := range nodes {
		var err error
		switch {
		case !n.isText():
			err = checkArithmetic(n)
		case n.calls("ifelse"):
			err = cmp.Or(checkArithmetic(n.args[0]), checkValues(n.args[1:]...))
		default:
			err = checkValues(n.args...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkArithmetic accepts expressions that give numbers.
func checkArithmetic(nodes ...*node) error {
	for _, n := range nodes {
		if err := checkOperation(n); err != nil {
			return err
		}
	}
	return nil
}

func checkOperation(n *node) error {
	_, known := functions[n.text]
	switch {
	case n.isFactor(), n.isBasis(), n.calls("offset"), n.calls("s"):
		return n.errorf("%s cannot be used inside arithmetic or another function", n.text)
	case n.is("%in%"):
		_, err := literals(n.args[1])
		return cmp.Or(checkValues(n.args[0]), err)
	case n.isComparison():
		return checkValues(n.args...)
	case n.calls("ifelse") && len(n.args) != 3:
		return n.errorf("ifelse takes a condition, a value where it holds, and a value where it does not")
	case n.calls("ifelse"), n.isLogical():
	case n.kind == call && !known:
		return n.errorf("there is no function %q; there are %s, ifelse, factor, relevel, offset, s, bs, ns and poly",
			n.text, listed(slices.Sorted(maps.Keys(functions))))
	case n.kind == call && len(n.args) != 1:
		return n.errorf("%s takes one argument, not %d", n.text, len(n.args))
	case n.is("="):
		return n.errorf("= cannot be used in arithmetic; to compare, write ==")
	case n.kind == quoted, n.kind == operator && !n.is("(") && arithmetic[n.text] == nil:
		return n.errorf("%s cannot be used in arithmetic", n.describe())
	}
	return checkArithmetic(n.args...)
}

// columnsIn returns the names of columns in the expressions.
func columnsIn(nodes ...*node) (names []*node) {
	for _, n := range nodes {
		switch {
		case n.kind == name:
			names = append(names, n)
		case n.isFactor(), n.isBasis():
			names = append(names, columnsIn(n.args[:min(1, len(n.args))]...)...)
		case n.is("="):
			names = append(names, columnsIn(n.args[1])...)
		default:
			names = append(names, columnsIn(n.args...)...)
		}
	}
	return names
}
