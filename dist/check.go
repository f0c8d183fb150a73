package dist

import (
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// Check returns an error that names the first observation in the constant x
// whose density is zero or infinite whatever the parameters. Elements whose
// weight is 0 are passed over.
func (d Distribution) Check(x, weights Expr) error {
	d = d.Expand(x)
	if err := d.Fits(x.Shape()); err != nil {
		return err
	}
	d.args = d.family.byPosition(d.args, x)
	s := d.Support().withFixedBounds()
	if at, _ := autodiff.Where(weights, s.bounded(x), one).Expand(x).Find(isZero); at >= 0 {
		return fmt.Errorf("%s, which %s cannot produce", describe(x, at), d.Name())
	}
	counted := weights.Eq(zero).OneMinus()
	if inside, failure := s.structured(x); failure != "" {
		if at, _ := autodiff.Where(all(counted, rank(inside)), inside, one).Find(isZero); at >= 0 {
			return fmt.Errorf("%s %s, so %s cannot produce it", inside.Shape().Place(at), failure, d.Name())
		}
	}
	return d.probe(x, counted)
}

func describe(x Expr, at int) string {
	_, value := x.Reshape(-1).At(at).Find(func(float64) bool { return true })
	return fmt.Sprintf("%s is %v", x.Shape().Place(at), value)
}

// probe tries the density with typical values in place of the parameters.
func (d Distribution) probe(x, counted Expr) error {
	suspect := d.suspects(x)
	if unlessAll(suspect, 0) == none {
		return nil
	}
	p := slices.Clone(d.args)
	for i, param := range d.family.Params {
		if !p[i].IsConst() {
			p[i] = param.Domain.typical(p[i])
		}
	}
	batch := rank(x) - d.family.Rank
	points := autodiff.Where(all(counted, batch).Mul(suspect), d.family.masked(x, p), zero).Broadcast(x.Shape()[:batch]...)
	at, _ := points.Find(vec.NotFinite)
	switch {
	case at < 0:
		return nil
	case d.family.Rank > 0:
		return fmt.Errorf("the density of %s is zero or infinite at %s", d.Name(), points.Shape().Place(at))
	}
	return fmt.Errorf("%s, where the density of %s is zero or infinite", describe(x, at), d.Name())
}

// suspects marks the observations at which a density that is not finite for
// typical arguments is not finite for any. Elsewhere it may only have overflowed.
func (d Distribution) suspects(x Expr) Expr {
	fixed, s := true, d.Support()
	d.family.walk(d.args, func(f *Family, p []Expr) { fixed = fixed && f.support(p).isConst() })
	switch {
	case !fixed:
		return zero
	case d.IsConst(), s.Discrete && slices.ContainsFunc(d.args, Expr.IsConst):
		return one
	case s.Discrete, s.Lower == none && s.Upper == none:
		return zero
	}
	lower, upper := s.ends()
	interior := x.Greater(inEachRow(lower, x)).Mul(x.Less(inEachRow(upper, x)))
	return all(interior, rank(x)-d.family.Rank).OneMinus()
}
