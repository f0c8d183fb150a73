package formula

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/kurumi-mcmc/kurumi/check"
	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
)

// mayChangeFamily reports whether the formula would serve a family with other parameters.
func (f *formula) mayChangeFamily() bool { return f.se == nil && len(f.others) == 0 }

// forPileup is for a floor or a ceiling.
func (in *inspection) forPileup(f check.Fault) string {
	const fewValues = 12
	d, responses := in.Design, in.rows.responses
	end := responses[f.Rows[0]]
	isBare := d.formula.mayChangeFamily() && d.formula.tree.args[0] == d.formula.response
	switch {
	case isBare && end == 0 && in.allResponses(isCount):
		return "The responses are counts. " + tryFamily(negbinomial)
	case isBare && distinct(responses, fewValues) < fewValues:
		return "The responses have few values. " + tryFamily(ordinal)
	case d.formula.censoring != nil:
		return "If that is a limit of the measurement, mark those rows as censored too."
	}
	value := strconv.FormatFloat(end, 'f', -1, 64)
	marks, others := fmt.Sprintf("cens(%v >= %s)", d.formula.response, value), "<"
	if slices.Max(responses) > end {
		marks, others = fmt.Sprintf("cens(-(%v <= %s))", d.formula.response, value), ">"
	}
	rest := fmt.Sprintf("%v %s %s", d.formula.response, others, value)
	return fmt.Sprintf("If that is a limit of the measurement, try %s. If those rows are of another kind, fit %s, and model I(%s) apart.",
		in.rewrite().withAddition(marks).quoted(), in.subset(rest), phrase.Printable(rest))
}

// forNegatives is for a linear model of amounts.
func (in *inspection) forNegatives() string {
	f := in.Design.formula
	switch {
	case !f.mayChangeFamily():
	case in.allResponses(isPositive) && f.censoring != nil:
		return "If the responses must be positive, as times to an event are, try the family weibull, or lognormal."
	case in.allResponses(beta.allows):
		return "If the responses are shares, try the family beta."
	case in.allResponses(isPositive):
		return "If the responses must be positive, try the family lognormal, or gamma."
	case in.allResponses(isCount):
		return "The responses are counts. " + tryFamily(negbinomial)
	}
	if f.lower != nil || f.upper != nil {
		return "If the responses cannot be negative, give trunc() a lower bound of 0."
	}
	return "If the responses cannot be negative, try " + in.rewrite().withAddition("trunc(lb = 0)").quoted() + "."
}

// forUnevenZeros lets the family's chance of a zero follow a predictor.
func (in *inspection) forUnevenZeros(f check.Fault) string {
	extras, r := in.Design.family.extras, in.rewrite()
	chance := extras[len(extras)-1].name
	before := r.others[chance]
	r.others[chance] = in.extend(before, f.Predictor, true)
	if slices.Equal(before.texts(), r.others[chance].texts()) {
		return "Look for a predictor that the formula of " + chance + " lacks."
	}
	return try(r)
}
