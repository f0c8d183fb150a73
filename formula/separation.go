package formula

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/check"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
)

// A separator is some terms that, with the intercept, fit some rows perfectly.
type separator struct {
	terms []string
	rows  []int
}

// separation returns a finding if the data bound some coefficients on one side only.
func (in *inspection) separation() []diagnostics.Finding {
	if !in.canSeparate() {
		return nil
	}
	o := in.outcomes()
	var all separator
	for _, c := range in.rows.fixed {
		if c.values != nil && !slices.Contains(all.terms, c.term) {
			all.terms = append(all.terms, c.term)
		}
	}
	if all = in.separate(o, all.terms...); all.rows == nil {
		return nil
	}
	found := in.separators(o, all)
	var terms, seen []string
	for _, s := range found {
		terms = append(terms, s.terms...)
		if len(seen) < phrase.NamedSuspects {
			seen = append(seen, in.describeSeparation(o, s))
		}
	}
	coefficients := in.coefficientsOf(terms)
	isGiven := !slices.ContainsFunc(in.Design.Priors(), func(p Prior) bool {
		return p.Default && slices.Contains(coefficients, p.Name) && (terms == nil || !strings.HasSuffix(p.Name, interceptName))
	})
	if isGiven && len(found) == 1 && len(terms) > mostNamedTerms {
		return nil // So many predictors are expected to separate, and their prior was chosen for it.
	}
	var named phrase.Suspects
	for _, term := range terms {
		named.Add(term)
	}
	if terms == nil {
		named.Add(interceptName)
	}
	next := "That is fine if you believe the prior that you gave."
	if !isGiven {
		next = "Choose one that you believe, such as " + in.proposePriors(terms) + ". Or merge levels, or leave the term out."
	}
	message := fmt.Sprintf("Separation by %s. %s The data bound such an effect on one side only, so its size comes from the prior. %s",
		named.List(), strings.Join(seen, " "), next)
	return []diagnostics.Finding{{Kind: diagnostics.Separation, Message: message, Variables: coefficients}}
}

const mostNamedTerms = 10

func (in *inspection) separate(o *outcomes, terms ...string) separator {
	columns := slices.DeleteFunc(slices.Clone(in.rows.fixed), func(c column) bool {
		return c.values == nil && o.cutpoints > 0 || c.values != nil && !slices.Contains(terms, c.term)
	})
	return separator{terms, o.newSearch(columns).gaining()}
}

// separators returns the terms that separate alone, or else a set from which none can be spared.
func (in *inspection) separators(o *outcomes, all separator) (found []separator) {
	const mostToThin = 30
	if s := in.separate(o); s.rows != nil {
		return []separator{s}
	}
	for _, term := range all.terms {
		if s := in.separate(o, term); s.rows != nil {
			found = append(found, s)
		}
	}
	if found != nil {
		return found
	}
	if len(all.terms) <= mostToThin {
		for _, term := range slices.Backward(all.terms) {
			if s := in.separate(o, slices.DeleteFunc(slices.Clone(all.terms), func(t string) bool { return t == term })...); s.rows != nil {
				all = s
			}
		}
	}
	return []separator{all}
}

// coefficientsOf names those of the terms. The intercept comes last, since it stands for the baselines.
func (in *inspection) coefficientsOf(terms []string) (names []string) {
	var intercepts []string
	for _, mean := range in.Design.means(in.rows) {
		for j, c := range in.rows.fixed {
			if c.values == nil && in.Design.family != ordinal {
				intercepts = append(intercepts, mean.fixed[j].name)
			} else if c.values != nil && slices.Contains(terms, c.term) {
				names = append(names, mean.fixed[j].name)
			}
		}
	}
	return append(names, intercepts...)
}

// proposePriors expects each term to move the linear predictor by a few units over its range.
func (in *inspection) proposePriors(terms []string) string {
	const width = 2.5
	var priors phrase.Suspects
	for _, mean := range in.Design.means(in.rows) {
		for _, term := range terms {
			j := slices.IndexFunc(in.rows.fixed, func(c column) bool { return c.term == term })
			values := in.rows.fixed[j].values
			scale := 2 * stat.StdDev(values, nil)
			if distinct(values, 3) < 3 {
				scale = slices.Max(values) - slices.Min(values)
			}
			priors.Add(fmt.Sprintf("'%s=Normal(0, %s)'", mean.fixed[j].term, rounded(width/cmp.Or(scale, 1))))
		}
	}
	if terms == nil {
		priors.Add(fmt.Sprintf("'%s=Normal(0, %v)'", cmp.Or(append(in.coefficientsOf(nil), cutpointName)...), width))
	}
	return priors.List()
}

