package dist

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Mixture has density Σ weights[k] · (density of components[k]). The weights sum
// to 1, and are a vector or a matrix with a row for each observation. The
// components are all discrete or all continuous, and may be multivariate.
// [Distribution.LabelProbabilities] tells which one each observation came from.
func Mixture[W Arg](weights W, components ...Distribution) Distribution {
	return combine("Mixture", []Param{{"weights", ProbabilityVector}}, []Expr{lift(weights)}, components, func(f *Family) error {
		m := mixture{f}
		f.Rank, f.event, f.Support = components[0].Rank(), f.sharedEvent, f.unitedSupport
		f.Check, f.LogDensity, f.momentsLike, f.newDrawer = m.check, m.logDensity, m.moments, m.newDrawer
		f.atoms = f.anyAtom
		f.labels = func(x Expr, p []Expr) (Expr, error) { return shares(m.terms(x, p), x.Shape()[:rank(x)-f.Rank]) }
		if !slices.ContainsFunc(f.parts, func(c part) bool { return c.LogTails == nil }) {
			f.LogTails = m.logTails
		}
		return f.blend(components)
	})
}

type mixture struct{ *Family }

func (m mixture) check(p []Expr) error {
	if width(p[0]) != len(m.parts) {
		return fmt.Errorf("there are %d weights for %d components", width(p[0]), len(m.parts))
	}
	return nil
}

// terms returns the log of each component's share of the density.
func (m mixture) terms(x Expr, p []Expr) []Expr {
	terms := m.partDensities(x, p)
	for k := range terms {
		terms[k] = column(p[0], k).Log().Add(terms[k])
	}
	return terms
}

func (m mixture) logDensity(x Expr, p []Expr) Expr { return logSum(m.terms(x, p)) }

// logSum adds in pairs, which needs no matrix of all the terms.
func logSum(terms []Expr) Expr {
	if half := len(terms) / 2; half > 0 {
		return logSum(terms[:half]).LogAddExp(logSum(terms[half:]))
	}
	return terms[0]
}

// shares turns log terms into probabilities, with a row for each observation.
func shares(terms []Expr, batch autodiff.Shape) (Expr, error) {
	if len(batch) == 0 {
		return autodiff.Concat(terms...).Softmax(), nil
	}
	for k, term := range terms {
		terms[k] = term.Broadcast(batch...).Reshape(-1)
	}
	return autodiff.StackCols(terms...).Softmax(), nil
}

func (m mixture) logTails(x Expr, p []Expr) (below, above Expr) {
	var lower, upper []Expr
	for k, c := range m.parts {
		below, above := c.tails(x, c.args(p))
		logWeight := column(p[0], k).Log()
		lower, upper = append(lower, logWeight.Add(below)), append(upper, logWeight.Add(above))
	}
	return logSum(lower), logSum(upper)
}

func (m mixture) moments(x Expr, p []Expr) (mean, sd Expr) {
	mean, variance := zero, zero
	for k, c := range m.parts {
		own, _ := c.moments(x, c.args(p))
		mean = mean.Add(alongRows(column(p[0], k), x).MulOrZero(own))
	}
	for k, c := range m.parts {
		own, spread := c.moments(x, c.args(p))
		variance = variance.Add(alongRows(column(p[0], k), x).MulOrZero(spread.Square().Add(own.Sub(mean).Square())))
	}
	return mean, variance.Sqrt()
}

func (m mixture) newDrawer(p []Expr, event autodiff.Shape) (drawer, error) {
	drawers, err := m.partDrawers(p, event)
	return func(r *rand.Rand, x []float64, p [][]float64) error {
		k := categoryVariate(r, p[0])
		return drawers[k](r, x, m.parts[k].values(p))
	}, err
}

// ZeroInflated is a value of d with probability psi, and otherwise 0. If d is
// continuous or cannot be 0, that is a hurdle model. The columns of
// [Distribution.LabelProbabilities] are the added zero, then d.
func ZeroInflated[P Arg](psi P, d Distribution) Distribution {
	return combine("ZeroInflated", []Param{{"psi", Probability}}, []Expr{lift(psi)}, []Distribution{d}, func(f *Family) error {
		z := zeroInflated{f.parts[0]}
		f.Params = guarded(f.Params)
		f.Support, f.LogDensity, f.momentsLike, f.newDrawer, f.labels = z.support, z.logDensity, z.moments, z.newDrawer, z.labels
		f.atoms = func(x Expr, p []Expr) Expr { return x.Eq(zero).Max(f.anyAtom(x, p)) }
		if z.base.LogTails != nil {
			f.LogTails = z.logTails
		}
		if d.Rank() > 0 {
			return errors.New("needs a distribution of single numbers")
		}
		return f.blend([]Distribution{d})
	})
}

type zeroInflated struct{ base part }

func (z zeroInflated) support(p []Expr) Support {
	s := z.base.support(z.base.args(p)).union(Support{Lower: zero, Upper: zero})
	s.PointMasses = !s.Discrete
	return s
}

// terms returns the log probabilities of an added zero, and of x from the base.
func (z zeroInflated) terms(x Expr, p []Expr) (added, drawn Expr) {
	drawn = p[0].Log().Add(z.base.masked(x, z.base.args(p)))
	return p[0].Neg().Log1p(), drawn
}

func (z zeroInflated) baseCanBeZero(p []Expr) Expr { return z.base.isAtom(zero, z.base.args(p)) }

func (z zeroInflated) logDensity(x Expr, p []Expr) Expr {
	added, drawn := z.terms(x, p)
	atZero := choose(z.baseCanBeZero(p), added.LogAddExp(drawn), added)
	return autodiff.Where(x.Eq(zero), atZero, drawn)
}

func (z zeroInflated) labels(x Expr, p []Expr) (Expr, error) {
	added, drawn := z.terms(x, p)
	drawn = choose(z.baseCanBeZero(p), drawn, autodiff.Where(x.Eq(zero), minusInfinity, drawn))
	return shares([]Expr{autodiff.Where(x.Eq(zero), added, minusInfinity), drawn}, x.Shape())
}

func (z zeroInflated) logTails(x Expr, p []Expr) (below, above Expr) {
	below, above = z.base.tails(x, z.base.args(p))
	below, above = below.Add(p[0].Log()), above.Add(p[0].Log())
	added, negative := p[0].Neg().Log1p(), x.Less(zero)
	return choose(negative, below, below.LogAddExp(added)), choose(negative, above.LogAddExp(added), above)
}

func (z zeroInflated) moments(x Expr, p []Expr) (mean, sd Expr) {
	mean, sd = z.base.moments(x, z.base.args(p))
	return p[0].Mul(mean), p[0].Mul(sd.Square().Add(p[0].OneMinus().Mul(mean.Square()))).Sqrt()
}

func (z zeroInflated) newDrawer(p []Expr, event autodiff.Shape) (drawer, error) {
	draw, err := z.base.drawer(z.base.args(p), event)
	return func(r *rand.Rand, x []float64, p [][]float64) error {
		x[0] = 0
		if r.Float64() < p[0][0] {
			return draw(r, x, z.base.values(p))
		}
		return nil
	}, err
}
