package formula

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/display"
)

type expr = autodiff.Expr

// family is a likelihood with its link.
type family struct {
	name string
	// allows tells a possible response, and needs says the same in words.
	allows func(y float64) bool
	needs  string
	// link puts the mean of count responses on the scale of the linear predictor.
	link     func(total, count float64) float64
	linkName string
	// leastScale is the least variation to expect on that scale, where the noise
	// of the responses is no guide to it.
	leastScale float64
	extras     []extra
	likelihood func(o outcome) dist.Distribution
}

func isReal(float64) bool    { return true }
func isCount(y float64) bool { return y >= 0 && y == math.Floor(y) }

const counts = "whole numbers that are not negative"

func identityLink(total, count float64) float64 { return total / count }

// Half a count keeps the links of counts finite.
func logCountLink(total, count float64) float64 { return math.Log((total + 0.5) / count) }
func logitCountLink(total, count float64) float64 {
	return math.Log((total + 0.5) / (count - total + 0.5))
}

func square(x float64) float64 { return x * x }

func isPositive(y float64) bool { return y > 0 }

func logLink(total, count float64) float64 { return math.Log(total / count) }
func noLink(_, _ float64) float64          { return 0 }

const positives = "numbers above 0"

var (
	gaussian = &family{
		name: "gaussian", allows: isReal, link: identityLink, linkName: "identity", extras: []extra{sigma},
		likelihood: func(o outcome) dist.Distribution { return dist.Normal(o.eta, o.extras[0]) },
	}
	student = &family{
		name: "student", allows: isReal, link: identityLink, linkName: "identity", extras: []extra{sigma, degreesOfFreedom},
		likelihood: func(o outcome) dist.Distribution { return dist.StudentT(o.extras[1], o.eta, o.extras[0]) },
	}
	bernoulli = &family{
		name: "bernoulli", link: logitCountLink, linkName: "logit",
		allows: func(y float64) bool { return y == 0 || y == 1 }, needs: "0 or 1, or two categories",
		likelihood: func(o outcome) dist.Distribution { return dist.BernoulliLogit(o.link.logit(o.eta)) },
	}
	binomial = &family{
		name: "binomial", allows: isCount, needs: counts, link: logitCountLink, linkName: "logit",
		likelihood: func(o outcome) dist.Distribution { return dist.BinomialLogit(o.trials, o.link.logit(o.eta)) },
	}
	poisson = &family{
		name: "poisson", allows: isCount, needs: counts, link: logCountLink, linkName: "log", leastScale: 1,
		likelihood: func(o outcome) dist.Distribution { return dist.PoissonLog(o.eta) },
	}
	negbinomial = &family{
		name: "negbinomial", allows: isCount, needs: counts, link: logCountLink, linkName: "log", leastScale: 1,
		extras:     []extra{dispersion},
		likelihood: func(o outcome) dist.Distribution { return dist.NegativeBinomialLog(o.eta, o.extras[0]) },
	}
	gamma = &family{
		name: "gamma", allows: isPositive, needs: positives, link: logLink, linkName: "log", leastScale: 1,
		extras:     []extra{concentration("shape", square)},
		likelihood: func(o outcome) dist.Distribution { return dist.Gamma(o.extras[0], o.extras[0].Mul(o.eta.Neg().Exp())) },
	}
	// As in brms, the link of lognormal is named for the mean of the log.
	lognormal = &family{
		name: "lognormal", allows: isPositive, needs: positives, link: logLink, linkName: "identity", extras: []extra{sigma},
		likelihood: func(o outcome) dist.Distribution { return dist.LogNormal(o.eta, o.extras[0]) },
	}
	weibull = &family{
		name: "weibull", allows: isPositive, needs: positives, link: logLink, linkName: "log", leastScale: 1,
		extras: []extra{weibullShape}, likelihood: weibullWithMean,
	}
	beta = &family{
		name: "beta", allows: func(y float64) bool { return y > 0 && y < 1 }, needs: "numbers strictly between 0 and 1",
		link: func(total, count float64) float64 { return math.Log(total / (count - total)) }, linkName: "logit", leastScale: logisticSD,
		extras: []extra{concentration("phi", func(mean float64) float64 { return mean * (1 - mean) })},
		likelihood: func(o outcome) dist.Distribution {
			return dist.Beta(o.extras[0].Mul(o.eta.Sigmoid()), o.extras[0].Mul(o.eta.Neg().Sigmoid()))
		},
	}
	// The cutpoints of ordinal are its one extra value.
	ordinal     = &family{name: "ordinal", allows: isReal, link: noLink, linkName: "logit", likelihood: cumulative}
	categorical = &family{
		name: "categorical", allows: isReal, link: noLink, linkName: "logit", leastScale: logisticSD,
		likelihood: func(o outcome) dist.Distribution { return dist.CategoricalLogit(o.eta) },
	}

	zeroInflatedPoisson     = withAddedZeros("zero_inflated_poisson", poisson, zeroInflation)
	zeroInflatedNegbinomial = withAddedZeros("zero_inflated_negbinomial", negbinomial, zeroInflation)
	hurdlePoisson           = withAddedZeros("hurdle_poisson", poisson, hurdle)
	hurdleNegbinomial       = withAddedZeros("hurdle_negbinomial", negbinomial, hurdle)

	families = []*family{
		gaussian, student, bernoulli, binomial, poisson, negbinomial, gamma, beta, ordinal, categorical, lognormal, weibull,
		zeroInflatedPoisson, zeroInflatedNegbinomial, hurdlePoisson, hurdleNegbinomial,
	}
)

