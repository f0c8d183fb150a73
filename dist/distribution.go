package dist

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Distribution is a [Family] with its arguments.
type Distribution struct {
	family *Family
	args   []Expr
	shape  autodiff.Shape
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

// Shape returns the shape of value that the arguments call for. If they are all
// scalars it is empty, and a value may have any shape.
func (d Distribution) Shape() autodiff.Shape { return slices.Clone(d.shape) }

// IsConst reports whether all the arguments are constants.
func (d Distribution) IsConst() bool {
	return !slices.ContainsFunc(d.args, func(arg Expr) bool { return !arg.IsConst() })
}

// Substitute returns the distribution with replacements made in its arguments.
func (d Distribution) Substitute(s autodiff.Substitution) Distribution {
	args := make([]Expr, len(d.args))
	for i, arg := range d.args {
		args[i] = s.Apply(arg)
	}
	if d.Err() != nil || slices.Equal(args, d.args) {
		return d
	}
	return d.family.New(args...)
}

// Support returns the values that can occur.
func (d Distribution) Support() Support {
	if d.Err() != nil || d.family.Support == nil {
		return Support{}
	}
	return d.family.Support(d.args)
}

// Fits returns an error unless values of the given shape suit the arguments.
func (d Distribution) Fits(shape autodiff.Shape) error {
	if d.Err() != nil {
		return d.Err()
	}
	if len(d.shape) > 0 && !d.shape.Equal(shape) {
		return fmt.Errorf("the arguments of %s make %v, but the value is %v", d.Name(), d.shape, shape)
	}
	return nil
}

// LogDensity returns the log density of each element of x, which is −∞ outside
// the support.
func (d Distribution) LogDensity(x Expr) Expr {
	return autodiff.Where(d.Support().contains(x), d.LogDensityWithin(x), lift(math.Inf(-1)))
}

// LogDensityWithin is [Distribution.LogDensity] for an x that is known to be in
// the support.
func (d Distribution) LogDensityWithin(x Expr) Expr {
	return autodiff.Compose(d.Name(), func(args ...Expr) (Expr, error) {
		current := Distribution{family: d.family, args: args[1:], err: d.err}
		current.shape, _ = autodiff.Common(current.args...) // a mismatch fails in the density too
		if err := current.Fits(args[0].Shape()); err != nil {
			return Expr{}, err
		}
		return d.family.LogDensity(args[0], args[1:]).Broadcast(args[0].Shape()...), nil
	}, append([]Expr{x}, d.args...)...)
}

// SD returns the standard deviation, which is NaN if it is not known.
func (d Distribution) SD() Expr {
	if d.Err() != nil || d.family.SD == nil {
		return lift(math.NaN())
	}
	return d.family.SD(d.args)
}
