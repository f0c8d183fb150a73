package target

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
)

// standardised non-centres a parameter whose prior's width varies: its unconstrained form is
// location + scale·z, and z is the coordinate. So nothing ever forms θ − μ, which has no
// digits left in the neck of a funnel. Package latent goes on from there.
type standardised struct {
	transform // from the unconstrained form
	// Standard is exactly the prior of z if that is known. Otherwise z is only near a standard normal.
	dist.LocationScale
	exact bool
}

// deepestStandardised is the longest chain of parameters that is non-centred. Each link makes
// the next depend on one more coordinate, so a longer one, as in a series, is sparser as written.
const deepestStandardised = 8

// transformOf returns the transform of an unknown whose prior is the end of a chain of so many.
func (how Mode) transformOf(site Site, depth int) transform {
	plain := how.transform(site.support())
	if how < Recentred || site.Kind != Parameter || site.walls != nil || site.Value.Shape().Size() == 0 {
		return plain
	}
	if clamp, ok := newSoftClamp(site); ok && how != firstRelease {
		return clamp
	}
	unscaled := plain
	if site.isSimplex() && !site.penalised && !families.IsCustom(site.Dist) && how != firstRelease {
		unscaled = stickBreaking{}
	}
	if site.Dist.IsConst() {
		return unscaled
	}
	form, exact := site.Dist.LocationScale()
	ok := exact
	if how != firstRelease && !exact {
		form, exact, ok = families.Unconstrained(site.Dist, zero.Expand(site.Value))
	}
	if !ok || form.Scale.IsConst() || how != firstRelease && depth > deepestStandardised {
		return unscaled
	}
	return standardised{plain, form, exact}
}

// Constrain gives the log Jacobian of the whole way from z.
func (s standardised) Constrain(z Expr, shape autodiff.Shape) (value, logJacobian Expr) {
	var spread Expr
	switch {
	case !s.Factor:
		spread = s.Scale.Mul(z)
	case len(z.Shape()) == 1:
		spread = s.Scale.MatMul(z)
	default:
		spread = likeShape(asRows(z).MatMul(s.Scale.T()), z.Shape())
	}
	value, logJacobian = s.transform.Constrain(s.locationLike(z).Add(spread), shape)
	return value, logJacobian.Add(s.logScale(z))
}

func (s standardised) Unconstrain(value Expr) Expr {
	free := s.transform.Unconstrain(value)
	deviation := free.Sub(s.locationLike(free))
	switch {
	case !s.Factor:
		return deviation.Div(s.Scale)
	case len(free.Shape()) == 1:
		return s.Scale.SolveLower(deviation)
	}
	return likeShape(s.Scale.SolveLower(asRows(deviation).T()).T(), free.Shape())
}

// locationLike repeats a multivariate normal's mean in each row.
func (s standardised) locationLike(z Expr) Expr {
	if !s.Factor || len(s.Location.Shape()) != 1 || len(z.Shape()) == 1 {
		return s.Location
	}
	return likeShape(s.Location.ExpandRows(asRows(z)), z.Shape())
}

// scales returns what multiplies each element of z, leaving aside the earlier elements.
func (s standardised) scales(z Expr) Expr {
	switch {
	case !s.Factor:
		return s.Scale.Expand(z)
	case len(z.Shape()) == 1:
		return s.Scale.Diagonal()
	}
	return likeShape(s.Scale.Diagonal().ExpandRows(asRows(z)), z.Shape())
}

// logScale is the log Jacobian from z to the coordinates of the model as written.
func (s standardised) logScale(z Expr) Expr { return s.scales(z).Log().Sum() }

// logDensity returns that of z under Standard.
func (s standardised) logDensity(z Expr) Expr {
	guard := s.Guard
	if s.Factor {
		guard = guard.Sum()
	}
	// The usual formula is NaN for a negative scale, by its log. This one needs telling.
	return s.Standard.LogDensityWithin(z).Add(guard).Add(s.scales(z).GreaterEq(zero).Log())
}

// asRows makes a matrix of an array, with a row for each run along its last axis.
func asRows(x Expr) Expr {
	if shape := x.Shape(); len(shape) > 2 {
		return x.Reshape(-1, shape[len(shape)-1])
	}
	return x
}

// likeShape is the inverse of asRows.
func likeShape(rows Expr, shape autodiff.Shape) Expr {
	if len(shape) > 2 {
		return rows.Reshape(shape...)
	}
	return rows
}
