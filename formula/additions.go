package formula

import (
	"cmp"
	"slices"
)

// additions are what the left of a formula says beside the response. Each is nil if absent.
type additions struct {
	// A binomial response has trials or failures.
	trials, failures *node
	weights          *node
	// se is a known standard error, to which the family's sigma adds only if addsSigma.
	se        *node
	addsSigma bool
	// intervalEnd is the upper end of a response that is censored to an interval.
	censoring, intervalEnd *node
	// lower and upper truncate the response.
	lower, upper *node
}

func (f *formula) readResponse(n *node) error {
	if n.is("~") {
		return n.errorf("a formula has only one ~; part the formulas of other parameters with ;, as in y ~ x; sigma ~ x")
	}
	if n.is("|") {
		var seen []string
		for _, term := range summands(n.args[1], 1) {
			if term.sign < 0 || slices.Contains(seen, term.text) {
				return term.errorf("%s can only be added, and only once", term.text)
			}
			if err := f.readAddition(term.node); err != nil {
				return err
			}
			seen = append(seen, term.text)
		}
		n = n.args[0]
	}
	f.response = n
	switch {
	case n.calls("cbind") && (len(n.args) != 2 || f.trials != nil):
		return n.errorf("cbind takes two columns, successes and failures, in place of trials")
	case n.calls("cbind"):
		f.response, f.failures = n.args[0], n.args[1]
		return checkArithmetic(n.args...)
	case f.trials != nil:
		return checkArithmetic(n)
	case n.isBasis(), n.calls("s"):
		return n.errorf("%s makes predictors, and cannot be the response", n.text)
	}
	return checkVariable(n)
}

// additionParams lists the arguments of each addition, by brms's names.
var additionParams = map[string]string{
	"trials": "x", "weights": "x", "se": "x, sigma?", "cens": "x, y2?", "trunc": "lb?, ub?",
}

func (a *additions) readAddition(n *node) error {
	params, known := additionParams[n.text]
	if n.kind != call || !known {
		return n.errorf("expected the number of trials, as in successes | trials(n), or else weights(w), se(s), cens(c) or trunc(lb = 0)")
	}
	args, err := arguments(n, params)
	if err != nil {
		return err
	}
	switch n.text {
	case "trials":
		a.trials = args[0]
	case "weights":
		a.weights = args[0]
	case "se":
		a.se = args[0]
		if a.addsSigma, err = flag(args[1]); err != nil {
			return err
		}
		return checkArithmetic(a.se)
	case "cens":
		a.censoring, a.intervalEnd = args[0], args[1]
		return cmp.Or(checkValues(a.censoring), checkArithmetic(present(a.intervalEnd)...))
	case "trunc":
		if len(n.args) == 0 {
			return n.errorf("trunc needs a lower bound lb, an upper bound ub, or both")
		}
		a.lower, a.upper = unlessInfinite(args[0], -1), unlessInfinite(args[1], 1)
	}
	return checkArithmetic(present(args...)...)
}

// present returns the nodes that are not nil.
func present(nodes ...*node) []*node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n == nil })
}

// A summand is one part of a sum, with its sign.
type summand struct {
	*node
	sign float64
}

func summands(n *node, sign float64) []summand {
	switch {
	case n.is("("), n.calls("I") && len(n.args) == 1:
		return summands(n.args[0], sign)
	case !n.is("+", "-"):
		return []summand{{n, sign}}
	}
	last := summands(n.args[len(n.args)-1], arithmetic[n.text](0, sign))
	if len(n.args) == 1 {
		return last
	}
	return append(summands(n.args[0], sign), last...)
}

// trialCounts returns what adds up to the number of trials, if there are any. The successes
// cancel from cbind(hits, size - hits), so that new rows need only size.
func (f *formula) trialCounts() []summand {
	if f.trials != nil {
		return []summand{{f.trials, 1}}
	} else if f.failures == nil {
		return nil
	}
	var left []summand
	for _, s := range append(summands(f.response, 1), summands(f.failures, 1)...) {
		opposite := slices.IndexFunc(left, func(t summand) bool { return t.sign == -s.sign && t.String() == s.String() })
		if opposite >= 0 && len(columnsIn(s.node)) > 0 {
			left = slices.Delete(left, opposite, opposite+1)
		} else {
			left = append(left, s)
		}
	}
	return left
}
