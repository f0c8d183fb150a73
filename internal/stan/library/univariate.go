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
}

func init() {
	section(func() {
		for _, u := range univariates() {
			u.define()
		}
	})
}

func univariateNamed(name string) univariate {
	all := univariates()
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
	args, reals, result := u.requirements(u.variate).args, "reals", "real"
	if suffix == "_rng" {
		args, reals, result = u.params, "ints|reals", "real?"
		if u.variate.integer {
			result = "int?"
		}
	}
	var list []string
	for _, arg := range args {
		if arg.integer {
			list = append(list, "ints")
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
		return required.guard(d.LogDensity(filling(args[0].Expr, d)), args)
	}
	return summed(op, required)
}

// summed returns the function that adds up an elementwise operation, which is 0 for empty containers.
func summed(op *value.Op, required requirements) Call {
	return func(m value.Machine, args []value.Value) value.Value {
		if value.Size(commonShape(op.Name, args...)) == 0 {
			return value.Scalar(0)
		}
		required.check(op.Name, args)
		return value.Total(m, m.Apply(op, args...))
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
		result := tail(d, y)
		if !y.IsConst() && !accepted.integer { // dist looks for infinities in constants alone
			limit := autodiff.Where(y.Eq(autodiff.Const(whole)), autodiff.Const(0), autodiff.Const(math.Inf(-1)))
			result = autodiff.Where(y.Abs().Eq(autodiff.Const(math.Inf(1))), limit, result)
		}
		return required.guard(result, args)
	}
	return summed(&value.Op{Name: name, Batching: value.Elementwise, Lower: lower}, required)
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
