package formula

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/table"
)

const interceptName = "Intercept"

// maxCells bounds the numbers in the columns that categories expand to: 2 GB.
const maxCells = 1 << 28

// column is one column of a design matrix, named after its coefficient.
type column struct {
	name, term string
	values     []float64 // nil for the intercept; it may be the table's own
	// emptyCell names levels of the term's factors that no row has together, if there are any.
	emptyCell string
}

// operand is a variable of a term. It has numbers, or the levels that get a column, or a basis.
type operand struct {
	*variable
	numbers []float64
	factor
	first int // 1 if the first level is the baseline
	basis [][]float64
}

func (o operand) width() int { return max(len(o.levels)-o.first, len(o.basis), 1) }

// matrix returns the columns that R's model.matrix gives with treatment contrasts.
// Names in reserved are kept for other parameters.
func (f frame) matrix(p predictor, reserved []string) ([]column, error) {
	var columns []column
	if p.hasIntercept() {
		columns = append(columns, column{name: interceptName, term: interceptName})
	}
	hasBaseline := p.hasIntercept()
	for i, t := range p.terms {
		operands, width := make([]operand, len(t)), 1
		for k, v := range t {
			o, err := f.operand(v, hasBaseline && hasMargin(p.terms[:i], t, v))
			if f.learning && v.kind == name && errors.Is(err, table.ErrNotNumber) {
				return nil, fmt.Errorf("%w; if the column holds categories, write factor(%v)", err, v.node)
			} else if err != nil {
				return nil, err
			}
			operands[k] = o
			hasBaseline = hasBaseline || o.levels != nil
			width = min(width*o.width(), maxTerms+1)
		}
		if total := len(columns) + width; total > maxTerms || width > 1 && total*f.Len() > maxCells {
			return nil, t[0].errorf("with %v there are more than %d coefficients, the most for %d rows; "+
				"for a column with many levels, use a group term such as (1 | %v)", t, min(maxTerms, maxCells/f.Len()), f.Len(), t[0].node)
		}
		label := t.String()
		if label == interceptName || slices.Contains(reserved, label) {
			label = quote(label, "`")
		}
		empty := emptyCell(operands)
		for j := range width {
			c := f.product(label, operands, j)
			if len(t) > 1 && !vec.AllFinite(c.values) {
				return nil, fmt.Errorf("the products in %s overflow; rescale its columns", c.name)
			}
			c.emptyCell = empty
			columns = append(columns, c)
		}
	}
	return columns, nil
}

// operand evaluates v. If it is contrasted, another term accounts for its first level.
func (f frame) operand(v *variable, contrasted bool) (o operand, err error) {
	o.variable = v
	switch {
	case v.isBasis():
		o.basis, err = f.basis(v.node)
	case v.isLogical() && !contrasted && (f.learning || f.isCategorical(v.node)):
		// A design that has no levels for a comparison takes it as a number.
		o.factor, err = f.falseAndTrue(v.node)
	case v.isLogical(), !f.isCategorical(v.node):
		o.numbers, err = f.numbers(v.node)
	default:
		if o.factor, err = f.factor(v.node); contrasted {
			o.first = 1
		}
	}
	return o, err
}

// emptyCell names levels of an interaction's factors that no row has together, or returns "".
func emptyCell(operands []operand) string {
	factors := slices.DeleteFunc(slices.Clone(operands), func(o operand) bool { return o.levels == nil })
	if len(factors) < 2 {
		return ""
	}
	filled, cells := map[int]bool{}, 1
	for _, o := range factors {
		cells *= len(o.levels)
	}
	for row := range factors[0].codes {
		cell := 0
		for _, o := range slices.Backward(factors) {
			cell = cell*len(o.levels) + o.codes[row]
		}
		filled[cell] = true
	}
	cell := 0
	for filled[cell] {
		cell++
	}
	if cell == cells {
		return ""
	}
	parts := make([]string, len(factors))
	for k, o := range factors {
		parts[k] = fmt.Sprintf("%s = %q", o.label, o.levels[cell%len(o.levels)])
		cell /= len(o.levels)
	}
	return strings.Join(parts, " with ")
}

// hasMargin reports whether t without v is empty or part of an earlier term. That
// term then accounts for v's first level.
func hasMargin(earlier []term, t term, v *variable) bool {
	return len(t) == 1 || slices.ContainsFunc(earlier, func(u term) bool {
		return !slices.ContainsFunc(t, func(w *variable) bool { return w != v && !slices.Contains(u, w) })
	})
}

// product returns column j of a term, in which the first operand's levels change fastest.
func (f frame) product(label string, operands []operand, j int) column {
	c := column{name: label, term: label, values: operands[0].numbers}
	if len(operands) == 1 && c.values != nil {
		return c
	}
	c.values = slices.Repeat([]float64{1}, f.Len())
	var levels []string
	for _, o := range operands {
		if o.basis != nil {
			floats.Mul(c.values, o.basis[j%o.width()])
			levels, j = append(levels, strconv.Itoa(j%o.width()+1)), j/o.width()
			continue
		} else if o.levels == nil {
			floats.Mul(c.values, o.numbers)
			continue
		}
		level := o.first + j%o.width()
		levels, j = append(levels, o.levels[level]), j/o.width()
		for row, code := range o.codes {
			if code != level {
				c.values[row] = 0
			}
		}
	}
	if len(levels) > 1 {
		for i, level := range levels {
			levels[i] = separable(level, ",")
		}
	}
	if len(levels) > 0 {
		c.name += "[" + strings.Join(levels, ",") + "]"
	}
	return c
}
