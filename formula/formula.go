package formula

import (
	"slices"
	"strings"
)

// formula is what the text of a formula says, before it meets data.
type formula struct {
	tree *node
	// A binomial response has trials or failures.
	response, trials, failures *node
	fixed                      predictor
	offsets                    []*node
	groups                     []groupTerm
}

// groupTerm is a set of coefficients that vary by the levels of by.
type groupTerm struct {
	predictor
	at         *node
	by         term
	correlated bool
}

// parseFormula reads a formula. If it has a dot, others says which columns that stands for.
func parseFormula(text string, others func(left, right *node) []string) (*formula, error) {
	const expected = "a formula has a response, then ~, then predictors, as in y ~ x"
	if strings.HasPrefix(strings.TrimSpace(text), "~") || !strings.Contains(text, "~") {
		return nil, place{text, 0}.errorf(expected)
	}
	tree, err := parse(text, 0)
	if err != nil {
		return nil, err
	}
	if !tree.is("~") {
		return nil, tree.errorf(expected)
	}
	f, left, right := &formula{tree: tree}, tree.args[0], tree.args[1]
	if err := f.readResponse(left); err != nil {
		return nil, err
	}
	if dot := findDot(right); dot != nil {
		if err := fillDot(dot, others(left, right)); err != nil {
			return nil, err
		}
	}
	var e expander
	if f.fixed, err = e.predictor(right); err != nil {
		return nil, err
	}
	for _, extra := range f.fixed.extras {
		if err := f.readExtra(&e, extra); err != nil {
			return nil, err
		}
	}
	response := f.response.String()
	for _, n := range f.variables() {
		if n.String() == response {
			return nil, n.errorf("%s is the response, so it cannot also be a predictor", response)
		}
	}
	return f, nil
}

func (f *formula) readResponse(n *node) error {
	switch f.response = n; {
	case n.is("~"):
		return n.errorf("a formula has only one ~")
	case n.is("|") && (!n.args[1].calls("trials") || len(n.args[1].args) != 1):
		return n.args[1].errorf("expected the number of trials, as in successes | trials(n)")
	case n.is("|"):
		f.response, f.trials = n.args[0], n.args[1].args[0]
		return checkArithmetic(f.response, f.trials)
	case n.calls("cbind") && len(n.args) != 2:
		return n.errorf("cbind takes two columns, successes and failures")
	case n.calls("cbind"):
		f.response, f.failures = n.args[0], n.args[1]
		return checkArithmetic(n.args...)
	}
	return checkVariable(n)
}

func (f *formula) readExtra(e *expander, n *node) error {
	if n.calls("offset") {
		if len(n.args) != 1 {
			return n.errorf("offset takes one argument")
		}
		f.offsets = append(f.offsets, n.args[0])
		return checkArithmetic(n.args[0])
	}
	varying, err := e.predictor(n.args[0])
	if err != nil {
		return err
	}
	groups, err := e.predictor(n.args[1])
	switch nested := slices.Concat(varying.extras, groups.extras); {
	case err != nil:
		return err
	case len(nested) > 0:
		return nested[0].errorf("an offset or a group term cannot be inside a group term")
	case len(varying.terms) == 0 && !varying.hasIntercept():
		return n.errorf("nothing is left to vary by group")
	case len(groups.terms) == 0 || groups.intercept != 0:
		return n.errorf("the right of the bar must name the columns that make the groups")
	}
	for _, by := range groups.terms {
		f.groups = append(f.groups, groupTerm{varying, n, by, n.is("|")})
	}
	if len(f.groups) > maxTerms {
		return errTooManyTerms(n)
	}
	return nil
}

// findDot returns the first dot among the terms of n, or nil.
func findDot(n *node) *node {
	if n.is(".") {
		return n
	}
	if n.kind == operator && !n.is("|", "||") {
		for _, arg := range n.args {
			if dot := findDot(arg); dot != nil {
				return dot
			}
		}
	}
	return nil
}

// fillDot turns a dot into the sum of the columns, in brackets.
func fillDot(dot *node, columns []string) error {
	if len(columns) == 0 {
		return dot.errorf("there are no other columns for the dot to stand for")
	} else if len(columns) > maxTerms {
		return errTooManyTerms(dot)
	}
	var sum *node
	for _, column := range columns {
		next := &node{token: token{place: dot.place, kind: name, text: column}}
		if sum != nil {
			next = &node{token{place: dot.place, kind: operator, text: "+"}, []*node{sum, next}}
		}
		sum = next
	}
	dot.text, dot.args = "(", []*node{sum}
	return nil
}

// variables returns those of all terms and groupings.
func (f *formula) variables() (nodes []*node) {
	terms, seen := slices.Clone(f.fixed.terms), map[*variable]bool{}
	for _, g := range f.groups {
		terms = append(append(terms, g.terms...), g.by)
	}
	for _, v := range slices.Concat(terms...) {
		if !seen[v] {
			nodes, seen[v] = append(nodes, v.node), true
		}
	}
	return nodes
}

// trialCounts returns the expressions whose sum is the number of trials, if there are any.
func (f *formula) trialCounts() []*node {
	if f.trials != nil {
		return []*node{f.trials}
	} else if f.failures != nil {
		return []*node{f.response, f.failures}
	}
	return nil
}
