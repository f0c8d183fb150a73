package formula

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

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