// describeSeparation returns sentences such as "All 13 rows with x = 1 have y = 1 (lines 2, 5 and 11 more)."
func (in *inspection) describeSeparation(o *outcomes, s separator) string {
	predictors, isPlain := in.predictorsOf(s.terms)
	var parts []part
	switch {
	case !isPlain:
	case !slices.ContainsFunc(predictors, func(p check.Predictor) bool { return p.Levels == nil && distinct(p.Values, 3) > 2 }):
		parts = cellsOf(o, predictors)
	case len(predictors) == 1:
		parts = endsOf(o, predictors[0])
	}
	classes := len(o.seenIn(o.counted()))
	parts = slices.DeleteFunc(parts, func(p part) bool {
		_, gains := slices.BinarySearch(s.rows, p.rows[0])
		return !gains || len(o.seenIn(p.rows)) == max(classes, 2)
	})
	if len(parts) == 0 {
		return fmt.Sprintf("The response can be told without error in %s of %s (%s).",
			phrase.Grouped(len(s.rows)), phrase.Counted(in.rows.count, "row"), in.where(s.rows))
	}
	var sentences []string
	for _, p := range parts[:min(len(parts), phrase.NamedSuspects)] {
		sentences = append(sentences, in.describePart(o, p))
	}
	if more := len(parts) - len(sentences); more > 0 {
		sentences = append(sentences, fmt.Sprintf("It is so for %s.", phrase.Counted(more, "more level")))
	}
	return strings.Join(sentences, " ")
}

// A part is the rows that meet a condition.
type part struct {
	condition string
	rows      []int
}

func (in *inspection) describePart(o *outcomes, p part) string {
	var labels []string
	for _, class := range o.seenIn(p.rows) {
		labels = append(labels, o.labels[class])
	}
	slices.Sort(p.rows)
	if p.condition != "" {
		p.condition = " with " + p.condition
	}
	if len(p.rows) == 1 {
		return fmt.Sprintf("The one row%s has %s (%s).", p.condition, labels[0], in.where(p.rows))
	}
	return fmt.Sprintf("All %s%s have %s (%s).", phrase.Counted(len(p.rows), "row"), p.condition, phrase.Joined(labels, "or"), in.where(p.rows))
}

// predictorsOf returns the variables of some terms. They are plain unless a basis expands one.
func (in *inspection) predictorsOf(terms []string) (predictors []check.Predictor, isPlain bool) {
	isPlain = true
	for _, t := range in.Design.formula.fixed.terms {
		if !slices.Contains(terms, t.String()) && !slices.Contains(terms, quote(t.String(), "`")) {
			continue
		}
		for _, v := range t {
			p := in.predictor(labelOf(v.unexpanded()))
			isPlain = isPlain && !v.isBasis()
			if !slices.ContainsFunc(predictors, func(q check.Predictor) bool { return q.Name == p.Name }) {
				predictors = append(predictors, p)
			}
		}
	}
	return predictors, isPlain
}

// cellsOf splits the rows by the values of some predictors, each of which has few.
func cellsOf(o *outcomes, predictors []check.Predictor) []part {
	parts := []part{{rows: o.counted()}}
	for _, p := range predictors {
		var split []part
		for _, whole := range parts {
			slices.SortStableFunc(whole.rows, func(i, j int) int { return cmp.Compare(p.Values[i], p.Values[j]) })
			if whole.condition != "" {
				whole.condition += " and "
			}
			for rows := whole.rows; len(rows) > 0; {
				size := tiesAtFront(rows, p)
				split = append(split, part{whole.condition + compared(p, "=", rows[0]), rows[:size]})
				rows = rows[size:]
			}
		}
		parts = split
	}
	return parts
}

// endsOf returns the longest run from each end of a predictor in which some class does not occur.
func endsOf(o *outcomes, p check.Predictor) (parts []part) {
	sorted := o.counted()
	classes := len(o.seenIn(sorted))
	slices.SortStableFunc(sorted, func(i, j int) int { return cmp.Compare(p.Values[i], p.Values[j]) })
	for _, relation := range []string{">=", "<="} {
		slices.Reverse(sorted)
		seen, size := map[int]bool{}, 0
		for size < len(sorted) {
			next := size + tiesAtFront(sorted[size:], p)
			for _, row := range sorted[size:next] {
				seen[o.classes[row]] = true
			}
			if len(seen) == classes {
				break
			}
			size = next
		}
		if size > 0 {
			parts = append(parts, part{compared(p, relation, sorted[size-1]), slices.Clone(sorted[:size])})
		}
	}
	return parts
}

func tiesAtFront(rows []int, p check.Predictor) int {
	if size := slices.IndexFunc(rows, func(row int) bool { return p.Values[row] != p.Values[rows[0]] }); size >= 0 {
		return size
	}
	return len(rows)
}

// compared gives "x >= 3" or "site = north", with a row's value.
func compared(p check.Predictor, relation string, row int) string {
	value := fmt.Sprintf("%.10g", p.Values[row])
	if p.Levels != nil {
		value = p.Levels[int(p.Values[row])]
	}
	return phrase.Printable(p.Name) + " " + relation + " " + phrase.Printable(value)
}
