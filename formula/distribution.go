package formula

import (
	"maps"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/display"
)

// constructor makes a distribution from the numbers in a prior's text.
type constructor struct {
	params string // separated by ", "
	build  func(a []float64) dist.Distribution
}

func unary(params string, f func(float64) dist.Distribution) constructor {
	return constructor{params, func(a []float64) dist.Distribution { return f(a[0]) }}
}

func binary(params string, f func(a, b float64) dist.Distribution) constructor {
	return constructor{params, func(a []float64) dist.Distribution { return f(a[0], a[1]) }}
}

func ternary(params string, f func(a, b, c float64) dist.Distribution) constructor {
	return constructor{params, func(a []float64) dist.Distribution { return f(a[0], a[1], a[2]) }}
}

const lkjName, truncatedName = "LKJ", "Truncated"

var constructors = map[string]constructor{
	"Flat":         {"", func([]float64) dist.Distribution { return dist.Flat() }},
	"HalfFlat":     {"", func([]float64) dist.Distribution { return dist.HalfFlat() }},
	"Uniform":      binary("lower, upper", dist.Uniform),
	"Normal":       binary("mu, sigma", dist.Normal),
	"HalfNormal":   unary("sigma", dist.HalfNormal),
	"StudentT":     ternary("nu, mu, sigma", dist.StudentT),
	"HalfStudentT": binary("nu, sigma", dist.HalfStudentT),
	"Cauchy":       binary("alpha, beta", dist.Cauchy),
	"HalfCauchy":   unary("beta", dist.HalfCauchy),
	"SkewNormal":   ternary("mu, sigma, alpha", dist.SkewNormal),
	"Laplace":      binary("mu, b", dist.Laplace),
	"Logistic":     binary("mu, s", dist.Logistic),
	"Gumbel":       binary("mu, beta", dist.Gumbel),
	"LogNormal":    binary("mu, sigma", dist.LogNormal),
	"Exponential":  unary("lam", dist.Exponential),
	"Gamma":        binary("alpha, beta", dist.Gamma),
	"InverseGamma": binary("alpha, beta", dist.InverseGamma),
	"Weibull":      binary("alpha, beta", dist.Weibull),
	"Pareto":       binary("alpha, m", dist.Pareto),
	"Beta":         binary("alpha, beta", dist.Beta),
	lkjName:        unary("eta", dist.LKJCholesky),
	truncatedName:  {params: "distribution, lower, upper"},
}

// distribution reads a call such as Normal(0, sigma = 2). Letter case and
// underscores in its name do not matter.
func distribution(n *node) (d dist.Distribution, err error) {
	if n.kind != call {
		return d, n.errorf("expected a distribution with its arguments, such as Normal(0, 1) or Flat()")
	}
	names := slices.Sorted(maps.Keys(constructors))
	at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, strings.ReplaceAll(n.text, "_", "")) })
	if at < 0 {
		return d, n.errorf("no distribution %q%s", n.text, display.Suggest(n.text, names))
	}
	n.text = names[at]
	args, err := arguments(n, constructors[n.text].params)
	if err != nil {
		return d, err
	}
	if n.text == truncatedName {
		if d, err = distribution(args[0]); err != nil {
			return d, err
		}
		args = args[1:]
	}
	values := make([]float64, len(args))
	for i, arg := range args {
		var ok bool
		if values[i], ok = constant(arg); !ok {
			return d, arg.errorf("expected a number")
		}
	}
	if n.text == truncatedName {
		d = dist.Truncated(d, values[0], values[1])
	} else {
		d = constructors[n.text].build(values)
	}
	if d.Err() != nil {
		return d, n.errorf("%w", withoutCaller(d.Err()))
	}
	return d, nil
}

// allowsNegative reports whether a distribution gives numbers under 0.
func allowsNegative(d dist.Distribution) bool {
	lower, err := d.Support().Lower.Eval()
	return err != nil || lower[0] < 0
}

// isWithinUnit reports whether a distribution gives only numbers from 0 to 1.
func isWithinUnit(d dist.Distribution) bool {
	upper, err := d.Support().Upper.Eval()
	return err == nil && upper[0] <= 1 && !allowsNegative(d)
}
