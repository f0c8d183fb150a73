package dist

import "slices"

// Relaxed returns a distribution that is quick to draw from and has its mass
// about where d has, for values with the shape of like. It differs from d only
// under [Bounded] and [Ordered], which have no normaliser. Bounds are then kept
// where [Truncated] can keep them, and the elements come in any order.
func (d Distribution) Relaxed(like Expr) Distribution {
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
	inner := c.New(args...).Relaxed(like)
	if bounds := d.args[:c.from]; len(bounds) > 0 {
		truncated := Truncated(inner, inEachRow(bounds[0], like), inEachRow(bounds[1], like))
		if truncated.Fits(like.Shape()) == nil {
			return truncated
		}
	}
	return inner
}
