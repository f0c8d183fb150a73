package dist

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/caller"
)

// Expr is an expression of package autodiff.
type Expr = autodiff.Expr

// Arg is what a distribution takes as an argument: an [Expr], a number or a slice.
type Arg = autodiff.Operand

// Family defines a kind of distribution. Only Name and LogDensity are needed.
// In its functions p holds the arguments, in the order of Params. They are
// called again when a model gets new data, so they may look at shapes, and they
// must use no parameter or data of a model but those in p.
type Family struct {
	Name   string
	Params []Param
	// Rank is 0 if one observation is a number, 1 if it is a vector and 2 if it
	// is a matrix. Its length is that of the arguments that are vectors.
	Rank int
	// Check returns an error if the arguments do not go together.
	Check func(p []Expr) error
	// Support returns the values that can occur. Nil means all real numbers.
	Support func(p []Expr) Support
	// LogDensity returns the log density of each observation in x, which is
	// within the support. A plain sum of terms compiles best.
	LogDensity func(x Expr, p []Expr) Expr
	// LogTails returns log P(X ≤ x) and log P(X > x), for x inside the support.
	// Truncating and censoring need it.
	LogTails func(x Expr, p []Expr) (below, above Expr)
	// Moments returns the mean and standard deviation of each element.
	Moments func(p []Expr) (mean, sd Expr)
	// Draw returns a random value, if the value and all arguments are numbers.
	Draw func(r *rand.Rand, p []float64) float64
	// DrawInto takes the place of Draw if they are not. It stores one observation
	// in x, given the elements of each argument for that observation.
	DrawInto func(r *rand.Rand, x []float64, p [][]float64)

	improper     bool                                                   // its density is 1 everywhere
	unnormalised bool                                                   // it restricts a density without dividing by what is left
	skipsMissing bool                                                   // a NaN in a value is integrated out
	marked       bool                                                   // data say in which rows it is censored
	parts        []part                                                 // the distributions that it combines
	event        func(p []Expr) (autodiff.Shape, error)                 // replaces the rule of Rank
	momentsLike  func(x Expr, p []Expr) (mean, sd Expr)                 // Moments that depend on the value's shape
	atoms        func(x Expr, p []Expr) Expr                            // 1 where x is a point mass among continuous values
	newDrawer    func(p []Expr, event autodiff.Shape) (drawer, error)   // draws that need preparing
	following    func(past Expr, p []Expr) Distribution                 // of the rest of a series
	labels       func(x Expr, p []Expr) (probabilities Expr, err error) // of what is summed out
}

// Param is an argument of a family, and the values that it may have. Constants
// outside the domain are an error, and other arguments outside it never give a
// finite density.
type Param struct {
	Name   string
	Domain Domain
}

// New returns the family's distribution with the given arguments. A mistake in
// them is kept, and returned by [Distribution.Err].
func (f *Family) New(args ...Expr) Distribution {
	if f == nil {
		return failed("Family.New", errors.New("the family is nil"))
	}
	aligned, err := f.aligned(args, none)
	d := Distribution{family: f, args: slices.Clone(aligned)}
	if err == nil {
		err = f.validate(d.args, Param.check)
	}
	if err != nil {
		d.err = caller.Errorf("%s: %w", f.Name, err)
	}
	return d
}

func failed(name string, err error) Distribution {
	return Distribution{family: &Family{Name: name}, err: caller.Errorf("%s: %w", name, err)}
}

func (f *Family) validate(p []Expr, check func(Param, Expr) error) error {
	switch {
	case f.LogDensity == nil:
		return errors.New("the family has no LogDensity")
	case f.Rank < 0 || f.Rank > 2:
		return fmt.Errorf("the family's Rank is %d, not 0, 1 or 2", f.Rank)
	case len(p) != len(f.Params):
		return fmt.Errorf("takes %d arguments, not %d", len(f.Params), len(p))
	}
	for i, param := range f.Params {
		if err := check(param, p[i]); err != nil {
			return err
		}
	}
	return f.checkTogether(p)
}

func (f *Family) checkTogether(p []Expr) error {
	for _, c := range f.parts {
		if err := c.checkTogether(c.args(p)); err != nil {
			return fmt.Errorf("%s: %w", c.Name, err)
		}
	}
	if _, _, err := f.shapes(p); err != nil {
		return err
	}
	if f.Check != nil {
		if err := f.Check(p); err != nil {
			return err
		}
	}
	return f.support(p).validate(f.Rank)
}

// guard is 0 for each observation whose arguments are allowed, and −∞ for the
// others. It has no gradient, and the compiler drops the tests that it can prove.
func (d Distribution) guard(p []Expr) Expr {
	f, total := d.family, zero
	for i, param := range f.Params {
		if checked := p[i].IsConst() && p[i] == d.args[i]; !checked && param.Domain&selfGuarding == 0 {
			admitted, batch := param.Domain.admits(p[i]), rank(p[i])-param.Domain.rank()
			if param.Domain.set() == Positive && batch <= 0 && len(f.parts) > 0 {
				admitted = p[i].Greater(zero) // a combinator can hide what 0 does to the formula
			}
			total = total.Add(all(admitted, batch).Log())
		}
	}
	f.walk(p, func(inner *Family, p []Expr) {
		if s := inner.support(p); s.Lower != none && s.Upper != none && !s.isConst() {
			lower, upper := s.ends()
			ordered := lower.LessEq(upper)
			if f.Rank > 0 { // the bounds may run along rows or columns
				ordered = all(ordered, 0)
			}
			total = total.Add(ordered.Log())
		}
	})
	return total
}

// walk visits the family and all that it combines.
func (f *Family) walk(p []Expr, visit func(f *Family, p []Expr)) {
	visit(f, p)
	for _, c := range f.parts {
		c.walk(c.args(p), visit)
	}
}

// masked is the log density of an x that may be outside the support.
func (f *Family) masked(x Expr, p []Expr) Expr {
	return autodiff.Where(f.support(p).contains(x, rank(x)-f.Rank), f.LogDensity(x, p), minusInfinity)
}

// isAtom is 1 where the density of x is a probability, and 0 elsewhere.
func (f *Family) isAtom(x Expr, p []Expr) Expr {
	switch {
	case f.support(p).Discrete:
		return one
	case f.atoms == nil:
		return zero
	}
	return f.atoms(x, p)
}

func (f *Family) moments(x Expr, p []Expr) (mean, sd Expr) {
	switch {
	case f.momentsLike != nil:
		mean, sd = f.momentsLike(x, p)
	case f.Moments != nil:
		mean, sd = f.Moments(p)
	default:
		mean, sd = undefined, undefined
	}
	return inEachRow(mean, x).Expand(x), inEachRow(sd, x).Expand(x)
}
