package constraint

import (
	"cmp"
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/family"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/model"
)

var families = family.Of[dist.Distribution, dist.Support, dist.LocationScale]()

// ScaleSuffix ends the name of a term that [Constraint.Declare] adds as a part of a prior.
const ScaleSuffix = "~scale"

// Declare adds a parameter with this support to a model. prior, unless it is nil, is a distribution whose
// log density the program adds for the whole parameter. It becomes the site's own if that changes the posterior
// only by a constant factor. Otherwise the site is flat, and the caller must add the term.
func (c Constraint) Declare(m *model.Model, name string, prior *dist.Distribution) (value Expr, usedPrior bool) {
	size := model.Size(c.Shape...)
	if prior == nil || prior.Fits(c.Shape) != nil || prior.Support().Discrete || prior.Support().PointMasses {
		return m.Param(name, c.flat(), size), false
	}
	if sigma, ok := centredScale(*prior); ok && c.Kind == syntax.SumToZeroVector && len(sigma.Shape()) == 0 {
		value = m.Param(name, dist.ZeroSumNormal(sigma), size)
		if !sigma.IsConst() { // The program divides by sigma once more than the plane has dimensions.
			vectors := autodiff.Shape(c.Shape[:len(c.Shape)-1]).Size()
			m.AddLogPrior(name+ScaleSuffix, sigma.Log().Scale(-float64(vectors)))
		}
		return value, true
	}
	if restricted := c.restrict(*prior); restricted.Fits(c.Shape) == nil {
		return m.Param(name, restricted, size), true
	}
	return m.Param(name, c.flat(), size), false
}

// restrict returns d on this support, or the zero Distribution if there is no such.
func (c Constraint) restrict(d dist.Distribution) dist.Distribution {
	own, wanted := d.Support().Structure, c.support()
	switch {
	case own <= dist.Circle && wanted.Structure == dist.Unstructured:
		return bounded(d, c.Lower, c.Upper)
	case d.Rank() == 0 && wanted.Structure == dist.Increasing:
		return dist.Ordered(bounded(d, wanted.Lower, none))
	case own == wanted.Structure && own > dist.Increasing:
		return d
	}
	return dist.Distribution{}
}

// flat returns a prior whose density is constant on the support, and proper where that is cheap.
func (c Constraint) flat() dist.Distribution {
	switch s := c.support(); s.Structure {
	case dist.Unstructured, dist.Increasing:
		if c.Series && c.Kind == syntax.Unconstrained && c.Lower != none && c.Upper != none {
			return dist.Bounded(families.FlatOn(dist.Support{}), c.Lower, c.Upper) // which the engine can whiten
		}
		return c.restrict(dist.Flat())
	case dist.Simplex:
		return dist.Dirichlet(1)
	default:
		return families.FlatOn(s)
	}
}

// bounded returns d between two bounds, as a family of its own if there is one.
func bounded(d dist.Distribution, lower, upper Expr) dist.Distribution {
	own := d.Support()
	if !adds(lower, own.Lower, math.Inf(-1), Expr.LessEq) {
		lower = none
	}
	if !adds(upper, own.Upper, math.Inf(1), Expr.GreaterEq) {
		upper = none
	}
	if lower == none && upper == none {
		return d
	}
	if half, ok := halved(d); ok && upper == none && isAlways(lower, 0) {
		return half
	}
	if uniform := dist.Uniform(lower, upper); families.SameFamily(d, dist.Flat()) && uniform.Err() == nil && uniform.IsConst() {
		return uniform
	}
	return dist.Bounded(d, cmp.Or(lower, autodiff.Const(math.Inf(-1))), cmp.Or(upper, autodiff.Const(math.Inf(1))))
}

// adds reports whether a bound may cut off something that a distribution's own leaves.
func adds(bound, own Expr, unbounded float64, beyond func(bound, own Expr) Expr) bool {
	return bound != none && bound != own && !isAlways(bound, unbounded) && (own == none || !isAlways(beyond(bound, own), 1))
}

// halved returns the family of the positive half of a constant d that is symmetric about 0.
// One whose scale varies is better left under [dist.Bounded], which the engine non-centres.
func halved(d dist.Distribution) (half dist.Distribution, ok bool) {
	p := d.Args()
	sigma, isNormal := centredScale(d)
	switch {
	case !d.IsConst():
		return half, false
	case isNormal:
		return dist.HalfNormal(sigma), true
	case families.SameFamily(d, dist.Cauchy(0, 1)):
		return dist.HalfCauchy(p[1]), isAlways(p[0], 0)
	case families.SameFamily(d, dist.StudentT(1, 0, 1)):
		return dist.HalfStudentT(p[0], p[2]), isAlways(p[1], 0)
	}
	return dist.HalfFlat(), families.SameFamily(d, dist.Flat())
}

// centredScale returns the scale of a normal about 0.
func centredScale(d dist.Distribution) (sigma Expr, ok bool) {
	if p := d.Args(); families.SameFamily(d, dist.Normal(0, 1)) && isAlways(p[0], 0) {
		return p[1], true
	}
	return none, false
}
