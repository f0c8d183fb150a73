package formula

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/check"
	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
)

// The next family to try, for counts that vary too much and for too many or too few zeros.
var (
	moreDispersed = map[*family]*family{
		poisson: negbinomial, zeroInflatedPoisson: zeroInflatedNegbinomial, hurdlePoisson: hurdleNegbinomial,
	}
	moreZeros  = map[*family]*family{poisson: zeroInflatedPoisson, negbinomial: zeroInflatedNegbinomial}
	fewerZeros = map[*family]*family{
		poisson: hurdlePoisson, zeroInflatedPoisson: hurdlePoisson,
		negbinomial: hurdleNegbinomial, zeroInflatedNegbinomial: hurdleNegbinomial,
	}
)

// advise says what to try next. A formula to try is whole, and in single quotes.
func (in *inspection) advise(f check.Fault) string {
	if f.Kind != check.Influence && in.isBinaryUnawares() {
		return "The responses are all 0 or 1. " + tryFamily(bernoulli)
	}
	if advice := in.forOtherResponses(f); advice != "" {
		return advice
	}
	switch f.Kind {
	case check.Overdispersion:
		return in.forOverdispersion()
	case check.Underdispersion:
		return in.forUnderdispersion()
	case check.ExcessZeros, check.MissingZeros:
		return in.forZeros(f)
	case check.UnevenZeros:
		return in.forUnevenZeros(f)
	case check.Pileup:
		return in.forPileup(f)
	case check.NegativeValues:
		return in.forNegatives()
	case check.Outliers:
		return "Look for a mistake in the data. If there is none, " + in.heavierTails() + "." + in.leaveOut(f.Rows)
	case check.HeavyTails:
		return "To allow for them, " + in.heavierTails() + "."
	case check.Skew:
		return in.forSkew(f)
	case check.Curvature:
		return in.forCurvature(f)
	case check.UnequalSpread:
		return in.forSpread(f)
	}
	return in.forInfluence(f)
}

func tryFamily(f *family) string { return "Try the family " + f.name + "." }

func try(r rewrite) string { return "Try " + r.quoted() + "." }

func (in *inspection) allResponses(allowed func(float64) bool) bool {
	return !slices.ContainsFunc(in.rows.responses, func(y float64) bool { return !allowed(y) })
}

func (in *inspection) isBinaryUnawares() bool {
	d := in.Design
	isBare := d.formula.tree.args[0] == d.formula.response && len(d.formula.others) == 0
	return isBare && d.family != bernoulli && !d.family.hasCategories() && in.allResponses(bernoulli.allows)
}

// forOtherResponses finds a linear model on responses that have a floor, as counts and amounts
// do. That gives them a curve, an unequal spread and a skew at once.
func (in *inspection) forOtherResponses(f check.Fault) string {
	d := in.Design
	if d.family != gaussian && d.family != student || d.formula.response.kind != name || d.formula.se != nil ||
		len(d.formula.others) > 0 || f.Kind == check.Influence || f.Kind == check.Pileup {
		return ""
	}
	seen := append([]check.Fault{f}, f.Symptoms...)
	has := func(kind check.Kind) bool {
		return slices.ContainsFunc(seen, func(s check.Fault) bool { return s.Kind == kind && (kind != check.Skew || s.Size > 0) })
	}
	least := slices.Min(in.rows.responses)
	floored := 2*least < stat.Mean(in.rows.responses, nil) && ((f.Kind == check.Skew || f.Kind == check.Outliers) && has(check.Skew) ||
		has(check.UnequalSpread) && (has(check.Skew) || has(check.Curvature) && in.spreadFollowsMean(seen)))
	switch {
	case !floored:
		return ""
	case in.allResponses(isCount) && least == 0:
		return "The responses are counts, which behave so. " + tryFamily(negbinomial)
	case in.allResponses(isPositive) && d.formula.censoring != nil:
		return "The responses are positive, as times to an event are. Try the family weibull, or lognormal."
	case in.allResponses(isPositive):
		return "The responses are positive, and behave so if effects multiply. Try the family lognormal, or gamma."
	}
	return ""
}