const cutpointName = "cutpoint"

// Families returns the names that [Options.Family] may have.
func Families() []string {
	names := make([]string, len(families))
	for i, f := range families {
		names[i] = f.name
	}
	return names
}

// findFamily reads a name, or a call such as bernoulli(link = "probit"). The link is nil
// if the family has no choice of one.
func findFamily(text string, f *formula) (*family, *chanceLink, error) {
	if text == "" && cmp.Or(f.trials, f.failures) != nil {
		text = binomial.name
	}
	familyName, _, isCall := strings.Cut(cmp.Or(text, gaussian.name), "(")
	familyName = strings.TrimSpace(familyName)
	if strings.EqualFold(familyName, "cumulative") { // brms's name
		familyName = ordinal.name
	}
	at := slices.IndexFunc(families, func(fam *family) bool { return strings.EqualFold(fam.name, familyName) })
	if at < 0 {
		return nil, nil, fmt.Errorf("no family %q%s", familyName, display.Suggest(familyName, Families()))
	}
	fam := families[at]
	linkName := fam.linkName
	if isCall {
		var err error
		if linkName, err = fam.readLink(text); err != nil {
			return nil, nil, err
		}
	}
	for _, link := range fam.chanceLinks() {
		if link.name == linkName {
			return fam, link, nil
		}
	}
	return fam, nil, nil
}

func (f *family) chanceLinks() []*chanceLink {
	if f == bernoulli || f == binomial || f == ordinal {
		return chanceLinks
	}
	return nil
}

// readLink returns the link that a call of the family names.
func (f *family) readLink(text string) (string, error) {
	n, err := parse(text, 0)
	if err != nil {
		return "", err
	} else if n.kind != call {
		return "", n.errorf("expected a family and its link, as in bernoulli(probit)")
	}
	args, err := arguments(n, "link?")
	if err != nil || args[0] == nil {
		return f.linkName, err
	}
	var names []string
	for _, link := range f.chanceLinks() {
		names = append(names, link.name)
	}
	if names == nil {
		names = []string{f.linkName}
	}
	if link := args[0]; len(link.args) > 0 || !slices.Contains(names, link.text) {
		return "", link.errorf("%s has no link %v; it has %s", f.name, link, listed(names))
	}
	return args[0].text, nil
}

// check returns an error unless the family suits a formula.
func (f *family) check(given *formula) error {
	count := cmp.Or(given.trials, given.failures)
	limit := cmp.Or(given.censoring, given.lower, given.upper)
	switch {
	case f == binomial && count == nil:
		return given.response.errorf("binomial needs the number of trials, as in %v | trials(n); "+
			"for one trial in each row use bernoulli", given.response)
	case f != binomial && count != nil:
		return count.errorf("only the binomial family has trials, not %s", f.name)
	case f == ordinal && !given.fixed.hasIntercept():
		return given.tree.errorf("an ordinal model has cutpoints in place of an intercept, and they cannot be removed")
	case given.se != nil && f != gaussian && f != student:
		return given.se.errorf("only gaussian and student responses have a standard error, not %s", f.name)
	case limit != nil && (f == bernoulli || f.hasCategories()):
		return limit.errorf("categories cannot be censored or truncated")
	}
	var seen []string
	for _, other := range given.others {
		n := other.parameter
		at := slices.IndexFunc(f.extras, func(e extra) bool { return slices.Contains(e.names(), n.text) })
		if at < 0 {
			return n.errorf("the %s family has no parameter %s to give a formula; it has %s", f.name, n.text, cmp.Or(listed(f.extraNames()), "none"))
		}
		n.text = f.extras[at].name
		if slices.Contains(seen, n.text) {
			return n.errorf("%s has two formulas", n.text)
		} else if !given.estimates(f.extras[at]) {
			return n.errorf("se(%v) takes the place of sigma; for both write se(%[1]v, sigma = TRUE)", given.se)
		}
		seen = append(seen, n.text)
	}
	return nil
}

// estimates reports whether a parameter of the family is unknown.
func (f *formula) estimates(e extra) bool { return e.name != sigma.name || f.se == nil || f.addsSigma }

func (f *family) hasCategories() bool { return f == ordinal || f == categorical }

func (f *family) isDiscrete() bool { return f.hasCategories() || f == bernoulli || f.needs == counts }

func (f *family) need() string { return "the " + f.name + " family needs " + f.needs }

func (f *family) extraNames() (names []string) {
	for _, e := range f.extras {
		names = append(names, e.name)
	}
	return names
}

// reserved returns the names of the family's own parameters.
func (f *family) reserved() []string {
	if f == ordinal {
		return []string{cutpointName}
	}
	return f.extraNames()
}
