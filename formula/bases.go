package formula

import (
	"cmp"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Limits on a basis.
const (
	mostBasisColumns = 200
	highestDegree    = 20
)

// basisCall is a call of poly, bs or ns, with R's arguments.
type basisCall struct {
	*node
	x      *node
	degree int
	// df is 0, and knots and boundary are nil, where they are not given.
	df              int
	knots, boundary []float64
	raw, intercept  bool
}

// placement is what a basis has learnt from its data.
type placement struct {
	// Knots include both ends.
	Knots []float64 `json:"knots,omitempty"`
	// Centres are those of a polynomial's recurrence, and Norms scale it.
	Centres []float64 `json:"centres,omitempty"`
	Norms   []float64 `json:"norms,omitempty"`
}

var basisParams = map[string]string{
	"poly": "x, degree?, raw?",
	"bs":   "x, df?, knots?, degree?, intercept?, Boundary.knots?",
	"ns":   "x, df?, knots?, intercept?, Boundary.knots?",
}

func (n *node) isBasis() bool { return n.kind == call && basisParams[n.text] != "" }

func readBasis(n *node) (c basisCall, err error) {
	args, err := arguments(n, basisParams[n.text])
	if err != nil {
		return c, err
	} else if args[0] != n.args[0] {
		return c, n.errorf("%s takes a column first", n.text)
	}
	c = basisCall{node: n, x: args[0]}
	var mistakes [6]error
	mistakes[0] = checkArithmetic(c.x)
	if n.calls("poly") {
		c.degree, mistakes[1] = wholeNumber(args[1], "the degree", 1, 1, highestDegree)
		c.raw, mistakes[2] = flag(args[2])
		return c, cmp.Or(mistakes[:]...)
	}
	if n.calls("ns") {
		args = slices.Insert(args, 3, nil)
	}
	c.degree, mistakes[1] = wholeNumber(args[3], "the degree", cubic, 1, highestDegree)
	c.intercept, mistakes[2] = flag(args[4])
	c.df, mistakes[3] = wholeNumber(args[1], "df", 0, c.leastColumns(), mostBasisColumns)
	c.knots, mistakes[4] = readKnots(args[2])
	c.boundary, mistakes[5] = readKnots(args[5])
	if args[5] != nil && len(c.boundary) != 2 {
		return c, cmp.Or(mistakes[5], args[5].errorf("expected two boundary knots"))
	}
	return c, cmp.Or(mistakes[:]...)
}

// leastColumns counts those of a spline with no inner knots.
func (c basisCall) leastColumns() int {
	if c.calls("ns") {
		return 1 + int(indicator(c.intercept))
	}
	return c.degree + int(indicator(c.intercept))
}

func readKnots(list *node) (knots []float64, err error) {
	if list == nil {
		return nil, nil
	}
	for _, element := range elements(list) {
		knot, ok := constant(element)
		if !ok || !vec.Finite(knot) || len(knots) == mostBasisColumns {
			return nil, element.errorf("expected up to %d numbers, as in c(1, 2.5)", mostBasisColumns)
		}
		knots = append(knots, knot)
	}
	slices.Sort(knots)
	return knots, nil
}

// basis returns the columns of poly, bs or ns.
func (f frame) basis(n *node) ([][]float64, error) {
	c, _ := readBasis(n) // the parser has checked it
	x, err := f.numbers(c.x)
	if err != nil {
		return nil, err
	}
	if f.learning {
		if f.memory.Bases[n.String()], err = c.place(x); err != nil {
			return nil, err
		}
	}
	columns, err := c.columns(x, f.memory.Bases[n.String()])
	return columns, cmp.Or(err, f.checkBasis(n, c.x, x, columns))
}

func (c basisCall) place(x []float64) (placement, error) {
	sorted := slices.Sorted(slices.Values(x))
	if c.calls("poly") {
		if distinct := len(slices.Compact(sorted)); distinct <= c.degree && !c.raw {
			return placement{}, c.errorf("%v has %d distinct values, so the degree must be under %[2]d", c.x, distinct)
		} else if c.raw {
			return placement{}, nil
		}
		return orthogonalPolynomials(x, c.degree), nil
	}
	ends, inner := c.boundary, c.knots
	if ends == nil {
		ends = []float64{sorted[0], sorted[len(sorted)-1]}
	}
	sorted = slices.DeleteFunc(sorted, func(v float64) bool { return v < ends[0] || v > ends[1] })
	if count := c.df - c.leastColumns(); inner == nil && len(sorted) > 0 {
		for k := range count {
			inner = append(inner, vec.Quantile(sorted, float64(k+1)/float64(count+1)))
		}
	}
	knots := slices.Concat(ends[:1], inner, ends[1:])
	if !slices.IsSorted(knots) || len(slices.Compact(slices.Clone(knots))) < len(knots) {
		return placement{}, c.errorf("the knots must differ and lie between the ends, but with the ends they are %v; "+
			"give a smaller df or other knots, or write s(%v)", knots, c.x)
	}
	return placement{Knots: knots}, nil
}

func (c basisCall) columns(x []float64, p placement) ([][]float64, error) {
	switch {
	case c.raw:
		return powers(x, c.degree), nil
	case c.calls("poly") && len(p.Centres) == c.degree && len(p.Norms) == c.degree+1:
		return p.polynomials(x), nil
	case c.calls("poly"), len(p.Knots) < 2:
		return nil, errNotStored("the basis", c.String())
	case c.calls("ns"):
		return naturalSplines(x, p.Knots, c.intercept)
	}
	columns, err := polynomialSplines(x, p.Knots, c.degree)
	if err != nil || c.intercept {
		return columns, err
	}
	return columns[1:], nil
}
