package formula

import (
	"math"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/check"
)

func inspect(t *testing.T, s scenario, rows int) *inspection {
	t.Helper()
	in, err := newInspection(build(t, s.simulate(t, rows, 1), s.formula, s.family))
	require.NoError(t, err)
	return in
}

var advisedSubset = regexp.MustCompile(`subset '([^']*)'`)

// Whatever the fault, each formula, family and subset in the advice must be accepted.
func TestAdviceIsValidInput(t *testing.T) {
	positive := func(u *unit) float64 { return math.Exp(u.eta() + u.NormFloat64()) }
	scenarios := append([]scenario{
		right("powers", "y ~ x + I(x^2) + offset(z)", "gamma", positive),
		right("interactions", "log(y) ~ x * f - x:f + z:f", "", positive),
		right("bases", "y ~ poly(x, 2) * f + s(z, k = 5) + (1 + x | g)", "weibull", positive),
		right("few values", "y ~ 0 + I((x > 0) + (x > 1) + 0) + scale(z)", "student", positive),
		right("two formulas", "y ~ x + z; sigma ~ 1 + x", "lognormal", positive),
		right("dot", "y ~ . - g - w", "", positive),
	}, rightModels...)
	kinds := []check.Kind{
		check.Overdispersion, check.Underdispersion, check.ExcessZeros, check.MissingZeros, check.Outliers,
		check.HeavyTails, check.Skew, check.Curvature, check.UnequalSpread, check.Influence, check.UnevenZeros, check.Pileup, check.NegativeValues,
	}
	for _, s := range scenarios {
		in, tried := inspect(t, s, 40), map[string]bool{}
		family := in.Design.family
		for _, kind := range kinds {
			for _, p := range append([]check.Predictor{{}}, in.predictors...) {
				isCount := family.needs == counts
				if (kind == check.ExcessZeros || kind == check.MissingZeros) && !isCount ||
					kind == check.Influence && (p.Name == "" || p.Levels != nil) || kind == check.Curvature && p.Levels != nil ||
					kind == check.UnevenZeros && (p.Name == "" || fewerZeros[family] != hurdlePoisson || family == poisson) ||
					kind == check.Pileup && family.isDiscrete() ||
					kind == check.NegativeValues && (family != gaussian || slices.Min(in.rows.responses) < 0 || s.name == "left-censored") ||
					kind == check.UnequalSpread && (family == bernoulli || family == categorical) {
					continue
				}
				for _, size := range []float64{-1, 1} {
					advice := in.advise(check.Fault{Kind: kind, Predictor: p.Name, Size: size, Simple: size < 0, Rows: []int{3}})
					if !tried[advice] {
						tried[advice] = true
						assertBuilds(t, in, s, advice)
					}
				}
			}
		}
	}
}

func assertBuilds(t *testing.T, in *inspection, s scenario, advice string) {
	options, formulas := Options{Family: s.family}, []string{s.formula}
	if family := advisedFamily.FindStringSubmatch(advice); family != nil {
		options.Family = family[1]
	}
	if subset := advisedSubset.FindStringSubmatch(advice); subset != nil {
		options.Subset = subset[1]
	}
	if quoted := regexp.MustCompile(`'([^']*~[^']*)'`).FindAllStringSubmatch(advice, -1); quoted != nil {
		formulas = nil
		for _, match := range quoted {
			formulas = append(formulas, match[1])
		}
	}
	for _, formula := range formulas {
		_, err := Build(in.Table, formula, options)
		assert.NoError(t, err, "%s: %s", s.formula, advice)
	}
}

func TestAdviceRewritesTheWholeFormula(t *testing.T) {
	curve, fan := check.Fault{Kind: check.Curvature, Predictor: "x"}, check.Fault{Kind: check.UnequalSpread, Predictor: "x"}
	for _, c := range []struct {
		formula string
		fault   check.Fault
		want    string
	}{
		{"y ~ x + offset(z) + (x | g)", curve, "y ~ s(x) + offset(z) + (x | g)"},
		{"y ~ x * f", curve, "y ~ ns(x, df = 4) * f"},
		{"y ~ x + I(x^2)", check.Fault{Kind: check.Curvature, Predictor: "I(x^2)", Simple: true}, "y ~ s(x)"},
		{"y ~ I(x/100)", check.Fault{Kind: check.Curvature, Predictor: "I(x/100)"}, "y ~ s(x)"},
		{"y ~ s(x); sigma ~ z", curve, "y ~ s(x, k = 20); sigma ~ z"},
		{"y ~ s(x)", fan, "y ~ s(x); sigma ~ s(x)"},
		{"y ~ x; sigma ~ x", fan, "y ~ x; sigma ~ s(x)"},
		{"y ~ x + f; sigma ~ x", check.Fault{Kind: check.UnequalSpread, Predictor: "f"}, "y ~ x + f; sigma ~ x + f"},
		{"y | se(exp(z)) ~ x", check.Fault{Kind: check.Overdispersion}, "y | se(exp(z), sigma = TRUE) ~ x"},
	} {
		in := inspect(t, right("", c.formula, "", func(u *unit) float64 { return u.NormFloat64() }), 60)
		assert.Contains(t, in.advise(c.fault), "Try '"+c.want+"'.")
	}
}
