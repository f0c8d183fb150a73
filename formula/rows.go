package formula

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/model"
)

// rows holds the numbers of a regression.
type rows struct {
	count                     int
	responses, trials, offset []float64 // nil where there are none
	fixed                     []column
	groups                    []groupRows
}

type groupRows struct {
	groupTerm
	factor
	columns []column
}

// maxCorrelated bounds the coefficients of a correlated group term.
const maxCorrelated = 20

// predictors evaluates all of the formula that a prediction needs.
func (d *Design) predictors(f frame) (r rows, err error) {
	r.count = f.Len()
	if r.fixed, err = f.matrix(d.formula.fixed, d.family.reserved()); err != nil {
		return r, err
	}
	if r.offset, err = f.sum(d.formula.offsets...); err != nil {
		return r, err
	}
	for _, term := range d.formula.groups {
		if err := r.addGroup(f, term); err != nil {
			return r, err
		}
	}
	counted := d.formula.trialCounts()
	for _, n := range counted {
		if _, err := f.allowed(n, binomial); err != nil {
			return r, err
		}
	}
	r.trials, err = f.sum(counted...)
	return r, err
}

func (f frame) sum(nodes ...*node) (total []float64, err error) {
	for _, n := range nodes {
		values, err := f.numbers(n)
		if err != nil {
			return nil, err
		}
		if total != nil {
			values = floats.AddTo(make([]float64, len(total)), total, values)
		}
		total = values
	}
	return total, nil
}

func (r *rows) addGroup(f frame, term groupTerm) (err error) {
	g := groupRows{groupTerm: term}
	if g.factor, err = f.groups(term); err != nil {
		return err
	}
	if g.columns, err = f.matrix(term.predictor, nil); err != nil {
		return err
	}
	if g.correlated && len(g.columns) > maxCorrelated {
		return g.at.errorf("%d coefficients are too many to correlate; the most is %d, or use ||", len(g.columns), maxCorrelated)
	}
	total := len(g.columns)
	for _, other := range r.groups {
		total += len(other.columns)
		for _, c := range g.columns {
			if other.by.String() == g.by.String() && slices.ContainsFunc(other.columns, func(o column) bool { return o.name == c.name }) {
				return g.at.errorf("%s already varies by %v; a term such as (0 + x | g) has no intercept", c.name, g.by)
			}
		}
	}
	if total > maxTerms {
		return g.at.errorf("more than %d coefficients vary by group", maxTerms)
	}
	r.groups = append(r.groups, g)
	return nil
}

// allowed returns the values of n, if the family can give them.
func (f frame) allowed(n *node, fam *family) ([]float64, error) {
	values, err := f.numbers(n)
	if row := slices.IndexFunc(values, func(y float64) bool { return !fam.allows(y) }); row >= 0 {
		return nil, fmt.Errorf("%s: %s is %v, but the %s family needs %s", f.Where(row), labelOf(n), values[row], fam.name, fam.needs)
	}
	return values, err
}

// responses returns the left of the formula as numbers, with categories counted from 0.
func (d *Design) responses(f frame, trials []float64) ([]float64, error) {
	n := d.formula.response
	if d.family == ordinal || f.isCategorical(n) {
		return d.categoricalResponses(f)
	}
	values, err := f.allowed(n, d.family)
	if err != nil {
		return nil, err
	}
	for row, most := range trials {
		if values[row] > most {
			return nil, fmt.Errorf("%s: %s is %v, which is more than the %v trials", f.Where(row), labelOf(n), values[row], most)
		}
	}
	return values, nil
}

// maxRanks tells ordered categories from a measurement or a column of names.
const maxRanks = 200

func (d *Design) categoricalResponses(f frame) ([]float64, error) {
	n := d.formula.response
	if d.family != bernoulli && d.family != ordinal {
		return nil, n.errorf("%s holds categories, but the %s family needs numbers; "+
			"use bernoulli for two categories, or ordinal for ordered ones", labelOf(n), d.family.name)
	}
	if column, err := n.column(f.Table); n.kind == name && err == nil && column.IsNumeric() {
		if _, err := column.Numbers(); err != nil { // a stray word must not become a rank
			return nil, err
		}
	}
	y, err := f.factor(n)
	declared, _ := declaredLevels(n)
	switch {
	case err != nil:
		return nil, err
	case d.family == bernoulli && len(y.levels) > 2:
		return nil, n.errorf("bernoulli needs two categories, but %s has %d: %s", labelOf(n), len(y.levels), listed(y.levels))
	case len(y.levels) > maxRanks:
		return nil, n.errorf("ordinal takes up to %d categories, but %s has %d", maxRanks, labelOf(n), len(y.levels))
	case d.family == ordinal && declared == nil && areAlphabetical(y.levels):
		return nil, n.errorf(`the order of the categories %s is not known; list them from lowest to highest, `+
			`as in factor(%s, levels = c("low", "medium", "high"))`, listed(y.levels), spell(labelOf(n)))
	}
	return model.Floats(y.codes), nil
}

// areAlphabetical reports whether levels are words in the order that they have when none is given.
func areAlphabetical(levels []string) bool {
	_, err := strconv.ParseFloat(levels[len(levels)-1], 64)
	return err != nil && slices.IsSortedFunc(levels, func(a, b string) int {
		return strings.Compare(strings.ToLower(a), strings.ToLower(b))
	})
}
