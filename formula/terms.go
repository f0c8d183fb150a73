package formula

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// maxOrder bounds the variables in one interaction.
const maxOrder = 16

// variable is a column, or a function of columns, that terms are made of.
type variable struct {
	*node
	label string
	rank  int // in order of first appearance
}

// term is an interaction of variables, in the order of their ranks. That of a smooth comes first.
type term []*variable

func (t term) String() string {
	labels := make([]string, len(t))
	for i, v := range t {
		labels[i] = v.label
	}
	return strings.Join(labels, ":")
}

func (t term) with(other term) term {
	joined := slices.Concat(t, other)
	slices.SortFunc(joined, func(a, b *variable) int {
		return cmp.Or(cmp.Compare(indicator(b.calls("s")), indicator(a.calls("s"))), a.rank-b.rank)
	})
	return slices.Compact(joined)
}

// key is equal for equal terms. A formula has fewer variables than characters.
func (t term) key() (key [maxOrder]uint16) {
	for i, v := range t {
		key[i] = uint16(v.rank + 1)
	}
	return key
}

// predictor is a sum of terms, as on the right of a formula or the left of a bar.
type predictor struct {
	terms     []term
	intercept int     // 1 if asked for, −1 if removed, and otherwise 0
	extras    []*node // offsets and group terms
	smooths   []smooth
}

func (p predictor) hasIntercept() bool { return p.intercept >= 0 }

// expander applies R's algebra of terms.
type expander struct {
	variables map[string]*variable
	products  int // formed so far
}

// predictor returns the terms of n, with lower orders first.
func (e *expander) predictor(n *node) (predictor, error) {
	e.variables = map[string]*variable{}
	p, err := e.expand(n)
	slices.SortStableFunc(p.terms, func(a, b term) int { return len(a) - len(b) })
	return p, err
}

func (e *expander) expand(n *node) (predictor, error) {
	switch {
	case n.kind == number && (n.value == 0 || n.value == 1):
		return predictor{intercept: int(2*n.value - 1)}, nil
	case n.kind == number:
		return predictor{}, n.errorf("a number here must be 1 or 0, for an intercept or none; put arithmetic inside I()")
	case n.kind == quoted:
		return predictor{}, n.errorf("put a column's name in backquotes, as %s", quote(n.text, "`"))
	case n.calls("offset"):
		return predictor{extras: []*node{n}}, nil
	case n.calls("s"):
		return e.smooth(n)
	case n.kind == name, n.kind == call:
		return predictor{terms: []term{{e.variable(n)}}}, checkVariable(n)
	case n.is("(") && n.args[0].is("|", "||"):
		return predictor{extras: n.args}, nil
	case n.is("("):
		return e.expand(n.args[0])
	case n.is("+", "-"):
		return e.sum(n)
	case n.is(":", "*", "/", "^"):
		terms, err := e.product(n)
		return predictor{terms: terms}, err
	case n.is("|", "||"):
		return predictor{}, n.errorf("a group term needs brackets of its own, as in (1 | store)")
	case n.is("."):
		return predictor{}, n.errorf("a dot can be used only once, and not in a group term")
	}
	return predictor{}, n.errorf("%s cannot join terms; put arithmetic inside I()", n.describe())
}

func (e *expander) variable(n *node) *variable {
	text := n.String()
	if e.variables[text] == nil {
		e.variables[text] = &variable{node: n, label: labelOf(n), rank: len(e.variables)}
	}
	return e.variables[text]
}

func (e *expander) sum(n *node) (left predictor, err error) {
	if len(n.args) == 2 {
		if left, err = e.expand(n.args[0]); err != nil {
			return left, err
		}
	}
	right, err := e.expand(n.args[len(n.args)-1])
	switch {
	case err != nil:
		return left, err
	case n.is("+"):
		left.intercept, left.extras = cmp.Or(right.intercept, left.intercept), append(left.extras, right.extras...)
		left.smooths = append(left.smooths, right.smooths...)
		left.terms, err = union(n, left.terms, right.terms)
		return left, err
	case len(right.extras) > 0:
		return left, n.errorf("an offset or a group term cannot be subtracted")
	}
	left.smooths = slices.DeleteFunc(left.smooths, func(s smooth) bool { return has(right.terms, s.term()) })
	left.intercept = cmp.Or(-right.intercept, left.intercept)
	left.terms = slices.DeleteFunc(left.terms, func(t term) bool { return has(right.terms, t) })
	return left, nil
}

func has(terms []term, t term) bool {
	return slices.ContainsFunc(terms, func(u term) bool { return slices.Equal(t, u) })
}

func (e *expander) product(n *node) ([]term, error) {
	left, err := e.factor(n, n.args[0])
	if err != nil {
		return nil, err
	}
	if n.is("^") {
		return e.power(n, left)
	}
	right, err := e.factor(n, n.args[1])
	if err != nil {
		return nil, err
	}
	outer, kept := left, []term(nil)
	if n.is("*") {
		kept = slices.Concat(left, right)
	} else if n.is("/") {
		outer, kept = []term{slices.Concat(left...)}, left
	}
	pairs, err := e.interact(n, outer, right)
	if err != nil {
		return nil, err
	}
	return union(n, nil, slices.Concat(kept, pairs))
}

// factor expands one side of the product op.
func (e *expander) factor(op, side *node) ([]term, error) {
	p, err := e.expand(side)
	switch {
	case err != nil:
		return nil, err
	case len(p.extras) > 0:
		return nil, op.errorf("an offset or a group term can only be added")
	case len(p.smooths) > 0:
		return nil, op.errorf("a smooth can only be added; for a curve for each group write g + s(x, by = g)")
	case p.intercept != 0, len(p.terms) == 0:
		return nil, op.errorf("%s needs terms on both sides; put arithmetic inside I()", op.describe())
	}
	return p.terms, nil
}

func (e *expander) power(n *node, base []term) (terms []term, err error) {
	exponent := n.args[1]
	if exponent.kind != number || exponent.value < 1 || exponent.value != math.Floor(exponent.value) {
		return nil, exponent.errorf("the order of interactions must be a whole number above 0; put arithmetic inside I()")
	}
	if len(base) == 1 { // R would silently take x^2 for x
		return nil, n.errorf("^ makes interactions of several terms; for a power write I(%v)", n)
	}
	terms = base
	for range int(min(exponent.value, maxOrder+1)) - 1 {
		if terms, err = e.interact(n, base, terms); err != nil {
			return nil, err
		}
	}
	return terms, nil
}

func (e *expander) interact(at *node, left, right []term) ([]term, error) {
	const mostProducts = 200 * maxTerms
	if e.products += len(left) * len(right); e.products > mostProducts {
		return nil, at.errorf("expanding this forms more than %d products of terms", mostProducts)
	}
	var pairs []term
	for _, a := range left {
		for _, b := range right {
			if pairs = append(pairs, a.with(b)); len(pairs[len(pairs)-1]) > maxOrder {
				return nil, at.errorf("this makes an interaction of more than %d variables", maxOrder)
			}
		}
	}
	return union(at, nil, pairs)
}

// union appends to terms those of more that it lacks.
func union(at *node, terms, more []term) ([]term, error) {
	seen := map[[maxOrder]uint16]bool{}
	for _, t := range more {
		if seen[t.key()] {
			continue
		}
		if seen[t.key()] = true; !has(terms, t) {
			terms = append(terms, t)
		}
		if len(terms) > maxTerms {
			return nil, errTooManyTerms(at)
		}
	}
	return terms, nil
}

func errTooManyTerms(at *node) error {
	return at.errorf("this expands to more than %d terms", maxTerms)
}
