package dist

import (
	"errors"
	"fmt"
	"math"
)

// Support is the set of values that a distribution can take. The zero Support
// is all real numbers.
type Support struct {
	// Lower and Upper are bounds on each element. The zero Expr means none.
	Lower, Upper Expr
	// Discrete restricts the set to whole numbers.
	Discrete bool
	// PointMasses says that some values of a continuous set have a probability of
	// their own, as a censoring limit does.
	PointMasses bool
	// Structure ties the elements together.
	Structure Structure

	total Expr // of each row of counts
}

// Structure is a constraint on a value beyond its bounds. It holds along the last
// axes: one on vectors in each row of a matrix, and one on matrices in each of an array.
type Structure uint8

// The structures.
const (
	Unstructured      Structure = iota
	Circle                      // angles from −π to π, where the two ends meet
	Increasing                  // a vector in increasing order
	Simplex                     // a vector that is not negative and sums to 1
	ZeroSum                     // a vector that sums to 0
	CorrelationFactor           // the lower Cholesky factor of a correlation matrix
	Correlation                 // a correlation matrix
	CovarianceFactor            // a lower-triangular matrix with a positive diagonal, which may have more rows than columns
	Covariance                  // a symmetric, positive definite matrix
	SimplexColumns              // a matrix in which each column is a Simplex
	ZeroSumMargins              // a matrix in which each row and each column sums to 0
	UnitLength                  // a vector whose squares sum to 1
)

func nonNegative([]Expr) Support { return Support{Lower: zero} }
func counts([]Expr) Support      { return Support{Lower: zero, Discrete: true} }

// support returns the family's support, without the bounds that are infinite.
func (f *Family) support(p []Expr) Support {
	if f.Support == nil {
		return Support{}
	}
	s := f.Support(p)
	s.Lower, s.Upper = unlessAll(s.Lower, math.Inf(-1)), unlessAll(s.Upper, math.Inf(1))
	return s
}

// unlessAll returns none if x is a constant whose elements all equal value.
func unlessAll(x Expr, value float64) Expr {
	if at, _ := x.Find(func(v float64) bool { return v != value }); at < 0 && x.IsConst() {
		return none
	}
	return x
}

func (s Support) isConst() bool {
	return (s.Lower == none || s.Lower.IsConst()) && (s.Upper == none || s.Upper.IsConst())
}

// withFixedBounds leaves out the bounds that depend on parameters.
func (s Support) withFixedBounds() Support {
	if !s.Lower.IsConst() {
		s.Lower = none
	}
	if !s.Upper.IsConst() {
		s.Upper = none
	}
	return s
}

func (s Support) validate(eventRank int) error {
	if s.Structure > UnitLength || s.Structure > Circle && eventRank == 0 {
		return errors.New("the support's Structure is unknown, or needs a Rank above 0")
	}
	if s.Structure == Increasing && rank(s.Lower)+rank(s.Upper) > 0 {
		return errors.New("the bounds of ordered values must be scalars")
	}
	if s.Lower == none && s.Upper == none {
		return nil
	}
	lower, upper := s.ends()
	ordered := lower.Less(upper)
	if s.Discrete {
		ordered = lower.LessEq(upper.Floor()).Mul(lower.Less(infinity)).Mul(upper.Greater(minusInfinity))
	}
	if at, _ := ordered.Find(isZero); at >= 0 {
		return fmt.Errorf("the lower bound must be below the upper bound, but for %s it is not", ordered.Shape().Place(at))
	}
	return ordered.Err()
}

// ends returns the bounds, with infinities where there are none.
func (s Support) ends() (lower, upper Expr) {
	lower, upper = s.Lower, s.Upper
	if lower == none {
		lower = minusInfinity
	}
	if upper == none {
		upper = infinity
	}
	return inEachRow(lower, upper), inEachRow(upper, lower)
}

// narrowed returns the part of the set that lies between two more bounds.
func (s Support) narrowed(lower, upper Expr) Support {
	tighter := func(old, bound Expr, choose func(a, b Expr) Expr) Expr {
		switch {
		case bound == none:
			return old
		case old == none:
			return bound
		}
		return choose(inEachRow(old, bound), inEachRow(bound, old))
	}
	s.Lower = tighter(s.Lower, unlessAll(lower, math.Inf(-1)), Expr.Max)
	s.Upper = tighter(s.Upper, unlessAll(upper, math.Inf(1)), Expr.Min)
	if s.Structure == Circle {
		s.Structure = Unstructured
	}
	return s
}

// union returns a set that holds both s and t.
func (s Support) union(t Support) Support {
	wider := func(a, b Expr, choose func(a, b Expr) Expr) Expr {
		if a == none || b == none {
			return none
		}
		return choose(inEachRow(a, b), inEachRow(b, a))
	}
	s.Lower, s.Upper = wider(s.Lower, t.Lower, Expr.Min), wider(s.Upper, t.Upper, Expr.Max)
	if s.Structure != t.Structure {
		s.Structure = Unstructured
	}
	s.PointMasses = s.PointMasses || t.PointMasses
	s.total = none
	return s
}

// contains is 1 for the observations of x that are in the set, and 0 for the
// others. The first batch dimensions of x count observations.
func (s Support) contains(x Expr, batch int) Expr {
	structured, _ := s.structured(x)
	return all(s.bounded(x), batch).Mul(all(structured, batch))
}

// bounded tests each element.
func (s Support) bounded(x Expr) Expr {
	inside := one
	if s.Lower != none {
		inside = inside.Mul(x.GreaterEq(inEachRow(s.Lower, x)))
	}
	if s.Upper != none {
		inside = inside.Mul(x.LessEq(inEachRow(s.Upper, x)))
	}
	if s.Discrete {
		inside = inside.Mul(x.Eq(x.Floor()))
	}
	return inside
}

// structured tests each row or matrix, and says what a failure means.
func (s Support) structured(x Expr) (inside Expr, failure string) {
	switch {
	case s.total != none:
		return x.RowSums().Eq(s.total), "does not sum to n"
	case s.Structure == Increasing:
		return all(differences(x).GreaterEq(zero), rank(x)-1), "is not in increasing order"
	case s.Structure == Simplex:
		return simplex.admits(x), "does not sum to 1"
	case s.Structure == ZeroSum:
		return sumsToZero(x), "does not sum to 0"
	case s.Structure == UnitLength:
		return near(x.Square().RowSums(), one), "does not have length 1"
	}
	if set, ok := matrixSets[s.Structure]; ok {
		return each(x, 2, set.contains), set.failure
	}
	return one, ""
}
