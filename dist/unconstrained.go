package dist

import (
	"strings"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// unconstrained says where the mass of a value like the given one lies in its unconstrained form, for some
// families that have no [Distribution.LocationScale]. Unless it is exact, Location and Scale are only near that form's
// mean and sd, and the other fields are not set.
func (d Distribution) unconstrained(like Expr) (form LocationScale, exact, ok bool) {
	f, p := d.family, d.family.byPosition(d.args, like)
	switch {
	case f == zeroSumNormal:
		free := zero.Broadcast(Support{Structure: ZeroSum}.FreeShape(like.Shape())...)
		guard := d.guard(p).Sum()
		return LocationScale{Location: zero, Scale: alongRows(p[0], free), Standard: normal.New(zero, one), Guard: guard}, true, true
	case f == gamma:
		form = LocationScale{Location: meanLogGamma(p[0]).Sub(p[1].Log()), Scale: varianceLogGamma(p[0]).Sqrt()}
	case f == inverseGamma:
		form = LocationScale{Location: p[1].Log().Sub(meanLogGamma(p[0])), Scale: varianceLogGamma(p[0]).Sqrt()}
	case f == weibull:
		form = LocationScale{Location: p[1].Log(), Scale: one.Div(p[0])}
	case f == betaFamily:
		form.Location = meanLogGamma(p[0]).Sub(meanLogGamma(p[1]))
		form.Scale = varianceLogGamma(p[0]).Add(varianceLogGamma(p[1])).Sqrt()
	case f == dirichlet:
		a := inEachRow(p[0], like).Expand(like)
		form = LocationScale{Location: fromLogs(meanLogGamma(a)), Scale: columns(varianceLogGamma(a), 0, -1).Sqrt()}
	case f.Rank == 0 && (strings.HasPrefix(f.Name, "Truncated") || f.unnormalised):
		mu, sigma, ok := f.parts[0].New(f.parts[0].args(p)...).nearestNormal()
		if !ok || sigma.IsConst() {
			return form, false, false
		}
		form = restrictedNormal(f.support(p), mu, sigma, like)
	default:
		return form, false, false
	}
	return form, false, true
}

// nearestNormal returns a centre and a width that are right, up to a constant, as the distribution narrows.
func (d Distribution) nearestNormal() (mu, sigma Expr, ok bool) {
	if d.family == gamma || d.family == betaFamily {
		mu, sigma = d.family.Moments(d.args)
		return mu, sigma, true
	}
	form, ok := d.LocationScale()
	if ok && form.Log {
		return form.Location.Exp(), form.Location.Exp().Mul(form.Scale), true
	}
	return form.Location, form.Scale, ok
}

// meanLogGamma and varianceLogGamma are near ψ(a) and ψ′(a), the moments of the log of a Gamma(a, 1).
func meanLogGamma(a Expr) Expr { return a.Shift(0.5).Log().Sub(one.Div(a)) }

func varianceLogGamma(a Expr) Expr { return one.Div(a.Shift(0.5)).Add(one.Div(a.Square())) }

// restrictedNormal takes each bound alone. At a distance d inside one, the log distance of a draw has
// the mode log σ + t, where t = asinh(d/2σ), and the curvature 1 + exp(2t).
func restrictedNormal(s Support, mu, sigma, like Expr) LocationScale {
	mode := func(distance Expr) Expr {
		half := distance.Div(sigma).Scale(0.5)
		root := half.Square().Shift(1).Sqrt()
		return autodiff.Where(half.Less(zero), root.Sub(half).Log().Neg(), root.Add(half).Log())
	}
	width := func(t Expr) Expr { return t.Scale(2).Softplus().Scale(-0.5).Exp() }
	above := func(lower Expr) Expr { return mode(mu.Sub(lower)) }
	below := func(upper Expr) Expr { return mode(upper.Sub(mu)) }
	return LocationScale{
		Location: s.byBounds(like,
			func(lower, upper Expr) Expr { return above(lower).Sub(below(upper)) },
			func(lower Expr) Expr { return above(lower).Add(sigma.Log()) },
			func(upper Expr) Expr { return below(upper).Add(sigma.Log()) }, mu),
		Scale: s.byBounds(like,
			func(lower, upper Expr) Expr { return width(above(lower)).Add(width(below(upper))) },
			func(lower Expr) Expr { return width(above(lower)) },
			func(upper Expr) Expr { return width(below(upper)) }, sigma),
	}
}
