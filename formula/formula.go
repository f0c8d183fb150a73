package formula

import (
	"slices"
	"strings"
)

// formula is what the text of a formula says, before it meets data.
type formula struct {
	// tree is the response's own formula.
	tree     *node
	response *node
	additions
	// The embedded linear predictor is the mean's, and others are those of the family's own parameters.
	linear
	others []linear
}

// linear is the right of one ~.
type linear struct {
	// parameter is on the left, and is nil for the mean.
	parameter *node
	right     *node
	fixed     predictor
	offsets   []*node
	groups    []groupTerm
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
	whole, err := parse(text, 0)
	if err != nil {
		return nil, err
	}
	parts := formulasIn(whole)
	if !parts[0].is("~") {
		return nil, parts[0].errorf(expected)
	}
	f := &formula{tree: parts[0]}
	left, right := f.tree.args[0], f.tree.args[1]
	if err := f.readResponse(left); err != nil {
		return nil, err
	}
	if dot := findDot(right); dot != nil {
		if err := fillDot(dot, others(left, right)); err != nil {
			return nil, err
		}
	}
	if f.linear, err = readLinear(nil, right); err != nil {
		return nil, err
	}
	for _, part := range parts[1:] {
		if err := f.readOther(part); err != nil {
			return nil, err
		}
	}
	response := f.response.String()
	for _, n := range f.variables() {
		if n.String() == response || (n.calls("s") || n.isBasis()) && n.args[0].String() == response {
			return nil, n.errorf("%s is the response, so it cannot also be a predictor", response)
		}
	}
	return f, nil
}

// formulasIn returns the parts of a; b or of bf(a, b).
func formulasIn(n *node) (parts []*node) {
	if isList := n.is(";") || n.calls("bf") || n.calls("brmsformula"); !isList || len(n.args) == 0 {
		return []*node{n}
	}
	for _, arg := range n.args {
		parts = append(parts, formulasIn(arg)...)
	}
	return parts
}

func (f *formula) readOther(n *node) error {
	if !n.is("~") || n.args[0].kind != name {
		return n.errorf("expected the formula of one of the family's parameters, as in sigma ~ x")
	}
	other, err := readLinear(n.args[0], n.args[1])
	f.others = append(f.others, other)
	return err
}

func readLinear(parameter, right *node) (l linear, err error) {
	l = linear{parameter: parameter, right: right}
	var e expander
	if l.fixed, err = e.predictor(right); err != nil {
		return l, err
	}
	for _, extra := range l.fixed.extras {
		if err := l.readExtra(&e, extra); err != nil {
			return l, err
		}
	}
	return l, nil
}

// linears returns every linear predictor, the mean's first.
func (f *formula) linears() []linear { return slices.Concat([]linear{f.linear}, f.others) }

// predicts reports whether a parameter of the family has a formula.
func (f *formula) predicts(parameter string) bool {
	return slices.ContainsFunc(f.others, func(l linear) bool { return l.parameter.text == parameter })
}

func (l *linear) readExtra(e *expander, n *node) error {
	if n.calls("offset") {
		if len(n.args) != 1 {
			return n.errorf("offset takes one argument")
		}
		l.offsets = append(l.offsets, n.args[0])
		return checkArithmetic(n.args[0])
	}
	if n.args[0].is("|", "||") {
		return n.args[0].errorf("group terms cannot share their correlations by a label; write (%v | %v)", n.args[0].args[0], n.args[1])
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
	case len(varying.smooths)+len(groups.smooths) > 0:
		return n.errorf("a smooth cannot be inside a group term; for a curve for each group write g + s(x, by = g)")
	case slices.ContainsFunc(slices.Concat(groups.terms...), (*variable).isBasis):
		return n.errorf("a basis cannot make groups")
	case len(varying.terms) == 0 && !varying.hasIntercept():
		return n.errorf("nothing is left to vary by group")
	case len(groups.terms) == 0 || groups.intercept != 0:
		return n.errorf("the right of the bar must name the columns that make the groups")
	}
	for _, by := range groups.terms {
		l.groups = append(l.groups, groupTerm{varying, n, by, n.is("|")})
	}
	if len(l.groups) > maxTerms {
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

// variables returns those of all terms and groupings, of every parameter.
func (f *formula) variables() (nodes []*node) {
	var terms []term
	for _, l := range f.linears() {
		terms = append(terms, l.fixed.terms...)
		for _, g := range l.groups {
			terms = append(append(terms, g.terms...), g.by)
		}
	}
	seen := map[*variable]bool{}
	for _, v := range slices.Concat(terms...) {
		if !seen[v] {
			nodes, seen[v] = append(nodes, v.node), true
		}
	}
	return nodes
}

// columns returns the names of all columns in the formula, even those that are only subtracted.
func (f *formula) columns() []*node {
	nodes := present(f.response, f.trials, f.failures, f.weights, f.se, f.censoring, f.intervalEnd, f.lower, f.upper)
	for _, l := range f.linears() {
		nodes = append(nodes, l.right)
	}
	return columnsIn(nodes...)
}