func (in *inspection) spreadFollowsMean(seen []check.Fault) bool {
	return slices.ContainsFunc(seen, func(s check.Fault) bool { return s.Kind == check.UnequalSpread && s.Predictor == "" && s.Simple })
}

func (in *inspection) forOverdispersion() string {
	d := in.Design
	switch {
	case moreDispersed[d.family] != nil:
		return tryFamily(moreDispersed[d.family])
	case d.formula.se != nil && !d.formula.addsSigma:
		return "Let the rows differ by more than their standard errors. " + try(in.rewrite().withSigma())
	case d.family == binomial:
		return "Give each row an effect of its own, by adding (1 | id) for a column id that numbers the rows."
	}
	return in.blameScalePrior()
}

// blameScalePrior is for a family that estimates its spread, and has yet got it wrong.
func (in *inspection) blameScalePrior() string {
	if extras := in.Design.family.extras; len(extras) > 0 {
		return "See whether the prior of " + extras[0].name + " suits the data."
	}
	return "Look for a predictor or a grouping that the formula lacks."
}

func (in *inspection) forUnderdispersion() string {
	const fewValues = 12
	switch d := in.Design; {
	case d.formula.se != nil:
		return fmt.Sprintf("See whether %v holds standard errors, and not standard deviations or variances.", d.formula.se)
	case d.family == binomial:
		return "See whether the trials are independent, and counted rightly."
	case !d.family.isDiscrete():
		return in.blameScalePrior()
	case distinct(in.rows.responses, fewValues) < fewValues:
		return tryFamily(ordinal) + " If the counts are out of a known number, use binomial with trials()."
	}
	return tryFamily(gaussian) + " If the counts are out of a known number, use binomial with trials()."
}

func (in *inspection) forZeros(f check.Fault) string {
	d := in.Design
	switch next := moreZeros[d.family]; {
	case f.Kind == check.ExcessZeros && next != nil:
		if _, also := f.Symptom(check.Overdispersion); also && d.family == poisson {
			return tryFamily(next) + " If that is not enough, try negbinomial."
		}
		return tryFamily(next)
	case f.Kind == check.MissingZeros && in.allResponses(isPositive) && d.formula.lower == nil && d.formula.upper == nil && d.formula.failures == nil:
		return "If a 0 could not have been recorded, try " + in.rewrite().withAddition("trunc(lb = 1)").quoted() + "."
	case f.Kind == check.MissingZeros && fewerZeros[d.family] != nil:
		return tryFamily(fewerZeros[d.family])
	case d.family == binomial:
		return in.forOverdispersion()
	}
	return "See whether the prior of " + d.family.extras[len(d.family.extras)-1].name + " suits the data."
}

// heavierTails returns a clause.
func (in *inspection) heavierTails() string {
	d := in.Design
	isPlain := d.formula.censoring == nil && d.formula.lower == nil && d.formula.upper == nil && len(d.formula.others) == 0
	switch {
	case d.family == gaussian:
		return "try the family student"
	case moreDispersed[d.family] != nil:
		return "try the family " + moreDispersed[d.family].name
	case slices.Contains(d.family.extraNames(), dispersion.name) && !d.formula.predicts(dispersion.name) && len(in.predictors) > 0:
		r := in.rewrite()
		r.others[dispersion.name] = r.mean.withoutOffsets()
		return "let the dispersion vary, and try " + r.quoted()
	case isPlain && d.family == beta:
		return "try " + in.rewrite().withResponse("log(%[1]v/(1 - %[1]v))").quoted() + " with the family student"
	case isPlain && d.family.needs == positives:
		return "try " + in.rewrite().withResponse("log(%v)").quoted() + " with the family student"
	case d.family == gamma, d.family == weibull:
		return "try the family lognormal"
	}
	return "fit again without the worst rows, and see whether the answers change"
}

// leaveOut gives the subset that lacks a few rows, if their responses tell them from all others.
func (in *inspection) leaveOut(rows []int) string {
	response := in.Design.formula.response
	if len(rows) > phrase.NamedSuspects || response.kind != name || in.Design.ResponseLevels() != nil {
		return ""
	}
	if conditions := exclusions(response, in.rows.responses, rows); conditions != nil {
		return " To leave such rows out, fit " + in.subset(conditions...) + "."
	}
	return ""
}

