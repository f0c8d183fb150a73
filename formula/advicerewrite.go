package formula

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
)

// A rewrite is a formula in parts, which advice changes.
type rewrite struct {
	left   *node
	mean   sumOfTerms
	others map[string]sumOfTerms // by parameter
}

// A sumOfTerms is what + joins on the right of a ~.
type sumOfTerms []*node

func (in *inspection) rewrite() rewrite {
	f := in.Design.formula
	r := rewrite{left: f.tree.args[0], mean: termsOf(f.right), others: map[string]sumOfTerms{}}
	for _, l := range f.others {
		r.others[l.parameter.text] = termsOf(l.right)
	}
	return r
}

// termsOf keeps a subtraction whole.
func termsOf(n *node) sumOfTerms {
	switch {
	case n.is("+") && len(n.args) == 2:
		return slices.Concat(termsOf(n.args[0]), termsOf(n.args[1]))
	case n.is("(") && !isGroupTerm(n):
		return termsOf(n.args[0])
	}
	return sumOfTerms{n}
}

func isGroupTerm(n *node) bool { return n.is("(") && n.args[0].is("|", "||") }

func (s sumOfTerms) texts() (texts []string) {
	for _, n := range s {
		texts = append(texts, n.String())
	}
	return texts
}

func (s sumOfTerms) withoutOffsets() sumOfTerms {
	return slices.DeleteFunc(slices.Clone(s), func(n *node) bool { return n.calls("offset") })
}

func (r rewrite) quoted() string {
	text := r.left.String() + " ~ " + strings.Join(r.mean.texts(), " + ")
	for _, parameter := range slices.Sorted(maps.Keys(r.others)) {
		text += "; " + parameter + " ~ " + strings.Join(r.others[parameter].texts(), " + ")
	}
	return "'" + phrase.Printable(text) + "'"
}

// written returns the node of text that is made of valid parts.
func written(format string, args ...any) *node {
	n, err := parse(fmt.Sprintf(format, args...), 0)
	if err != nil { // It is past a limit on length or nesting.
		return &node{token: token{kind: operator, text: fmt.Sprintf(format, args...)}}
	}
	return n
}

// replaced returns a copy of n with what change gives for each node, or with its parts changed if that is nil.
func (n *node) replaced(change func(*node) *node) *node {
	if next := change(n); next != nil {
		return next
	}
	next := &node{token: n.token}
	for _, arg := range n.args {
		next.args = append(next.args, arg.replaced(change))
	}
	return next
}

func (r rewrite) withResponse(format string) rewrite {
	response := r.left
	if response.is("|") {
		response = response.args[0]
	}
	operand := response
	if response.kind == operator {
		operand = written("(%v)", response)
	}
	r.left = r.left.replaced(func(n *node) *node {
		if n == response {
			return written(format, operand)
		}
		return nil
	})
	return r
}

func (r rewrite) withAddition(addition string) rewrite {
	if r.left.is("|") {
		r.left = written("%v + %s", r.left, addition)
	} else {
		r.left = written("%v | %s", r.left, addition)
	}
	return r
}

func (r rewrite) withSigma() rewrite {
	r.left = r.left.replaced(func(n *node) *node {
		if n.calls("se") {
			return written("se(%v, sigma = TRUE)", n.args[0])
		}
		return nil
	})
	return r
}

// withInteractions crosses the plain variables of the mean in pairs, if they are few.
func (r rewrite) withInteractions() (_ rewrite, changed bool) {
	const mostCrossed = 6
	var plain, rest sumOfTerms
	for _, n := range r.mean {
		if n.kind == name || n.kind == call && !n.calls("offset") && !n.calls("s") {
			plain = append(plain, n)
		} else {
			rest = append(rest, n)
		}
	}
	if len(plain) < 2 || len(plain) > mostCrossed {
		return r, false
	}
	crossed := written("(%s)^2", strings.Join(plain.texts(), " + "))
	if len(plain) == 2 {
		crossed = written("%v * %v", plain[0], plain[1])
	}
	r.mean = append(sumOfTerms{crossed}, rest...)
	return r, true
}

// extend adds a predictor to a sum, or bends the sum along one that it has.
func (in *inspection) extend(s sumOfTerms, predictor string, simple bool) sumOfTerms {
	x := in.nodes[predictor]
	if slices.ContainsFunc(s, func(n *node) bool { return usesInTerm(n, x) }) {
		return in.bend(s, predictor, false)
	}
	s = append(slices.DeleteFunc(slices.Clone(s), func(n *node) bool { return n.kind == number && n.value == 1 }), x)
	if p := in.predictor(predictor); simple || p.Levels != nil {
		return s
	}
	return in.bend(s, predictor, false)
}

