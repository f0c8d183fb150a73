package library

import (
	"math"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// univariate is one of Stan's distributions of single numbers, as a distribution of package dist.
type univariate struct {
	name string
	// variate is what the density accepts. Outside the support but inside this, it is −∞.
	variate interval
	params  []bounded
	of      func(p []value.Expr) dist.Distribution

	tails     *interval // what the distribution functions accept, if not the variate, or any integer
	orderings []ordering
	lacks     string // the suffixes that Stan does not define
	overloads string // of the density, if it is not vectorised in every argument
	confined  bool   // the density rejects a variate outside the support

	// vanishes is 1 where the density is 0, though its formula is ∞ − ∞.
	vanishes func(y value.Expr, p []value.Expr) value.Expr
	// The last three are for families in which Stan's conventions are not those of package dist.
	densityAt *value.Op
	tailsAt   func(y value.Expr, p []value.Expr) value.Expr
	drawnAs   func(y value.Expr, p []value.Expr) value.Expr
}

func init() {
	section(func() {
		for _, u := range univariates() {
			u.define()
		}
		defineWienerVariants()
	})
}

// univariateNamed returns the last family of a name, which has the most parameters.
func univariateNamed(name string) univariate {
	all := univariates()
	slices.Reverse(all)
	return all[slices.IndexFunc(all, func(u univariate) bool { return u.name == name })]
}

func (u univariate) define() {
	density := "_lpdf"
	if u.variate.integer {
		density = "_lpmf"
	}
	for suffix, implement := range map[string]func(name string) Call{
		density: u.density, "_cdf": u.cdf, "_lcdf": u.lcdf, "_lccdf": u.lccdf, "_rng": u.rng,
	} {
		if !slices.Contains(strings.Fields(u.lacks), suffix) {
			define(u.name+suffix, u.notation(suffix), implement(u.name+suffix))
		}
	}
}

func (u univariate) notation(suffix string) string {
	if u.overloads != "" && suffix != "_rng" {
		return u.overloads
	}
	args, reals, ints, result := u.requirements(u.variate).args, "reals", "ints", "real"
	if suffix == "_rng" {
		args, reals, result = u.params, "ints|reals", "real?"
		if u.variate.integer {
			result = "int?"
		}
	}
	if u.overloads != "" {
		reals, ints = "real", "int"
	}
	var list []string
	for _, arg := range args {
		if arg.integer {
			list = append(list, ints)
		} else {
			list = append(list, reals)
		}
	}
	return strings.Join(list, ", ") + " => " + result
}

func (u univariate) requirements(variate interval) requirements {
	return requirements{args: append([]bounded{{"y", variate}}, u.params...), orderings: u.orderings}
}

func (u univariate) distribution(params []value.Arg) (dist.Distribution, bool) {
	return distMethods.AnyCounts(u.of(exprsOf(params))), true
}

func exprsOf(args []value.Arg) []value.Expr {
	exprs := make([]value.Expr, len(args))
	for i, arg := range args {
		exprs[i] = arg.Expr
	}
	return exprs
}

// filling repeats a scalar variate for each observation that the arguments of d call for.
func filling(y value.Expr, d dist.Distribution) value.Expr {
	if len(y.Shape()) > 0 {
		return y
	}
	return y.Broadcast(d.Shape()...)
}

func (u univariate) density(name string) Call {
	required := u.requirements(u.variate)
	op := value.Density(name, value.Elementwise, u.distribution)
	op.Lower = func(args []value.Arg) value.Expr {
		d, _ := u.distribution(args[1:])
		result := d.LogDensity(filling(args[0].Expr, d))
		if u.confined {
			result = requiring(result, result.Greater(autodiff.Const(math.Inf(-1))))
		}
		if u.vanishes != nil {
			result = autodiff.IfNotFinite(result, func(args ...value.Expr) value.Expr {
				return autodiff.Where(u.vanishes(args[1], args[2:]), autodiff.Const(math.Inf(-1)), args[0])
			}, append([]value.Expr{result}, exprsOf(args)...)...)
		}
		return required.guard(result, args)
	}
	if u.densityAt == nil {
		return summed(name, required, func(m value.Machine, args []value.Value) value.Value { return m.Apply(op, args...) })
	}
	return summed(name, required, func(m value.Machine, args []value.Value) value.Value {
		return m.Apply(op, append([]value.Value{m.Apply(u.densityAt, args[0])}, args[1:]...)...)
	})
}

// summed returns the function that checks its arguments and adds up some terms. It is 0 for empty containers.
func summed(name string, required requirements, terms Call) Call {
	return func(m value.Machine, args []value.Value) value.Value {
		if value.Size(commonShape(name, args...)) == 0 {
			return value.Scalar(0)
		}
		required.check(name, args)
		return value.Total(m, terms(m, args))
	}
}

func (u univariate) lcdf(name string) Call {
	return u.logTail(name, dist.Distribution.LogCDF, math.Inf(1))
}

func (u univariate) lccdf(name string) Call {
	return u.logTail(name, dist.Distribution.LogSurvival, math.Inf(-1))
}

// logTail returns a log distribution function, which is 0 at the infinity that is given as whole.
func (u univariate) logTail(name string, tail func(dist.Distribution, value.Expr) value.Expr, whole float64) Call {
	accepted := u.variate
	switch {
	case u.tails != nil:
		accepted = *u.tails
	case accepted.integer:
		accepted = anyInt
	}
	required := u.requirements(accepted)
	required.orderings = slices.DeleteFunc(slices.Clone(u.orderings), func(o ordering) bool { return o.lesser == "y" })
	lower := func(args []value.Arg) value.Expr {
		d, _ := u.distribution(args[1:])
		y := filling(args[0].Expr, d)
		if u.tailsAt != nil {
			y = u.tailsAt(y, exprsOf(args[1:]))
		}
		if y.IsConst() || accepted.integer {
			return required.guard(tail(d, y), args)
		}
		// Package dist looks for infinities in constants alone.
		infinite := y.Abs().Eq(autodiff.Const(math.Inf(1)))
		limit := autodiff.Where(y.Eq(autodiff.Const(whole)), autodiff.Const(0), autodiff.Const(math.Inf(-1)))
		return required.guard(autodiff.Where(infinite, limit, tail(d, autodiff.Where(infinite, autodiff.Const(1), y))), args)
	}
	op := &value.Op{Name: name, Batching: value.Elementwise, Lower: lower}
	return summed(name, required, func(m value.Machine, args []value.Value) value.Value { return m.Apply(op, args...) })
}

var fromLogProbability = &value.Op{
	Name:     "exp",
	Batching: value.Elementwise,
	Lower:    func(args []value.Arg) value.Expr { return args[0].Exp() },
	Exact:    func(x []float64) float64 { return math.Exp(x[0]) },
}

func (u univariate) cdf(name string) Call {
	lcdf := u.lcdf(name)
	return func(m value.Machine, args []value.Value) value.Value {
		return m.Apply(fromLogProbability, lcdf(m, args))
	}
}

func (u univariate) rng(name string) Call {
	required := requirements{args: u.params, orderings: u.orderings}
	op := randomOp(name, value.Elementwise, u.distribution)
	draw := op.Lower
	op.Lower = func(args []value.Arg) value.Expr {
		y := draw(args)
		if u.drawnAs != nil {
			y = u.drawnAs(y, exprsOf(args))
		}
		if u.variate.integer {
			y = requiring(y, y.LessEq(autodiff.Const(math.MaxInt32)))
		}
		return required.guard(y, args)
	}
	return func(m value.Machine, args []value.Value) value.Value {
		if value.Size(commonShape(name, args...)) == 0 {
			return value.New(0)
		}
		required.check(name, args)
		if len(args) == 0 { // a draw takes its lanes from an argument
			return m.Apply(op, value.Scalar(0))
		}
		return m.Apply(op, args...)
	}
}