// exclusions returns conditions on a column that hold in all but the given rows, or nil if there are none.
func exclusions(column *node, values []float64, rows []int) (conditions []string) {
	for row, value := range values {
		if slices.Contains(rows, row) {
			conditions = append(conditions, fmt.Sprintf("%v != %s", column, strconv.FormatFloat(value, 'f', -1, 64)))
		} else if slices.ContainsFunc(rows, func(excluded int) bool { return values[excluded] == value }) {
			return nil
		}
	}
	return conditions
}

// subset narrows the one that was fitted.
func (in *inspection) subset(conditions ...string) string {
	if given := in.Design.stored.Subset; given != "" {
		conditions = slices.Insert(conditions, 0, "("+given+")")
	}
	return "the subset '" + phrase.Printable(strings.Join(conditions, " & ")) + "'"
}

func (in *inspection) forSkew(f check.Fault) string {
	d, right := in.Design, f.Size > 0
	isLinear := (d.family == gaussian || d.family == student) && d.formula.se == nil && len(d.formula.others) == 0
	switch {
	case isLinear && in.allResponses(beta.allows):
		return tryFamily(beta)
	case isLinear && in.allResponses(isPositive) && right, (d.family == gamma || d.family == weibull) && right && len(d.formula.others) == 0:
		return tryFamily(lognormal)
	case (isLinear && in.allResponses(isPositive) || d.family == lognormal) && !right && len(d.formula.others) == 0:
		return "Try the family weibull, or gamma."
	case d.family == gamma && !right:
		return tryFamily(weibull)
	case !right && moreZeros[d.family] != nil && slices.Contains(in.rows.responses, 0):
		return tryFamily(moreZeros[d.family])
	}
	return "Look for a predictor that the formula lacks, or " + in.heavierTails() + "."
}

// forCurvature bends the mean along each predictor that is curved.
func (in *inspection) forCurvature(f check.Fault) string {
	if f.Predictor == "" {
		return in.forCurvedFit()
	}
	curved := []check.Fault{f}
	for _, s := range f.Symptoms {
		if s.Kind == check.Curvature && s.Predictor != "" && len(curved) < phrase.NamedSuspects &&
			!slices.ContainsFunc(curved, func(c check.Fault) bool { return in.shareColumns(c.Predictor, s.Predictor) }) {
			curved = append(curved, s)
		}
	}
	simplest, smooth := in.rewrite(), in.rewrite()
	for _, c := range curved {
		simplest.mean = in.bend(simplest.mean, c.Predictor, c.Simple)
		smooth.mean = in.bend(smooth.mean, c.Predictor, false)
	}
	switch {
	case smooth.quoted() == in.rewrite().quoted():
		return "The formula lets it bend as far as these values allow, so look for an interaction or a predictor that it lacks."
	case len(curved) == 1 && in.logarithm(f.Predictor) != nil:
		simplest.mean = in.rewrite().mean.withVariable(in.nodes[f.Predictor], func(*node) *node { return in.logarithm(f.Predictor) })
		return fmt.Sprintf("Try %s, or %s, which rests less on the few largest values.", smooth.quoted(), simplest.quoted())
	case simplest.quoted() != smooth.quoted():
		return fmt.Sprintf("Try %s, or %s for a freer curve.", simplest.quoted(), smooth.quoted())
	}
	return try(smooth)
}

// logarithm returns that of a column of amounts with a long tail, if it is a term of its own. Otherwise it is nil.
func (in *inspection) logarithm(predictor string) *node {
	const longTail = 1.5
	x := in.nodes[predictor]
	isTerm := slices.Contains(in.rewrite().mean.texts(), x.String())
	column, err := x.unscaled().column(in.Table)
	if !isTerm || x.unscaled().kind != name || err != nil {
		return nil
	}
	switch values, err := column.Numbers(); {
	case err != nil, slices.Min(values) < 0, !(stat.Skew(values, nil) > longTail):
		return nil
	case slices.Min(values) == 0:
		return written("log1p(%v)", x.unscaled())
	}
	return written("log(%v)", x.unscaled())
}

