package formula

import (
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/table"
)

// Predictors returns the columns that the formula's terms use, apart from groupings and offsets.
func (q *Questions) Predictors() ([]string, error) {
	if err := q.check(Query{}); err != nil {
		return nil, err
	}
	population, _ := q.design.reduced(reduction{dropsGroup: everyGroup})
	return namesIn(population.formula.variables()...), nil
}

// An input is a fitted column, as effects vary it.
type input struct {
	*table.Column
	// levels are its categories with the baseline first, or nil if it is a quantity.
	levels  []string
	numbers []float64
}

// input finds one of the columns that a prediction reads.
func (q *Questions) input(name string) (x input, err error) {
	fitted, err := q.fitted()
	if err != nil {
		return x, err
	}
	name, err = findName(name, q.design.inputs(fitted.Table), "predictor")
	if err != nil {
		return x, err
	}
	x.Column, err = fitted.Table.Column(name)
	if err != nil {
		return x, err
	}
	found, _ := x.Categories()
	groups, quantity := false, false
	for _, n := range q.design.formula.variables() {
		if !slices.Contains(namesIn(n), name) {
			continue
		}
		if q.design.isGrouping(n) {
			groups = true
			continue
		}
		if levels := q.design.stored.Levels[n.String()]; isSubset(found, levels) {
			x.levels = levels
			return x, nil
		}
		quantity = true
	}
	x.numbers, err = x.Numbers()
	if err != nil || groups && !quantity {
		x.levels, x.numbers = found, nil
	}
	return x, nil
}

func isSubset(some, all []string) bool {
	return len(some) <= len(all) && !slices.ContainsFunc(some, func(s string) bool { return !slices.Contains(all, s) })
}

// isGrouping reports whether n is one of the variables that make groups.
func (d *Design) isGrouping(n *node) bool {
	for _, l := range d.formula.linears() {
		for _, g := range l.groups {
			if slices.ContainsFunc(g.by, func(v *variable) bool { return v.node == n }) {
				return true
			}
		}
	}
	return false
}

// discrete returns the categories, or the values of a quantity that takes only two, or else nil.
func (x input) discrete() *table.Column {
	if x.levels != nil {
		return table.Parse(x.Name(), x.levels)
	}
	low, high := floats.Min(x.numbers), floats.Max(x.numbers)
	if slices.ContainsFunc(x.numbers, func(v float64) bool { return v != low && v != high }) {
		return nil
	}
	return x.with(slices.Compact([]float64{low, high})...)
}

// with returns a column of the input's kind.
func (x input) with(values ...float64) *table.Column {
	if x.IsDate() {
		return table.Days(x.Name(), values)
	}
	if x.isPercentage() {
		cells := make([]string, len(values))
		for i, value := range values {
			cells[i] = percentage(value)
		}
		return table.Parse(x.Name(), cells)
	}
	return table.Numbers(x.Name(), values)
}

func (x input) isPercentage() bool { return x.HasWords() && x.IsNumeric() && !x.IsDate() }

func percentage(value float64) string { return strconv.FormatFloat(100*value, 'g', 15, 64) + "%" }

// typical returns the baseline or the mean, and says which value that is.
func (x input) typical() (*table.Column, string) {
	if x.levels != nil {
		return table.Parse(x.Name(), x.levels[:1]), fmt.Sprintf("%s = %s", x.Name(), x.levels[0])
	}
	mean := stat.Mean(x.numbers, nil)
	return x.with(mean), fmt.Sprintf("%s = %s", x.Name(), x.with(x.round(mean)).Text(0))
}

// round keeps four digits of a value, or as many as resolve a thousandth of the input's range.
func (x input) round(value float64) float64 {
	digits := 4
	for unit := floats.Max(x.numbers) - floats.Min(x.numbers); unit > 0 && unit < max(value, -value); unit *= 10 {
		digits++
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return rounded
}

// takeValues removes the input from a query's At, and returns what was there, or nil.
func (x input) takeValues(at map[string][]string) (*table.Column, error) {
	for given, cells := range at {
		if _, err := findName(given, []string{x.Name()}, ""); err == nil {
			delete(at, given)
			return parseValues(x.Name(), cells)
		}
	}
	return nil, nil
}
