package dist

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// relaxed returns a distribution that is quick to draw from and has its mass
// about where d has, for values with the shape of like. It differs from d only
// under [Bounded] and [Ordered], which have no normaliser. Bounds are then kept
// where [Truncated] can keep them, and the elements come in any order.
func (d Distribution) relaxed(like Expr) Distribution {
	if d.Err() != nil || !d.family.unnormalised {
		return d
	}
	c := d.family.parts[0]
	args := slices.Clone(c.args(d.args))
	for i, param := range c.Params {
		if param.Domain.rank() == 0 {
			args[i] = inEachRow(args[i], like)
		}
	}
	inner := c.New(args...).relaxed(like)
	if bounds := d.args[:c.from]; len(bounds) > 0 {
		truncated := Truncated(inner, inEachRow(bounds[0], like), inEachRow(bounds[1], like))
		if truncated.Fits(like.Shape()) == nil {
			return truncated
		}
	}
	return inner
}

// narrowedIfMapped returns the part of the set in which each element is between two more
// constant bounds, which have the shape of a value. It reports false if they cut
// nothing off or leave nothing, or if no transform maps onto what is left.
func (s Support) narrowedIfMapped(lower, upper Expr) (narrowed Support, ok bool) {
	if s.Structure > Increasing || !lower.IsConst() || !upper.IsConst() || !lower.Shape().Equal(upper.Shape()) {
		return s, false
	}
	if s.Structure == Increasing {
		if rank(lower) == 0 || anywhere(columns(upper, 0, -1).Greater(columns(lower, 1, autodiff.End))) {
			return s, false
		}
		s.Structure = Unstructured // the bounds keep the order
	}
	oldLower, oldUpper := s.withFixedBounds().ends()
	oldLower, oldUpper = inEachRow(oldLower, lower), inEachRow(oldUpper, upper)
	from, to := lower.Max(oldLower), upper.Min(oldUpper)
	if !anywhere(from.Greater(oldLower).Max(to.Less(oldUpper))) || anywhere(from.GreaterEq(to)) {
		return s, false
	}
	// Constrain's lower + (upper − lower)·1 must not round to more than upper.
	span := to.Sub(from)
	over := span.Less(infinity).Mul(from.Add(span).Greater(to))
	return s.narrowed(lower, choose(over, to.Sub(from.Abs().Max(to.Abs()).Scale(0x1p-50)), upper)), true
}

func anywhere(condition Expr) bool { return unlessAll(condition, 0) != none }
