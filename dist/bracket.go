package dist

import "github.com/kurumi-mcmc/kurumi/autodiff"

// bracket says where each observation x lies in its distribution. An observation is a
// set of values: one, or all that a censored row may have. bracket returns the logs of the
// probability up to the top of that set, above it, and of the set itself, which is −∞ for
// an exact continuous value.
func (d Distribution) bracket(x Expr) (atMost, above, mass Expr) {
	if d.Err() != nil {
		failure := refuse("distribution", d.Err())
		return failure, failure, failure
	}
	f, p, top := d.family, d.args, x
	mass = choose(f.isAtom(x, p), d.LogDensity(x), minusInfinity).Expand(x)
	for f.marked {
		top = f.censoredUpTo(top, p)
		f, p = f.parts[0].Family, f.parts[0].args(p)
	}
	atMost, above = f.tails(top, p)
	return atMost.Expand(x), above.Expand(x), mass
}

// censoredUpTo returns the most that the value behind x may be, in a family whose data mark the censored rows.
func (f *Family) censoredUpTo(x Expr, p []Expr) Expr {
	switch f.Name {
	case "RightCensored":
		return autodiff.Where(p[0], infinity, x)
	case "IntervalCensored":
		return autodiff.Where(p[0].Less(p[1]), p[1], x)
	}
	return x
}
