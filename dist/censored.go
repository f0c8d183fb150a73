package dist

import (
	"math/rand/v2"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Censored is a value of d that is recorded as lower if it is at most that, and
// as upper if it is at least that. An observation on a limit has the probability
// of the whole tail, and one between them has d's density. The limits are data,
// may differ by row, and may be infinite.
func Censored[L, U Arg](d Distribution, lower L, upper U) Distribution {
	params := []Param{{"lower", limit | dataOnly}, {"upper", limit | dataOnly}}
	return censoring("Censored", params, []Expr{lift(lower), lift(upper)}, d, func(f *Family, c part) {
		f.Support = func(p []Expr) Support { return withPointMasses(c.fixedSupport(p).narrowed(p[0], p[1])) }
		f.LogDensity = func(x Expr, p []Expr) Expr { return c.censored(x, p, x.LessEq(p[0]), x.GreaterEq(p[1])) }
		f.LogTails = func(x Expr, p []Expr) (Expr, Expr) { return c.tails(x, c.args(p)) }
		f.atoms = func(x Expr, p []Expr) Expr { return x.LessEq(p[0]).Max(x.GreaterEq(p[1])).Max(c.isAtom(x, c.args(p))) }
		unlimited := f.newDrawer
		f.newDrawer = func(p []Expr, event autodiff.Shape) (drawer, error) {
			draw, err := unlimited(p, event)
			return func(r *rand.Rand, x []float64, p [][]float64) error {
				err := draw(r, x, p)
				x[0] = min(max(x[0], p[0][0]), p[1][0])
				return err
			}, err
		}
	})
}

// RightCensored is for survival data: where censored is 1 or true, the value of d
// is only known to be at least the observation, which has probability P(X ≥ x).
// Its draws and moments are those of d, before any censoring.
func RightCensored[C Arg](d Distribution, censored C) Distribution {
	return indicated("RightCensored", d, lift(censored), func(c part, x Expr, p []Expr) Expr { return c.censored(x, p, zero, p[0]) })
}

// LeftCensored is like [RightCensored] for values that are only known to be at
// most the observation, which has probability P(X ≤ x).
func LeftCensored[C Arg](d Distribution, censored C) Distribution {
	return indicated("LeftCensored", d, lift(censored), func(c part, x Expr, p []Expr) Expr { return c.censored(x, p, p[0], zero) })
}

// IntervalCensored is for values that are only known to lie in a range. A row with lower < upper
// has the probability P(lower < X ≤ upper), whatever its observation, and any other row has d's
// density. The ends are data, and may be infinite, so one call covers left, right and interval
// censoring. Its draws and moments are those of d.
func IntervalCensored[L, U Arg](d Distribution, lower L, upper U) Distribution {
	params := []Param{{"lower", limit | dataOnly}, {"upper", limit | dataOnly}}
	return marking("IntervalCensored", params, []Expr{lift(lower), lift(upper)}, d,
		func(p []Expr) Expr { return p[0].Less(p[1]) },
		func(c part, x Expr, p []Expr) Expr {
			args := c.args(p)
			atMost, _ := c.tails(p[1], args)
			_, above := c.tails(p[0], args)
			bounded := choose(p[1].Eq(minusInfinity.Neg()), above, c.logBetween(p[0], p[1], args))
			return choose(p[0].Less(p[1]), choose(p[0].Eq(minusInfinity), atMost, bounded), c.masked(x, args))
		})
}

func indicated(name string, d Distribution, censored Expr, logDensity func(c part, x Expr, p []Expr) Expr) Distribution {
	return marking(name, []Param{{"censored", indicator | dataOnly}}, []Expr{censored}, d, func(p []Expr) Expr { return p[0] }, logDensity)
}

// marking censors the rows that its own arguments mark.
func marking(name string, params []Param, args []Expr, d Distribution, marks func(p []Expr) Expr,
	logDensity func(c part, x Expr, p []Expr) Expr,
) Distribution {
	return censoring(name, params, args, d, func(f *Family, c part) {
		f.Support = func(p []Expr) Support { return withPointMasses(c.fixedSupport(p)) }
		f.LogDensity = func(x Expr, p []Expr) Expr { return logDensity(c, x, p) }
		f.atoms = func(x Expr, p []Expr) Expr { return marks(p).Max(c.isAtom(x, c.args(p))) }
		f.marked = true
		f.momentsLike = func(x Expr, p []Expr) (Expr, Expr) { return c.moments(x, c.args(p)) }
	})
}

func censoring(name string, params []Param, args []Expr, d Distribution, define func(f *Family, c part)) Distribution {
	return combine(name, params, args, []Distribution{d}, func(f *Family) error {
		c := f.parts[0]
		f.Params = guarded(f.Params)
		f.newDrawer = func(p []Expr, event autodiff.Shape) (drawer, error) {
			draw, err := c.drawer(c.args(p), event)
			return func(r *rand.Rand, x []float64, p [][]float64) error { return draw(r, x, c.values(p)) }, err
		}
		define(f, c)
		return c.needTails()
	})
}

// fixedSupport leaves out the bounds that move, since a censored observation may
// lie beyond them.
func (c part) fixedSupport(p []Expr) Support { return c.support(c.args(p)).withFixedBounds() }

func withPointMasses(s Support) Support {
	s.PointMasses = !s.Discrete
	return s
}

// censored is the log probability of a tail in the marked rows, and the log
// density in the rest.
func (c part) censored(x Expr, p []Expr, left, right Expr) Expr {
	p = c.args(p)
	atMost, _ := c.tails(x, p)
	_, atLeast := c.tails(c.support(p).justBelow(x), p)
	return choose(left.Mul(right), zero, choose(left, atMost, choose(right, atLeast, c.masked(x, p))))
}
