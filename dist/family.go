package dist

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/caller"
)

// Expr is an expression of package autodiff.
type Expr = autodiff.Expr

// Arg is what a distribution takes as an argument: an [Expr], a number or a slice.
type Arg = autodiff.Operand

// Family defines a kind of distribution. In its functions p holds the
// arguments, in the order of Params.
type Family struct {
	Name   string
	Params []Param
	// Support returns the values that can occur. Nil means all real numbers.
	Support func(p []Expr) Support
	// LogDensity returns the log density of each element of x, within the support.
	LogDensity func(x Expr, p []Expr) Expr
	// SD, if not nil, returns the standard deviation.
	SD func(p []Expr) Expr
	// Draw, if not nil, returns a random value.
	Draw func(r *rand.Rand, p []float64) float64
}

// Param is an argument of a family, and the values that it may have.
type Param struct {
	Name   string
	Domain Domain
}

// Domain is a set of allowed arguments.
type Domain uint8

// The domains.
const (
	Real     Domain = iota // any finite number
	Positive               // finite and above 0
)

func (d Domain) String() string { return [...]string{"finite", "positive and finite"}[d] }

func (d Domain) excludes(v float64) bool {
	return math.IsNaN(v) || math.IsInf(v, 0) || d == Positive && v <= 0
}

// New returns the family's distribution with the given arguments. A mistake in
// them is kept, and returned by [Distribution.Err].
func (f *Family) New(args ...Expr) Distribution {
	d := Distribution{family: f, args: slices.Clone(args)}
	if err := d.validate(); err != nil {
		d.err = caller.Errorf("%s: %w", f.Name, err)
	}
	return d
}

func (d *Distribution) validate() (err error) {
	if len(d.args) != len(d.family.Params) {
		return fmt.Errorf("takes %d arguments, not %d", len(d.family.Params), len(d.args))
	}
	for i, param := range d.family.Params {
		arg := d.args[i]
		if arg.Err() != nil {
			return fmt.Errorf("%s: %w", param.Name, arg.Err())
		}
		if at, value := arg.Find(param.Domain.excludes); at >= 0 {
			return fmt.Errorf("%s must be %v, but %s is %v", param.Name, param.Domain, arg.Shape().Place(at), value)
		}
	}
	if d.shape, err = autodiff.Common(d.args...); err != nil {
		return err
	}
	return d.Support().validate()
}

func lift[T Arg](value T) Expr { return autodiff.Const(value) }