func (in *inspection) shareColumns(a, b string) bool {
	return slices.ContainsFunc(columnsIn(in.nodes[a]), func(n *node) bool {
		return slices.ContainsFunc(columnsIn(in.nodes[b]), func(m *node) bool { return m.text == n.text })
	})
}

// forCurvedFit is for effects that do not add up, though no one predictor is curved.
func (in *inspection) forCurvedFit() string {
	d := in.Design
	var ways []string
	if crossed, changed := in.rewrite().withInteractions(); changed {
		ways = append(ways, crossed.quoted())
	}
	if d.family == gaussian && d.formula.se == nil && in.allResponses(isPositive) {
		ways = append(ways, "the family lognormal")
	}
	for _, link := range d.family.chanceLinks() {
		if link != d.link && link != probitLink {
			ways = append(ways, fmt.Sprintf("the family '%s(%s)'", d.family.name, link.name))
			break
		}
	}
	if ways == nil {
		return "The effects do not add up on this scale. Look for an interaction, or for a slope that varies by group."
	}
	return "The effects do not add up on this scale. Try " + strings.Join(ways, ", or ") + "."
}

func (in *inspection) forSpread(f check.Fault) string {
	d, next, r := in.Design, in.Design.family, in.rewrite()
	switch {
	case d.family == ordinal:
		return "The predictors do more than shift the ranks. " + tryFamily(categorical)
	case d.family == binomial && f.Predictor != "" && in.predictor(f.Predictor).Levels == nil:
		return in.forCurvature(check.Fault{Predictor: f.Predictor})
	case d.family == binomial:
		return in.forOverdispersion()
	case d.formula.se != nil && !d.formula.addsSigma:
		r = r.withSigma()
	case moreDispersed[d.family] != nil:
		next = moreDispersed[d.family]
	}
	scale := next.extras[0].name
	before := r.others[scale]
	if f.Predictor != "" {
		r.others[scale] = in.extend(before, f.Predictor, f.Simple)
	} else {
		r.others[scale] = r.mean.withoutOffsets()
	}
	switch {
	case slices.Equal(before.texts(), r.others[scale].texts()):
		return "Look for a predictor that the formula of " + scale + " lacks."
	case next != d.family:
		return fmt.Sprintf("Try %s with the family %s.", r.quoted(), next.name)
	}
	return try(r)
}

func (in *inspection) forInfluence(f check.Fault) string {
	const advice = "Look for a mistake in the data. If there is none, "
	p := in.predictor(f.Predictor)
	if len(f.Rows) > 1 {
		return in.forStrayValue(f)
	}
	others := slices.Delete(slices.Clone(p.Values), f.Rows[0], f.Rows[0]+1)
	if distinct(others, 2) < 2 {
		return advice + fmt.Sprintf("get more rows with other values of %s, or leave it out of the formula.", phrase.Printable(p.Name))
	}
	const compare = ", and see whether the answers change."
	for _, n := range columnsIn(in.nodes[f.Predictor]) {
		column, _ := n.column(in.Table) // The predictor was computed from it.
		values, _ := column.Numbers()
		if conditions := exclusions(n, values, f.Rows); conditions != nil && !column.IsDate() {
			return advice + "fit " + in.subset(conditions...) + compare
		}
	}
	return advice + "fit again without that row" + compare
}

func (in *inspection) forStrayValue(f check.Fault) string {
	const advice = "See whether that is a code for a missing value. To leave those rows out, fit "
	if columns := columnsIn(in.nodes[f.Predictor]); len(namesIn(columns...)) == 1 {
		column, _ := columns[0].column(in.Table) // The predictor was computed from it.
		if values, err := column.Numbers(); err == nil && !column.IsDate() {
			return advice + in.subset(fmt.Sprintf("%v != %s", columns[0], strconv.FormatFloat(values[f.Rows[0]], 'f', -1, 64))) + "."
		}
	}
	return advice + "a subset."
}

// distinct counts the different values, up to most.
func distinct(values []float64, most int) int {
	seen := map[float64]bool{}
	for _, v := range values {
		if seen[v] = true; len(seen) >= most {
			break
		}
	}
	return len(seen)
}
