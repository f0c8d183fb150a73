package formula

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// rows holds the numbers of a regression. A slice is nil where there are none.
type rows struct {
	count             int
	responses, trials []float64
	weights, se       []float64
	// censoring holds a code for each row, and intervalEnds the upper ends of intervals.
	censoring, intervalEnds []float64
	// lower and upper truncate the responses.
	lower, upper []float64
	// The embedded linear predictor is the mean's.
	linearRows
	others []linearRows
}

// linearRows holds the numbers of one linear predictor.
type linearRows struct {
	// parameter is that of the family, or "" for the mean. The names of its coefficients start with prefix.
	parameter, prefix string
	offset            []float64
	fixed             []column
	groups            []groupRows
	smooths           []smoothRows
}

type groupRows struct {
	groupTerm
	factor
	columns []column
}

// maxCorrelated bounds the coefficients of a correlated group term.
const maxCorrelated = 20

// predictors evaluates all of the formula that a prediction needs.
func (d *Design) predictors(f frame, observed bool) (r rows, err error) {
	r.count = f.Len()
	if r.linearRows, err = f.linear(d.formula.linear, d.family.reserved()); err != nil {
		return r, err
	}
	for _, l := range d.formula.others {
		other, err := f.linear(l, nil)
		if err != nil {
			return r, err
		}
		other.parameter = l.parameter.text
		r.others = append(r.others, other.prefixed(other.parameter+"_"))
	}
	if r.trials, err = d.trials(f); err != nil {
		return r, err
	}
	if r.se, err = d.standardErrors(f, observed); err != nil {
		return r, err
	}
	r.lower, r.upper, err = d.bounds(f)
	return r, err
}

func (d *Design) trials(f frame) ([]float64, error) {
	if d.family != binomial {
		return nil, nil
	} else if d.formula.trials != nil {
		return f.allowed(d.formula.trials, binomial)
	}
	total := make([]float64, f.Len())
	for _, s := range d.formula.trialCounts() {
		values, err := f.numbers(s.node)
		if err != nil {
			return nil, err
		}
		floats.AddScaled(total, s.sign, values)
	}
	if row := slices.IndexFunc(total, func(n float64) bool { return !isCount(n) }); row >= 0 {
		return nil, fmt.Errorf("%s: there are %v trials, but %s", f.Where(row), total[row], binomial.need())
	}
	return total, nil
}

// noError stands for the standard error of a new row that has none. A scale must be positive.
const noError = 1e-100

func (d *Design) standardErrors(f frame, observed bool) ([]float64, error) {
	switch n := d.formula.se; {
	case n == nil:
		return nil, nil
	case !observed && !hasColumns(f.Table, n):
		return slices.Repeat([]float64{noError}, f.Len()), nil
	case d.formula.addsSigma:
		return f.satisfying(n, "a standard error cannot be negative", func(se float64) bool { return se >= 0 })
	default:
		return f.satisfying(n, "a standard error must be above 0", isPositive)
	}
}

func (d *Design) bounds(f frame) (lower, upper []float64, err error) {
	if lower, err = f.sum(present(d.formula.lower)...); err != nil {
		return nil, nil, err
	}
	if upper, err = f.sum(present(d.formula.upper)...); err != nil {
		return nil, nil, err
	}
	for row := range min(len(lower), len(upper)) {
		if lower[row] >= upper[row] {
			return nil, nil, fmt.Errorf("%s: the lower bound, %v, is not under the upper, %v", f.Where(row), lower[row], upper[row])
		}
	}
	return lower, upper, nil
}

func (f frame) linear(l linear, reserved []string) (r linearRows, err error) {
	if l.fixed, err = r.addSmooths(f, l.fixed); err != nil {
		return r, err
	}
	if r.fixed, err = f.matrix(l.fixed, reserved); err != nil {
		return r, err
	}
	if r.offset, err = f.sum(l.offsets...); err != nil {
		return r, err
	}
	for _, term := range l.groups {
		if err := r.addGroup(f, term); err != nil {
			return r, err
		}
	}
	return r, nil
}

// prefixed returns the same numbers under the names of another parameter.
func (r linearRows) prefixed(prefix string) linearRows {
	rename := func(columns []column) []column {
		columns = slices.Clone(columns)
		for j := range columns {
			columns[j].name = prefix + columns[j].name
			columns[j].term = prefix + columns[j].term
		}
		return columns
	}
	r.prefix = prefix
	r.fixed = rename(r.fixed)
	r.groups = slices.Clone(r.groups)
	for i := range r.groups {
		r.groups[i].columns = rename(r.groups[i].columns)
	}
	r.smooths = slices.Clone(r.smooths)
	for i, s := range r.smooths {
		r.smooths[i].name = prefix + s.name
		r.smooths[i].term = prefix + s.term
	}
	return r
}

// means returns the linear predictors of the mean. A categorical response has one for each category but the first.
func (d *Design) means(r rows) (means []linearRows) {
	if d.family != categorical {
		return []linearRows{r.linearRows}
	}
	for k, level := range d.ResponseLevels() {
		if k > 0 {
			means = append(means, r.prefixed("mu"+level+"_"))
		}
	}
	return means
}

// allGroups returns the group terms of every parameter.
func (r rows) allGroups() []groupRows {
	groups := slices.Clone(r.groups)
	for _, other := range r.others {
		groups = append(groups, other.groups...)
	}
	return groups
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

func (r *linearRows) addGroup(f frame, term groupTerm) (err error) {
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
