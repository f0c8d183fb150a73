package formula

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/table"
)

var comparisons = map[string]func(a, b float64) bool{
	"<":  func(a, b float64) bool { return a < b },
	"<=": func(a, b float64) bool { return a <= b },
	">":  func(a, b float64) bool { return a > b },
	">=": func(a, b float64) bool { return a >= b },
	"==": func(a, b float64) bool { return a == b },
	"!=": func(a, b float64) bool { return a != b },
}

var truthLabels = []string{"FALSE", "TRUE"}

func (n *node) isComparison() bool { return n.kind == operator && comparisons[n.text] != nil }

func (n *node) isTruthValue() bool { return n.kind == number && slices.Contains(truthLabels, n.text) }

// isLogical reports whether n is true or false in each row.
func (n *node) isLogical() bool {
	if n.isTransparent() {
		return n.args[0].isLogical()
	}
	return n.isComparison() || n.is("&", "&&", "|", "||", "!", "%in%")
}

// holdsText reports whether n gives words in these rows.
func (f frame) holdsText(n *node) bool {
	switch {
	case n.kind == name:
		column, err := n.column(f.Table)
		return err == nil && !column.IsNumeric()
	case n.isTransparent():
		return f.holdsText(n.args[0])
	case n.calls("ifelse"):
		return slices.ContainsFunc(n.args[1:], f.holdsText)
	}
	return n.kind == quoted
}

// cells returns the values of n, be they words or numbers.
func (f frame) cells(n *node) (*table.Column, error) {
	switch {
	case n.kind == name:
		return n.column(f.Table)
	case n.isTransparent():
		return f.cells(n.args[0])
	case n.calls("ifelse") && f.holdsText(n):
		labels, err := choose(f, n, frame.labels)
		if row := slices.Index(labels, ""); row >= 0 {
			return nil, fmt.Errorf("%s: %v is empty", f.Where(row), n)
		}
		return table.Strings("", labels), err
	case n.kind == quoted && n.text == "":
		return nil, n.errorf("the text is empty")
	case n.kind == quoted:
		return table.Strings("", slices.Repeat([]string{n.text}, f.Len())), nil
	}
	values, err := f.numbers(n)
	return table.Numbers("", values), err
}

// labels returns the values of n as text.
func (f frame) labels(n *node) ([]string, error) {
	column, err := f.cells(n)
	if err != nil {
		return nil, err
	}
	labels := make([]string, f.Len())
	for row := range labels {
		labels[row] = column.Text(row)
	}
	return labels, nil
}

// choose evaluates ifelse. A branch may fail in the rows that do not take it, as log(x) does at 0.
func choose[T any](f frame, n *node, evaluate func(frame, *node) ([]T, error)) ([]T, error) {
	holds, err := f.truths(n.args[0])
	if err != nil {
		return nil, err
	}
	chosen := make([]T, f.Len())
	for i, branch := range n.args[1:] {
		taking := f.only(func(row int) bool { return holds[row] == float64(1-i) })
		values, err := evaluate(taking, branch)
		if err != nil {
			return nil, err
		}
		for row, value := range values {
			if taking.uses(row) {
				chosen[row] = value
			}
		}
	}
	return chosen, nil
}

// truths returns 1 in the rows where n holds, and 0 in the others.
func (f frame) truths(n *node) ([]float64, error) {
	switch {
	case n.isTransparent():
		return f.truths(n.args[0])
	case n.is("%in%"):
		return f.among(n.args[0], n.args[1])
	case n.isComparison():
		return f.compare(n)
	case n.is("!"):
		holds, err := f.truths(n.args[0])
		return f.each(err, func(row int) bool { return holds[row] == 0 })
	case n.isLogical():
		return f.connect(n)
	case f.holdsText(n):
		return f.truthWords(n)
	}
	values, err := f.numbers(n)
	return f.each(err, func(row int) bool { return values[row] != 0 })
}

// each returns an indicator of the rows, unless there has been an error.
func (f frame) each(err error, holds func(row int) bool) ([]float64, error) {
	if err != nil {
		return nil, err
	}
	values := make([]float64, f.Len())
	for row := range values {
		values[row] = indicator(holds(row))
	}
	return values, nil
}

