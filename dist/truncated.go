package dist

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Truncated is d given that lower ≤ X ≤ upper. Its density is d's, divided by the
// probability of that range. The bounds may differ by row, depend on parameters,
// or be infinite constants.
func Truncated[L, U Arg](d Distribution, lower L, upper U) Distribution {
	return restrict("Truncated", d, lift(lower), lift(upper), func(f *Family, c part) error {
		f.LogDensity = func(x Expr, p []Expr) Expr { return c.LogDensity(x, c.args(p)).Sub(c.logWithin(p)) }
		f.LogTails = func(x Expr, p []Expr) (Expr, Expr) {
			return c.logBetween(c.justUnder(p), x, c.args(p)).Sub(c.logWithin(p)), c.logBetween(x, p[1], c.args(p)).Sub(c.logWithin(p))
		}
		f.Check = func(p []Expr) error { return c.logWithin(p).Err() }
		if moment := partialMomentOf(c.Family); moment != nil {
			f.Moments = func(p []Expr) (Expr, Expr) { return c.truncatedMoments(moment, p) }
		}
		if err := c.needTails(); err != nil {
			return fmt.Errorf("%w to normalise with; Bounded needs none", err)
		}
		return nil
	})
}

// justUnder returns the y for which X > y means that X is at least the lower bound, p[0].
func (c part) justUnder(p []Expr) Expr { return c.support(c.args(p)).justBelow(p[0]) }

// logWithin returns the log probability of the range from p[0] to p[1]. If that lacks
// only the count 0, as past a hurdle, the mass at 0 is far cheaper than a tail.
func (c part) logWithin(p []Expr) Expr {
	byTails := func(p ...Expr) Expr { return c.logBetween(c.justUnder(p), p[1], c.args(p)) }
	s := c.support(c.args(p))
	isAll := func(x Expr, value float64) bool { return x != none && unlessAll(x, value) == none }
	if !s.Discrete || s.Upper != none || len(c.parts) > 0 || !isAll(s.Lower, 0) || !isAll(p[0], 1) || !isAll(p[1], math.Inf(1)) {
		return byTails(p...)
	}
	return autodiff.IfNotFinite(c.LogDensity(zero, c.args(p)).Log1mExp(), byTails, p...)
}

// Bounded restricts d to lower ≤ x ≤ upper and leaves its density as it is, as a
// bound on a declaration does in Stan. The bounds may be vectors, depend on other
// parameters, or be infinite constants.
//
// If the bounds and d's arguments are all constants, it gives the same posterior
// as [Truncated]. If not, the missing normaliser is part of the model, and it
// cannot be drawn from. It cannot be a component of a [Mixture], [ZeroInflated]
// or [HiddenMarkov], where even a constant normaliser matters.
func Bounded[L, U Arg](d Distribution, lower L, upper U) Distribution {
	return restrict("Bounded", d, lift(lower), lift(upper), func(f *Family, c part) error {
		f.unnormalised = true
		f.Rank, f.LogDensity = c.Rank, func(x Expr, p []Expr) Expr { return c.LogDensity(x, c.args(p)) }
		f.event = func(p []Expr) (autodiff.Shape, error) {
			event, err := f.sharedEvent(p)
			for i := 0; i < 2 && err == nil; i++ {
				if _, own := f.Params[i].split(p[i]); len(own) > 0 {
					event, err = agree(event, own)
				}
			}
			return event, err
		}
		for i := range 2 {
			f.Params[i].Domain += Domain(c.Rank)*vector | orScalar
		}
		restricted := f.newDrawer
		f.newDrawer = func(p []Expr, event autodiff.Shape) (drawer, error) {
			draw, err := restricted(p, event)
			if c.isOrdered() { // bounding each element before ordering them needs no more rejection
				each := Bounded(c.parts[0].New(c.args(p)...), p[0], p[1])
				if each.Err() != nil {
					return nil, each.Err()
				}
				draw, err = newOrderedDrawer(each.family, p)
			}
			return draw, cmp.Or(err, needNormaliser(f.Name, p))
		}
		if d.Support().Structure > Increasing {
			return fmt.Errorf("the values of %s are tied together, and cannot be bounded", d.Name())
		}
		return nil
	})
}

func restrict(name string, d Distribution, lower, upper Expr, define func(f *Family, c part) error) Distribution {
	return combine(name, []Param{{"lower", limit}, {"upper", limit}}, []Expr{lower, upper}, []Distribution{d}, func(f *Family) error {
		c := f.parts[0]
		f.Support = func(p []Expr) Support { return c.support(c.args(p)).narrowed(p[0], p[1]) }
		f.newDrawer = func(p []Expr, event autodiff.Shape) (drawer, error) { return newRestrictedDrawer(f, p, event) }
		f.atoms = f.anyAtom
		f.Moments = func(p []Expr) (Expr, Expr) {
			switch lower, upper := f.support(p).ends(); {
			case c.isFlat():
				return uniform.Moments([]Expr{lower, upper})
			case c.Family == normal:
				return truncatedNormalMoments(lower, upper, c.args(p))
			}
			return undefined, undefined
		}
		return define(f, c)
	})
}

// truncatedNormalMoments leaves the sd undefined where the range is so narrow, or
// so far out, that its terms cancel.
func truncatedNormalMoments(lower, upper Expr, p []Expr) (mean, sd Expr) {
	logMass := normal.logBetween(lower, upper, p)
	edge := func(bound Expr) (height, lever Expr) {
		z := bound.Sub(p[0]).Div(p[1])
		height = standardNormal(z).Sub(logMass).Exp()
		return ifFinite(bound, height, zero), ifFinite(bound, height.Mul(z), zero)
	}
	lowHeight, lowLever := edge(lower)
	highHeight, highLever := edge(upper)
	shift := lowHeight.Sub(highHeight)
	variance := lowLever.Sub(highLever).Sub(shift.Square()).Shift(1)
	reliable := variance.Greater(shift.Square().Shift(1).Square().Scale(1e-9))
	return p[0].Add(p[1].Mul(shift)), autodiff.Where(reliable, p[1].Mul(variance.Sqrt()), undefined)
}

// normalised returns the [Truncated] form of a [Bounded] family of single numbers,
// and any other family as it is.
func (f *Family) normalised(p []Expr) *Family {
	if !f.unnormalised {
		return f
	}
	c := f.parts[0]
	return Truncated(c.normalised(c.args(p)).New(c.args(p)...), p[0], p[1]).family
}

func (f *Family) isOrdered() bool { return f.unnormalised && f.Rank > f.parts[0].Rank }

func (f *Family) isFlat() bool { return f.improper }

// needNormaliser refuses draws that would not follow the model's density.
func needNormaliser(name string, p []Expr) error {
	if allConst(p) {
		return nil
	}
	return errors.New(name + " has no normaliser, so it cannot be drawn from when its arguments depend on parameters")
}
