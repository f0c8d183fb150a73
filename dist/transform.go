package dist

import "github.com/kurumi-mcmc/kurumi/autodiff"

// FreeShape returns the shape of the unconstrained form of a value.
func (s Support) FreeShape(value autodiff.Shape) autodiff.Shape { return value }

// Constrain maps unconstrained numbers to a value of the given shape in the
// set, and returns the log of the determinant of that map's Jacobian.
func (s Support) Constrain(free Expr, shape autodiff.Shape) (value, logJacobian Expr) {
	switch {
	case s.Lower != none && s.Upper != none:
		width := s.Upper.Sub(s.Lower)
		slope := width.Log().Add(free.LogSigmoid()).Add(free.Neg().LogSigmoid())
		return s.Lower.Add(width.Mul(free.Sigmoid())), slope.Broadcast(shape...).Sum()
	case s.Lower != none:
		return s.Lower.Add(free.Exp()), free.Sum()
	case s.Upper != none:
		return s.Upper.Sub(free.Exp()), free.Sum()
	}
	return free, zero
}

// Unconstrain is the inverse of [Support.Constrain].
func (s Support) Unconstrain(value Expr) Expr {
	switch {
	case s.Lower != none && s.Upper != none:
		return value.Sub(s.Lower).Log().Sub(s.Upper.Sub(value).Log())
	case s.Lower != none:
		return value.Sub(s.Lower).Log()
	case s.Upper != none:
		return s.Upper.Sub(value).Log()
	}
	return value
}
