package formula

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/model"
)

// The codes of censoring are brms's.
const (
	leftCensored     = -1
	rightCensored    = 1
	intervalCensored = 2
)

var censoringWords = map[string]float64{
	"left": leftCensored, "none": 0, "right": rightCensored, "interval": intervalCensored, "false": 0, "true": rightCensored,
}

// readResponses evaluates the responses, and what only rows with responses have.
func (d *Design) readResponses(f frame, r *rows) (err error) {
	if d.formula.failures != nil {
		if _, err := f.allowed(d.formula.failures, binomial); err != nil {
			return err
		}
	}
	if d.formula.weights != nil {
		if r.weights, err = f.satisfying(d.formula.weights, "a weight cannot be negative", func(w float64) bool { return w >= 0 }); err != nil {
			return err
		}
		if slices.Max(r.weights) == 0 {
			return d.formula.weights.errorf("every row has a weight of 0")
		}
	}
	if d.family.hasCategories() || f.isCategorical(d.formula.response) {
		if r.responses, err = d.categoricalResponses(f); err != nil {
			return err
		}
		return d.checkCategoryCount(*r)
	}
	if r.responses, err = f.numbers(d.formula.response); err != nil {
		return err
	}
	if d.formula.censoring != nil {
		if err := d.readCensoring(f, r); err != nil {
			return err
		}
	}
	return d.checkResponses(f, *r)
}

func (d *Design) checkResponses(f frame, r rows) error {
	for row, y := range r.responses {
		var flaw string
		switch {
		case !d.family.allows(y):
			flaw = "but " + d.family.need()
		case r.trials != nil && y > r.trials[row]:
			flaw = fmt.Sprintf("which is more than the %v trials", r.trials[row])
		case r.lower != nil && y < r.lower[row]:
			flaw = fmt.Sprintf("which is under its lower bound, %v", r.lower[row])
		case r.upper != nil && y > r.upper[row]:
			flaw = fmt.Sprintf("which is over its upper bound, %v", r.upper[row])
		default:
			continue
		}
		return fmt.Errorf("%s: %s is %v, %s", f.Where(row), labelOf(d.formula.response), y, flaw)
	}
	return nil
}

// satisfying returns the values of n, or an error that gives the rule which a row breaks.
func (f frame) satisfying(n *node, rule string, holds func(float64) bool) ([]float64, error) {
	values, err := f.numbers(n)
	if row := slices.IndexFunc(values, func(v float64) bool { return !holds(v) }); row >= 0 {
		return nil, fmt.Errorf("%s: %s is %v, but %s", f.Where(row), labelOf(n), values[row], rule)
	}
	return values, err
}

// allowed returns the values of n, if the family can give them.
func (f frame) allowed(n *node, fam *family) ([]float64, error) {
	return f.satisfying(n, fam.need(), fam.allows)
}

func (d *Design) readCensoring(f frame, r *rows) error {
	column, err := f.cells(d.formula.censoring)
	if err != nil {
		return err
	}
	labels, codes := column.Categories()
	r.censoring = make([]float64, r.count)
	for row, code := range codes {
		var ok bool
		if r.censoring[row], ok = censoringCode(labels[code]); !ok {
			return fmt.Errorf("%s: %s is %q, but censoring is one of left (-1), none (0), right (1) and interval (2)",
				f.Where(row), labelOf(d.formula.censoring), labels[code])
		}
	}
	if slices.Contains(r.censoring, intervalCensored) {
		return d.readIntervals(f, r)
	}
	return nil
}

// censoringCode reads a code, a word, or the start of a word.
func censoringCode(label string) (float64, bool) {
	if code, err := strconv.ParseFloat(label, 64); err == nil {
		return code, code == math.Floor(code) && leftCensored <= code && code <= intervalCensored
	}
	for word, code := range censoringWords {
		if strings.HasPrefix(word, strings.ToLower(label)) {
			return code, true
		}
	}
	return 0, false
}

// readIntervals reads the upper ends, which other rows need not have.
func (d *Design) readIntervals(f frame, r *rows) error {
	end := d.formula.intervalEnd
	if end == nil {
		return d.formula.censoring.errorf("%s is censored to an interval, so give the upper ends too, as in cens(%v, upper)",
			f.Where(slices.Index(r.censoring, intervalCensored)), d.formula.censoring)
	}
	ends, err := f.only(func(row int) bool { return r.censoring[row] == intervalCensored }).numbers(end)
	if err != nil {
		return err
	}
	r.responses = slices.Clone(r.responses)
	r.intervalEnds = slices.Clone(r.responses)
	for row, y := range r.responses {
		switch {
		case r.censoring[row] != intervalCensored:
			continue
		case math.IsNaN(ends[row]):
			return fmt.Errorf("%s: the response is censored to an interval, but %s is missing", f.Where(row), labelOf(end))
		case ends[row] <= y:
			return fmt.Errorf("%s: the interval from %v to %v is empty", f.Where(row), y, ends[row])
		case y == 0 && !d.family.allows(0): // a positive response is then known only to be under its upper end
			r.censoring[row] = leftCensored
			r.responses[row] = ends[row]
		}
		r.intervalEnds[row] = ends[row]
	}
	return nil
}

// maxRanks tells categories from a measurement or a column of names.
const maxRanks = 200

// categoricalResponses counts categories from 0.
func (d *Design) categoricalResponses(f frame) ([]float64, error) {
	n := d.formula.response
	if d.family != bernoulli && !d.family.hasCategories() {
		return nil, n.errorf("%s holds categories, but the %s family needs numbers; "+
			"use bernoulli for two categories, ordinal for ordered ones, or else categorical", labelOf(n), d.family.name)
	}
	if column, err := n.column(f.Table); n.kind == name && err == nil && column.IsNumeric() {
		if _, err := column.Numbers(); err != nil { // a stray word must not become a rank
			return nil, err
		}
	}
	y, err := f.factor(n)
	switch {
	case err != nil:
		return nil, err
	case d.family == bernoulli && len(y.levels) > 2:
		return nil, n.errorf("bernoulli needs two categories, but %s has %d: %s; use categorical or ordinal",
			labelOf(n), len(y.levels), listed(y.levels))
	case len(y.levels) > maxRanks:
		return nil, n.errorf("%s takes up to %d categories, but %s has %d", d.family.name, maxRanks, labelOf(n), len(y.levels))
	case d.family == ordinal && !n.declaresOrder() && areAlphabetical(y.levels):
		return nil, n.errorf(`the order of the categories %s is not known; list them from lowest to highest, `+
			`as in factor(%s, levels = c("low", "medium", "high"))`, listed(y.levels), spell(labelOf(n)))
	}
	return model.Floats(y.codes), nil
}

// checkCategoryCount applies the limit on coefficients to those of all categories together.
func (d *Design) checkCategoryCount(r rows) error {
	each := len(r.fixed)
	for _, g := range r.groups {
		each += len(g.columns)
	}
	for _, s := range r.smooths {
		each += len(s.columns)
	}
	count, most := len(d.ResponseLevels()), min(maxTerms, maxCells/r.count)
	if d.family == categorical && (count-1)*each > most {
		return d.formula.response.errorf("with %d categories there are more than %d coefficients, the most for %d rows", count, most, r.count)
	}
	return nil
}

// areAlphabetical reports whether levels are words in the order that they have when none is given.
func areAlphabetical(levels []string) bool {
	_, err := strconv.ParseFloat(levels[len(levels)-1], 64)
	return err != nil && slices.IsSortedFunc(levels, func(a, b string) int {
		return strings.Compare(strings.ToLower(a), strings.ToLower(b))
	})
}
