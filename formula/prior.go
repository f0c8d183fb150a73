package formula

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/display"
)

// Prior is the prior of one parameter, as it is reported.
type Prior struct {
	Name         string `json:"name"`
	Distribution string `json:"distribution"`
	// Default is false for a prior from [Options.Priors].
	Default bool `json:"default"`
}

// String writes the prior as [Options.Priors] takes it.
func (p Prior) String() string { return p.Name + " = " + p.Distribution }

// givenPrior is the text of a prior, read.
type givenPrior struct {
	name string
	call *node
	// A prior has a distribution or a horseshoe.
	dist      dist.Distribution
	horseshoe *horseshoe
}

// parsePrior reads name = Distribution(arguments), where ~ may stand for =.
func parsePrior(text string) (p givenPrior, err error) {
	runes := []rune(text)
	sign := findSign(runes)
	if sign < 0 || strings.TrimSpace(string(runes[:sign])) == "" {
		return p, place{text, 0}.errorf("a prior is a parameter's name, then =, then a distribution, as in sigma=HalfNormal(1)")
	}
	return newGivenPrior(strings.TrimSpace(string(runes[:sign])), text, sign+1)
}

// newGivenPrior reads a distribution from the given character of text on.
func newGivenPrior(name, text string, from int) (p givenPrior, err error) {
	p.name = name
	if p.call, err = parse(text, from); err != nil {
		return p, err
	}
	if p.call.kind == call && strings.EqualFold(p.call.text, horseshoeName) {
		p.horseshoe, err = readHorseshoe(p.call)
	} else {
		p.dist, err = distribution(p.call)
	}
	return p, err
}

// findSign returns the place of the sign after a prior's name, or −1. A name may
// hold any character, so this looks from the end, past the distribution's brackets.
func findSign(runes []rune) int {
	isSign := func(r rune) bool { return r == '=' || r == '~' }
	depth := 0
	for i, r := range slices.Backward(runes) {
		switch {
		case r == ')':
			depth++
		case r == '(':
			depth--
		case isSign(r) && depth == 0:
			return i
		}
	}
	return slices.IndexFunc(runes, isSign) // so that the parser can point at the odd bracket
}

// role says which priors a parameter can take.
type role uint8

const (
	anyNumber role = iota
	slope
	positive
	probability
	correlations
)

// mostNames is how many a slot can have.
const mostNames = 6

// slot is a parameter that needs a prior.
type slot struct {
	// names are its own, and then those of ever wider sets that it is in.
	names []string
	role  role
	prior Prior
	// redundancy says why the data cannot set the parameter, if they cannot.
	redundancy error
}

func newSlot(role role, distribution string, names ...string) slot {
	return slot{names: names, role: role, prior: Prior{Name: names[0], Distribution: distribution, Default: true}}
}

func (r role) check(p givenPrior) error {
	switch isLKJ := p.call.text == lkjName; {
	case r != slope && p.horseshoe != nil:
		return p.call.errorf("a horseshoe is a prior for slopes, as in b=horseshoe(), not for %s", p.name)
	case r == correlations && !isLKJ:
		return p.call.errorf("the prior of correlations must be LKJ(eta)")
	case r != correlations && isLKJ:
		return p.call.errorf("LKJ is a prior for the correlations of a group term, not for %s", p.name)
	case r == probability && !isWithinUnit(p.dist):
		return p.call.errorf("%s is a probability, but %v allows values outside 0 to 1; use a prior such as Beta(1, 1)", p.name, p.call)
	case r == positive && allowsNegative(p.dist):
		return p.call.errorf("%s is positive, but %v allows negative values; "+
			"use a prior such as HalfNormal or Exponential, or Truncated(%[2]v, 0, Inf)", p.name, p.call)
	}
	return nil
}

// assign puts given priors in place of defaults. One that names a parameter wins
// over one that names its set.
func assign(slots []slot, given []givenPrior) ([]Prior, error) {
	chosen := make([][mostNames]*givenPrior, len(slots))
	for i := range given {
		p := &given[i]
		matches, rank := match(slots, p.name)
		if len(matches) == 0 {
			var names []string
			for _, s := range slots {
				names = append(names, s.names[0])
			}
			return nil, place{p.call.source, 0}.errorf("no parameter %q takes a prior%s", p.name, display.Suggest(p.name, names))
		}
		for _, k := range matches {
			if chosen[k][rank] != nil {
				return nil, fmt.Errorf("%s is given two priors, %v and %v", p.name, chosen[k][rank].call, p.call)
			}
			if err := slots[k].role.check(*p); err != nil {
				return nil, err
			}
			chosen[k][rank] = p
		}
	}
	priors := make([]Prior, len(slots))
	for k, s := range slots {
		priors[k] = s.prior
		for _, p := range slices.Backward(chosen[k][:]) {
			if p != nil {
				priors[k].Distribution, priors[k].Default = p.call.String(), false
			}
		}
		if s.redundancy != nil && (priors[k].Default || strings.HasSuffix(priors[k].Distribution, "Flat()")) {
			return nil, s.redundancy
		}
	}
	return priors, nil
}

// match returns the slots that have a name, and which of their names it is. If
// none has it exactly, spaces and backquotes are ignored.
func match(slots []slot, name string) (matches []int, rank int) {
	loosely := func(name string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) || r == '`' {
				return -1
			}
			return r
		}, name)
	}
	for _, simplify := range []func(string) string{strings.TrimSpace, loosely} {
		for rank := range mostNames {
			for k, s := range slots {
				if rank < len(s.names) && simplify(s.names[rank]) == simplify(name) {
					matches = append(matches, k)
				}
			}
			if matches != nil {
				return matches, rank
			}
		}
	}
	return nil, 0
}
