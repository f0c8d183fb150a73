package dist

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// Distribution is a [Family] with its arguments.
type Distribution struct {
	family *Family
	args   []Expr
	err    error
}

// Err returns the first mistake in the distribution's arguments, or nil.
func (d Distribution) Err() error {
	if d.family == nil {
		return errors.New("a distribution was used before it was given a value")
	}
	return d.err
}

// Name returns the name of the family.
func (d Distribution) Name() string {
	if d.family == nil {
		return ""
	}
	return d.family.Name
}

// Args returns the arguments in the order of the constructor's. A combinator
// lists its own, and then those of the distributions that it combines.
func (d Distribution) Args() []Expr { return slices.Clone(d.args) }

// Rank returns 0 if one observation is a number, 1 if it is a vector and 2 if it
// is a matrix. Any dimensions before those count independent observations.
func (d Distribution) Rank() int {
	if d.Err() != nil {
		return 0
	}
	return d.family.Rank
}

// Shape returns the shape of value that the arguments call for. It is empty if
// they leave that open.
func (d Distribution) Shape() autodiff.Shape {
	if d.Err() != nil {
		return nil
	}
	batch, event, _ := d.family.shapes(d.args) // New has checked them
	if slices.Contains(event, anyLength) {
		return nil
	}
	return slices.Concat(batch, event)
}

// IsConst reports whether all the arguments are constants.
func (d Distribution) IsConst() bool { return allConst(d.args) }

func allConst(p []Expr) bool {
	return !slices.ContainsFunc(p, func(arg Expr) bool { return !arg.IsConst() })
}

// Substitute returns the distribution with replacements made in its arguments.
func (d Distribution) Substitute(s autodiff.Substitution) Distribution {
	args := make([]Expr, len(d.args))
	for i, arg := range d.args {
		args[i] = ir.As[Expr](ir.Of(s.Apply(arg)).NamedLike(ir.Of(arg)))
	}
	if d.Err() != nil || slices.Equal(args, d.args) {
		return d
	}
	return d.family.New(args...)
}

// Support returns the values that can occur.
func (d Distribution) Support() Support {
	if d.Err() != nil {
		return Support{}
	}
	return d.family.support(d.args)
}

// Fits returns an error unless values of the given shape suit the arguments.
func (d Distribution) Fits(shape autodiff.Shape) error {
	if d.Err() != nil {
		return d.Err()
	}
	return d.family.fits(d.args, shape)
}

// at returns a formula of x and the arguments, which follows them to new shapes.
func (d Distribution) at(x Expr, formula func(x Expr, p []Expr) Expr) Expr {
	d = d.Expand(x)
	if d.Err() != nil {
		return refuse("distribution", d.Err())
	}
	return autodiff.Compose(d.Name(), func(args ...Expr) (Expr, error) {
		x, p := args[0], args[1:]
		if !slices.Equal(p, d.args) { // new values are left to the guard
			if err := d.family.validate(p, Param.checkShape); err != nil {
				return none, err
			}
		}
		if err := d.family.fits(p, x.Shape()); err != nil {
			return none, err
		}
		return formula(x, d.family.byPosition(p, x)), nil
	}, append([]Expr{x}, d.args...)...)
}

// LogDensity returns the log density of each observation in x, which is −∞
// outside the support.
func (d Distribution) LogDensity(x Expr) Expr {
	return d.at(x, func(x Expr, p []Expr) Expr { return d.finish(d.family.masked(x, p), x, p) })
}

// LogDensityWithin is [Distribution.LogDensity] for an x that is known to be in
// the support.
func (d Distribution) LogDensityWithin(x Expr) Expr {
	return d.at(x, func(x Expr, p []Expr) Expr { return d.finish(d.family.LogDensity(x, p), x, p) })
}

func (d Distribution) finish(logDensity, x Expr, p []Expr) Expr {
	if guard := d.guard(p); guard != zero {
		logDensity = logDensity.Add(guard)
	}
	if shape := x.Shape()[:rank(x)-d.family.Rank]; !logDensity.Shape().Equal(shape) {
		return logDensity.Broadcast(shape...)
	}
	return logDensity
}

// LogCDF returns log P(X ≤ x) for each element of x.
func (d Distribution) LogCDF(x Expr) Expr {
	return d.tail(x, func(below, _ Expr) Expr { return below })
}

// LogSurvival returns log P(X > x) for each element of x.
func (d Distribution) LogSurvival(x Expr) Expr {
	return d.tail(x, func(_, above Expr) Expr { return above })
}

func (d Distribution) tail(x Expr, side func(below, above Expr) Expr) Expr {
	return d.at(x, func(x Expr, p []Expr) Expr {
		strict := *d.family
		strict.Params = guarded(strict.Params)
		return Distribution{family: &strict, args: d.args}.finish(side(d.family.tails(x, p)), x, p)
	})
}

// Moments returns the mean and standard deviation of each element of a value
// that has the shape of like. They are NaN where they are undefined or not known.
func (d Distribution) Moments(like Expr) (mean, sd Expr) {
	// The first pair is kept, so that it is built once. Other arguments get their own.
	var first [2]Expr
	moment := func(i int) Expr {
		return d.at(like, func(x Expr, p []Expr) Expr {
			pair := first
			if same := x == like && slices.Equal(p, d.args); !same || pair[0] == none {
				pair[0], pair[1] = d.family.moments(x, p)
				if same {
					first = pair
				}
			}
			return pair[i]
		})
	}
	return moment(0), moment(1)
}

// LabelProbabilities returns, given the observations x, the probability of each
// component of a [Mixture] or [ZeroInflated], or of each state of a
// [HiddenMarkov]. It has a row for each observation or step, and a column for
// each label. Record it as a derived value: its mean over the draws is the
// posterior probability of the label.
func (d Distribution) LabelProbabilities(x Expr) Expr {
	return d.at(x, func(x Expr, p []Expr) Expr {
		if d.family.labels == nil {
			return refuse("LabelProbabilities", fmt.Errorf("%s has no labels or states", d.Name()))
		}
		probabilities, err := d.family.labels(x, p)
		if err != nil {
			return refuse("LabelProbabilities", err)
		}
		return probabilities
	})
}