// connect evaluates & or |. The right side matters only where the left does not decide.
func (f frame) connect(n *node) ([]float64, error) {
	left, err := f.truths(n.args[0])
	if err != nil {
		return nil, err
	}
	decisive := indicator(n.is("|", "||"))
	right, err := f.only(func(row int) bool { return left[row] != decisive }).truths(n.args[1])
	return f.each(err, func(row int) bool {
		return left[row] == decisive && decisive == 1 || left[row] != decisive && right[row] == 1
	})
}

// truthWords reads a column of TRUE and FALSE.
func (f frame) truthWords(n *node) ([]float64, error) {
	labels, err := f.labels(n)
	for row, label := range labels {
		if !slices.Contains(truthLabels, strings.ToUpper(label)) {
			return nil, fmt.Errorf("%s: %s is %q, which is neither TRUE nor FALSE; compare it, as in %v == %[3]q", f.Where(row), labelOf(n), label, n)
		}
	}
	return f.each(err, func(row int) bool { return strings.EqualFold(labels[row], truthLabels[1]) })
}

func (f frame) compare(n *node) ([]float64, error) {
	left, right := n.args[0], n.args[1]
	holds, evaluate := comparisons[n.text], f.numbers
	switch {
	case left.isTruthValue() && f.holdsText(right), right.isTruthValue() && f.holdsText(left):
		evaluate = f.truths
	case f.readsAsNumbers(n, left, right), f.readsAsNumbers(n, right, left):
	case !left.isText() && !right.isText() && (!f.holdsText(left) || !f.holdsText(right)):
	case !n.is("==", "!="):
		return nil, n.errorf("words have no order; compare them by ==, != or %%in%%")
	default:
		return f.compareLabels(n)
	}
	x, errOfLeft := evaluate(left)
	y, errOfRight := evaluate(right)
	return f.each(cmp.Or(errOfLeft, errOfRight), func(row int) bool { return holds(x[row], y[row]) })
}

// readsAsNumbers reports whether a comparison takes quoted text as a table would, as in day > "2024-01-31".
func (f frame) readsAsNumbers(comparison, side, text *node) bool {
	if text.kind != quoted || f.holdsText(side) {
		return false
	}
	cell := table.Parse("", []string{text.text})
	return cell.IsDate() || cell.IsNumeric() && !comparison.is("==", "!=")
}

func (f frame) compareLabels(n *node) ([]float64, error) {
	left, right := n.args[0], n.args[1]
	if left.kind == quoted {
		left, right = right, left
	}
	if right.kind == quoted {
		equal, err := f.among(left, right)
		return f.each(err, func(row int) bool { return (equal[row] == 1) == n.is("==") })
	}
	x, errOfLeft := f.labels(left)
	y, errOfRight := f.labels(right)
	return f.each(cmp.Or(errOfLeft, errOfRight), func(row int) bool { return (x[row] == y[row]) == n.is("==") })
}

// among marks the rows in which n is one of a list. A word that the first data lack is a slip.
func (f frame) among(n, list *node) ([]float64, error) {
	column, err := f.cells(n)
	if err != nil {
		return nil, err
	}
	levels, codes := column.Categories()
	wanted, _ := literals(list) // the parser has checked them
	isWanted := make([]bool, len(levels)+1)
	for i, element := range elements(list) {
		at := slices.IndexFunc(levels, func(level string) bool { return element.isLabel(wanted[i], level) })
		if at >= 0 {
			isWanted[at+1] = true
		} else if f.learning && element.kind == quoted {
			return nil, element.errorf("%s is never %q%s", labelOf(n), wanted[i], display.Suggest(wanted[i], levels))
		}
	}
	return f.each(nil, func(row int) bool { return isWanted[codes[row]+1] })
}

// isLabel reports whether a literal with the given text stands for a level. A number may be spelt in any way.
func (n *node) isLabel(text, level string) bool {
	value, isNumber := constant(n)
	if !isNumber || level == text {
		return level == text
	}
	parsed, err := strconv.ParseFloat(level, 64)
	return err == nil && parsed == value
}

func literals(list *node) (labels []string, err error) {
	for _, element := range elements(list) {
		label, err := literal(element)
		if err != nil {
			return nil, err
		}
		labels = append(labels, label)
	}
	return labels, nil
}

// falseAndTrue takes a condition as two categories, as R does.
func (f frame) falseAndTrue(n *node) (factor, error) {
	holds, err := f.truths(n)
	x := factor{levels: truthLabels, codes: make([]int, len(holds))}
	for row, value := range holds {
		x.codes[row] = int(value)
	}
	if f.learning {
		f.memory.Levels[n.String()] = truthLabels
	}
	return x, err
}