// usesInTerm reports whether x, or a basis of it, is a variable of n, outside any group term.
func usesInTerm(n, x *node) bool {
	if n.unexpanded().String() == x.String() {
		return true
	}
	return n.kind == operator && !isGroupTerm(n) && slices.ContainsFunc(n.args, func(arg *node) bool { return usesInTerm(arg, x) })
}

// bend gives a numeric predictor a freer curve than it has. The sum is unchanged if its values allow none.
func (in *inspection) bend(s sumOfTerms, predictor string, parabola bool) sumOfTerms {
	if base := labelOf(in.nodes[predictor].base()); in.nodes[base] != nil {
		predictor = base
	}
	x := in.nodes[predictor]
	if in.predictor(predictor).Levels != nil {
		return s
	}
	// Powers of the predictor would repeat part of the curve.
	s = slices.DeleteFunc(slices.Clone(s), func(n *node) bool {
		isPower := n.base() != n && n.base().String() == x.String()
		parabola = parabola && !isPower
		return isPower
	})
	var uses sumOfTerms
	for _, n := range s {
		if usesInTerm(n, x) {
			uses = append(uses, n)
		}
	}
	if uses == nil {
		s = append(s, x)
	}
	interacts := slices.ContainsFunc(uses, func(n *node) bool { return n.kind == operator })
	return s.withVariable(x, func(n *node) *node { return in.freerCurve(n, predictor, parabola, interacts) })
}

// withVariable changes x, and each basis of it, outside the group terms.
func (s sumOfTerms) withVariable(x *node, change func(*node) *node) (changed sumOfTerms) {
	for _, term := range s {
		changed = append(changed, term.replaced(func(n *node) *node {
			if n.unexpanded().String() == x.String() {
				return change(n)
			} else if n.kind != operator || isGroupTerm(n) {
				return n
			}
			return nil
		}))
	}
	return changed
}

// freerCurve returns what should take the place of n, which is a predictor or a curve in it.
// A smooth cannot be part of an interaction.
func (in *inspection) freerCurve(n *node, predictor string, parabola, interacts bool) *node {
	const largestSize, fewValues, splineSize = 80, 6, 5
	x, values := in.nodes[predictor].unscaled(), distinct(in.predictor(predictor).Values, largestSize)
	switch {
	case n.calls("s"):
		return withBasisSize(n, min(2*basisSize(n), values))
	case values < 3:
		return n
	case parabola && n.unexpanded() == n:
		return written("poly(%v, 2)", x)
	case values < fewValues:
		return written("factor(%v)", x)
	case interacts && n.unexpanded() == n:
		return written("ns(%v, df = %d)", x, splineSize-1)
	case interacts:
		return written("ns(%v, df = %d)", x, min(2*splineSize, values-1))
	case values < defaultSmoothRank:
		return written("s(%v, k = %d)", x, values)
	}
	return written("s(%v)", x)
}

// unscaled returns n without a change of units, which makes no difference to a curve.
func (n *node) unscaled() *node {
	switch {
	case n.calls("scale"), n.calls("center"):
		return n.args[0].unscaled()
	case n.calls("I") && n.args[0].is("/", "*", "+", "-") && len(n.args[0].args) == 2:
		if x, by := n.args[0].args[0], n.args[0].args[1]; x.kind != operator && by.kind == number {
			return x.unscaled()
		}
	}
	return n
}

// base returns x for I(x^2), and otherwise n.
func (n *node) base() *node {
	if n.calls("I") && n.args[0].is("^") && n.args[0].args[1].kind == number {
		return n.args[0].args[0]
	}
	return n
}

func isBasisSize(arg *node) bool { return arg.is("=") && arg.args[0].text == "k" }

func basisSize(smooth *node) int {
	if at := slices.IndexFunc(smooth.args, isBasisSize); at >= 0 && smooth.args[at].args[1].kind == number {
		return int(smooth.args[at].args[1].value)
	}
	return defaultSmoothRank
}

func withBasisSize(smooth *node, size int) *node {
	if size <= basisSize(smooth) {
		return smooth
	}
	args := slices.DeleteFunc(slices.Clone(smooth.args), isBasisSize)
	return &node{smooth.token, append(args, written("k = %d", size))}
}
