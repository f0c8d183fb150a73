package dist

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Support is the set of values that a distribution can take. The zero Support
// is all real numbers.
type Support struct {
	// Lower and Upper are bounds. The zero Expr means none.
	Lower, Upper Expr
	// Discrete restricts the set to whole numbers.
	Discrete bool
}

var (
	zero = lift(0)
	one  = lift(1)
	none Expr
)

func nonNegative([]Expr) Support { return Support{Lower: zero} }

func isZero(v float64) bool { return v == 0 }

func (s Support) validate() error {
	if s.Lower == none || s.Upper == none {
		return nil
	}
	ordered := s.Lower.Less(s.Upper)
	if at, _ := ordered.Find(isZero); at >= 0 {
		return fmt.Errorf("the lower bound must be below the upper bound, but for %s it is not", ordered.Shape().Place(at))
	}
	return ordered.Err()
}

// contains is 1 where x is in the set, and 0 elsewhere.
func (s Support) contains(x Expr) Expr {
	inside := one
	if s.Lower != none {
		inside = inside.Mul(x.GreaterEq(s.Lower))
	}
	if s.Upper != none {
		inside = inside.Mul(x.LessEq(s.Upper))
	}
	if s.Discrete {
		inside = inside.Mul(x.Eq(x.Floor()))
	}
	return inside
}

// Check returns an error that names the first element of the constant x that
// cannot occur, whatever the parameters. Elements whose weight is 0 are passed over.
func (d Distribution) Check(x, weights Expr) error {
	if err := d.Fits(x.Shape()); err != nil {
		return err
	}
	s := d.Support()
	if !s.Lower.IsConst() {
		s.Lower = none
	}
	if !s.Upper.IsConst() {
		s.Upper = none
	}
	if at, _ := autodiff.Where(weights, s.contains(x), one).Find(isZero); at >= 0 {
		_, value := x.Reshape(-1).At(at).Find(func(float64) bool { return true })
		return fmt.Errorf("%s is %v, which %s cannot produce", x.Shape().Place(at), value, d.Name())
	}
	return nil
}
