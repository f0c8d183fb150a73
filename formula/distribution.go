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

// arguments puts those of a call, given by position or by name, in the order of params.
func arguments(n *node, params string) ([]*node, error) {
	names := strings.Fields(strings.ReplaceAll(params, ",", ""))
	if len(n.args) != len(names) {
		return nil, n.errorf("expected %s(%s), but the number of arguments is %d", n.text, params, len(n.args))
	}
	args := make([]*node, len(names))
	for i, arg := range n.args {
		value := arg
		if arg.is("=") {
			i, arg, value = slices.Index(names, arg.args[0].String()), arg.args[0], arg.args[1]
		}
		if i < 0 || args[i] != nil {
			return nil, arg.errorf("expected each argument of %s(%s) once", n.text, params)
		}
		args[i] = value
	}
	return args, nil
}

// allowsNegative reports whether a distribution gives numbers under 0.
func allowsNegative(d dist.Distribution) bool {
	lower, err := d.Support().Lower.Eval()
	return err != nil || lower[0] < 0
}
